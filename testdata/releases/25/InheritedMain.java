interface Greeter {
    String name();

    default void main(String[] args) {
        System.out.println("inherited by " + name() + ", with " + args.length + " arguments");
    }
}

/** A main with arguments is preferred, even if it is an interface's default. */
public class InheritedMain implements Greeter {
    public String name() {
        return "a class";
    }

    static void main() {
        System.out.println("without arguments");
    }
}

// Shows whether linking its lambdas ahead of main has changed anything that it can see.
import java.util.function.Supplier;

public class Prelinked {
    interface Greeter {
        String GREETING = announce("Greeter");

        String name();

        default String greet() { return GREETING + name(); }
    }

    static class Factory {
        static { announce("Factory"); }

        static String make() { return "made"; }
    }

    // The test deletes this one's class file.
    static class Missing {
        static String find() { return "found"; }
    }

    static String announce(String name) {
        System.out.println("initialising " + name);
        return "hello ";
    }

    public static void main(String[] args) {
        System.out.println("main");
        Supplier<String> factory = Factory::make;
        System.out.println("linked");
        System.out.println(factory.get());
        Greeter greeter = () -> "you";
        System.out.println(greeter.greet());
        try {
            Supplier<String> missing = Missing::find;
        } catch (NoClassDefFoundError e) {
            System.out.println(e + " in " + e.getStackTrace()[0].getMethodName());
        }
    }
}

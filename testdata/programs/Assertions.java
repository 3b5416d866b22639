// options: -ea -da:Assertions$Quiet -Dgreeting=hello

/** Options reach the program: assertion switches and system properties. */
public class Assertions {
    static class Quiet {}

    public static void main(String[] args) {
        try { assert args.length > 0 : "no arguments"; } catch (AssertionError e) { System.out.println(e); }
        System.out.println(Quiet.class.desiredAssertionStatus());
        System.out.println(String.class.desiredAssertionStatus());
        System.out.println(System.getProperty("greeting"));
        System.out.println(System.getProperty("sun.java.command"));
    }
}

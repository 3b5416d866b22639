package mocking;

/** What the code that Mocking adds to classes calls, in the boot loader. */
public class Dispatcher {
    public static volatile Object mock;

    public static String answer(String method) {
        return "mocked " + method;
    }
}

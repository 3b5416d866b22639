/** Breaks the rule of JNI that the second argument names. */
public class Misuse {
    static native String commit(String mistake);

    long wide;

    static void take(String text) {}

    public static void main(String[] args) {
        System.load(args[0]);
        commit("");
        commit(args[1]);
    }
}

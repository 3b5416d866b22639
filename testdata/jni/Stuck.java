/** Stays in C for good, in a function that was registered. */
public class Stuck {
    static native void forever(boolean callingJNI);

    public static void main(String[] args) {
        System.load(args[0]);
        forever(args.length > 1);
    }
}

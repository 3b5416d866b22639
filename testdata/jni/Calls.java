import java.util.Arrays;

/** Arguments and results of every type, from Java to C and back, and the ways to bind a method. */
public class Calls {
    static native boolean not(boolean value);
    static native byte narrow(int value);
    static native char next(char value);
    static native short negate(short value);
    static native float half(float value);
    static native double mix(int a, double b, long c, float d, byte e, double f, short g, double h, char i, double j,
            boolean k, double l, int m, double n, long o, double p, float q, String r, double s, int t);
    static native long sum(int a, long b, int c, long d, int e, long f, int g, long h, int i, long j);
    static native String over(int value);
    static native String over(String[] values, long[][] more);
    static native String größe_1$();
    static native int registered(int value);
    static native int rebind(int how);
    static native void missing();
    static native String onLoad();
    static native int down(int depth);
    static native void many();
    static native void results(Calls target);
    static native void dispatch(Object derived);
    synchronized native boolean locked();

    static class Base implements Named {
        String who() { return "base"; }
    }

    static class Derived extends Base {
        String who() { return "derived"; }
    }

    interface Named {
        default String name() { return "named " + getClass().getSimpleName(); }
    }

    final String made;

    Calls(float a, long b) { made = a + " " + b; }

    static int up(int depth) { return depth == 0 ? 0 : 1 + down(depth - 1); }

    static void take(boolean a, byte b, char c, short d, int e, long f, float g, double h, String i, double j, double k,
            double l, double m, double n, double o, float p, int q, double r, long s, Object t) {
        System.out.println(Arrays.asList(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t));
    }

    static void say(String text) { System.out.println(text); }

    boolean z() { return true; }
    byte b() { return -3; }
    char c() { return '\uffee'; }
    short s() { return -300; }
    int i() { return -70000; }
    long j() { return -1L << 40; }
    float f() { return 1.25f; }
    double d() { return -2.5; }
    static float sf(float x) { return x * 2; }
    static double sd(double x) { return x * 3; }
    public String toString() { return "made " + made; }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (LinkageError e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        attempt(() -> System.out.println(not(true)));
        attempt(() -> System.load(args[0] + ".missing"));
        System.load(args[0]);
        System.out.println(onLoad());
        System.out.println(not(true) + " " + not(false) + " " + narrow(0x1ff) + " " + (int) next('\ufffe') + " " + negate((short) 5) + " " + half(3));
        System.out.println(mix(1, 2, 3, 4, (byte) -5, 6, (short) -7, 8, '\uff09', 10, true, 12, 13, 14, 15, 16, 17, "eighteen", 19, 20));
        System.out.println(sum(-1, 2, 3, 4, 5, 6, 7, 8, -9, 1L << 50));
        System.out.println(over(1) + " " + over(null, null) + " " + größe_1$());
        System.out.println(new Calls(0, 0).locked());
        many();
        results(new Calls(0, 0));
        dispatch(new Derived());
        attempt(Calls::missing);

        int total = 0;
        for (int i = 0; i < 1500; i++) total += registered(i);
        System.out.println(total);
        for (int how = 0; how < 4; how++) {
            int chosen = how;
            attempt(() -> System.out.println(rebind(chosen) + " " + registered(10)));
        }

        System.out.println(up(200));
        try {
            up(Integer.MAX_VALUE);
        } catch (StackOverflowError e) {
            System.out.println("overflow, and then " + up(3));
        }
    }
}

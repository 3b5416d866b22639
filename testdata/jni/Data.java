import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Fields, strings, arrays, buffers, references, classes and exceptions, as C sees them. */
public class Data {
    static native void fields(Data target);
    static native String strings(String text);
    static native Object[] arrays();
    static native void elements(int[] array);
    static native void critical(byte[] from, byte[] to);
    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer onHeap);
    static native void references();
    static native void classes(Method method, Field field, ClassLoader loader, byte[] classFile);
    static native void failures();
    static native int fail(Throwable given);

    boolean z = true; byte b = -1; char c = 'c'; short s = -2; int i = 3; long j = 4; float f = 5; double d = 6; Object l = "seven";
    static boolean sz = true; static byte sb = -1; static char sc = 'c'; static short ss = -2; static int si = 3;
    static long sj = 4; static float sf = 5; static double sd = 6; static Object sl = "seven";
    static byte[] shared;

    static class Broken {
        static int value = Integer.parseInt("broken");
    }

    public static class Defined {
        public String toString() { return "defined by " + getClass().getClassLoader().getName(); }
    }

    static void collect() { System.gc(); }
    static void thrower() { throw new IllegalStateException("from Java"); }
    static void writeLast() { shared[shared.length - 1] = 99; }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        Data t = new Data();
        fields(t);
        System.out.println(Arrays.asList(t.z, t.b, t.c, t.s, t.i, t.j, t.f, t.d, t.l, sz, sb, sc, ss, si, sj, sf, sd, sl));
        for (String text : new String[] {"plain", "caf\u00e9\0!", "\u20ac\ud83d\ude00 wide"}) System.out.println(strings(text).equals(text));
        System.out.println(Arrays.deepToString(arrays()));
        int[] numbers = {1, 2, 3};
        elements(numbers);
        System.out.println(Arrays.toString(numbers));
        shared = new byte[] {1, 2, 3, 4};
        critical(shared, shared);
        System.out.println(Arrays.toString(shared));
        ByteBuffer direct = ByteBuffer.allocateDirect(16).put(4, (byte) 7);
        ByteBuffer made = buffers(direct.position(4).slice(), ByteBuffer.allocate(3));
        System.out.println(direct.get(5) + " " + made + " " + (char) made.get(1));
        references();
        classes(Data.class.getDeclaredMethod("thrower"), Data.class.getDeclaredField("si"), new ClassLoader("own", null) {},
                Data.class.getResourceAsStream("Data$Defined.class").readAllBytes());
        failures();
        for (Throwable given : new Throwable[] {null, new java.io.IOException("given")}) {
            try {
                System.out.println(fail(given));
            } catch (Throwable e) {
                System.out.println(e + " " + Arrays.toString(e.getStackTrace()));
            }
        }
    }
}

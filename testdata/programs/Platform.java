import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import sun.misc.Signal;
import sun.misc.Unsafe;

/** What the VM tells a program about itself, and the edges of its lowest-level methods. */
public class Platform {
    static Object shared = "static";
    long own = 5;

    static void attempt(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Throwable e) {
            System.out.println(what + " throws " + e);
        }
    }

    static void copy(Object source, int from, Object target, int to, int count) {
        attempt("arraycopy", () -> {
            System.arraycopy(source, from, target, to, count);
            return Arrays.deepToString(new Object[] {target});
        });
    }

    public static void main(String[] args) throws Exception {
        for (String key : new String[] {
            "java.home", "java.class.path", "java.vm.specification.version", "os.name", "os.arch", "os.version", "user.dir",
            "user.name", "user.home", "user.language", "user.country", "file.encoding", "native.encoding", "sun.jnu.encoding",
            "stdout.encoding", "java.io.tmpdir", "sun.arch.data.model", "sun.boot.library.path", "sun.java.command",
        }) {
            System.out.println(key + "=" + System.getProperty(key));
        }
        copies();
        arrays();
        names();
        unsafe();

        var handled = new CountDownLatch(1);
        System.out.println(Signal.handle(new Signal("USR1"), signal -> handled.countDown()));
        Signal.raise(new Signal("USR1"));
        handled.await();
        attempt("reserved signal", () -> Signal.handle(new Signal("KILL"), signal -> {}));
        attempt("unknown signal", () -> new Signal("NONE"));
    }

    static void copies() {
        copy("text", 0, new int[1], 0, 0);
        copy(new int[1], 0, "text", 0, 0);
        copy(new int[1], 0, new long[1], 0, 0);
        copy(new int[1], 0, new Object[1], 0, 0);
        copy(new String[1], 0, new int[1], 0, 0);
        copy(new int[2], -1, new int[3], 0, 1);
        copy(new String[2], 0, new String[3], -1, 1);
        copy(new int[2], 0, new int[3], 0, -1);
        copy(new int[2], 1, new int[3], 0, Integer.MAX_VALUE);
        copy(new int[4][], 0, new int[3][], 2, 2);
        copy(new Object[] {"a", 1}, 0, new String[2], 0, 2);
        copy(new Integer[] {null, 1}, 0, new String[2], 0, 2);
        copy(new Integer[] {null}, 0, new String[1], 0, 1);
        short[] overlapping = {1, 2, 3, 4};
        copy(overlapping, 0, overlapping, 1, 3);
    }

    static void arrays() {
        Object[] arrays = {new boolean[] {true}, new byte[] {-1}, new char[] {'a'}, new short[] {-2}, new int[] {3},
            new long[] {1L << 53 | 1}, new float[] {0.1f}, new double[] {0.2}, new String[] {"s"}};
        for (Object array : arrays) {
            attempt("getShort", () -> Array.getShort(array, 0));
            attempt("getFloat", () -> Array.getFloat(array, 0));
            attempt("getDouble", () -> Array.getDouble(array, 0));
            for (Object source : arrays) {
                attempt("set", () -> {
                    Object target = Array.newInstance(array.getClass().getComponentType(), 1);
                    Array.set(target, 0, Array.get(source, 0));
                    return Array.get(target, 0);
                });
            }
        }
        attempt("void array", () -> Array.newInstance(void.class, 1));
        attempt("negative", () -> Array.newInstance(int.class, 2, -1));
        attempt("not an array", () -> Array.getLength("text"));
        attempt("past the end", () -> Array.get(new int[1], 1));
    }

    static void names() {
        for (String name : new String[] {"", "java/lang/String", "int", "[I", "[V", "[[Ljava.lang.String;", "[LMissing;", "Ljava.lang.String;", "a..b"}) {
            attempt("forName " + name, () -> Class.forName(name));
        }
        attempt("by the bootstrap loader", () -> Class.forName("a.Missing", false, null));
        attempt("package", () -> String.class.getPackage());
        attempt("annotation", () -> Runnable.class.getAnnotation(FunctionalInterface.class)); // a proxy in the bootstrap loader
        attempt("a package is null", () -> java.util.Arrays.asList(Package.getPackages()).contains(null));
        attempt("from the runtime image", () -> Object.class.getResourceAsStream("Object.class").read());
    }

    @SuppressWarnings({"deprecation", "removal"})
    static void unsafe() throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        Platform blank = (Platform) unsafe.allocateInstance(Platform.class);
        System.out.println(unsafe.getAndAddLong(blank, unsafe.objectFieldOffset(Platform.class.getDeclaredField("own")), -3) + " " + blank.own);
        Field variable = Platform.class.getDeclaredField("shared");
        Object old = unsafe.getAndSetObject(unsafe.staticFieldBase(variable), unsafe.staticFieldOffset(variable), new StringBuilder("new"));
        System.gc();
        System.out.println(old + " " + shared);
        attempt("abstract", () -> unsafe.allocateInstance(Number.class));

        long block = unsafe.allocateMemory(8);
        unsafe.setMemory(block, 8, (byte) 0x81);
        block = unsafe.reallocateMemory(block, 1 << 20);
        System.out.println(unsafe.getShort(block) + " " + (int) unsafe.getChar(block) + " " + Long.toHexString(unsafe.getLong(block)));
        unsafe.freeMemory(block);

        ByteBuffer buffer = ByteBuffer.allocateDirect(32).order(ByteOrder.BIG_ENDIAN);
        buffer.asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 0x01020304});
        System.out.println(Integer.toHexString(buffer.order(ByteOrder.LITTLE_ENDIAN).getInt(28)));
    }
}

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.function.Function;
import java.util.function.IntSupplier;

/** A loader is collected with its classes when nothing reaches it, and not a moment before. */
public class ClassUnloading {
    public static class Plugin implements IntSupplier, Runnable {
        static final byte[] STATE = new byte[20_000];
        static int calls;

        public int getAsInt() {
            IntSupplier lambda = () -> ++calls;
            return lambda.getAsInt();
        }

        public void run() {
            throw new IllegalStateException("from the plugin");
        }

        public static int collectWhileRunning() {
            calls = 41;
            System.gc();
            return ++calls;
        }
    }

    public static class Plain implements IntSupplier {
        static final byte[] STATE = new byte[20_000];
        static int sum;

        public int getAsInt() {
            for (int i = 0; i < 700; i++) sum += i & 1;
            return sum;
        }
    }

    static byte[] bytesOf(String name) throws Exception {
        try (var in = ClassUnloading.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        }
    }

    static Class<?> define(byte[] file) {
        return new ClassLoader(ClassUnloading.class.getClassLoader()) {
            Class<?> define() {
                return defineClass(null, file, 0, file.length);
            }
        }.define();
    }

    static Object instanceOf(Class<?> c) {
        try {
            return c.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object keeper;

    /** Reports whether what keep makes of a new class holds its loader, and whether anything else does. */
    static void keptBy(String what, byte[] file, Function<Class<?>, Object> keep) {
        Class<?> c = define(file);
        var loader = new WeakReference<>(c.getClassLoader());
        keeper = keep.apply(c);
        c = null;
        System.gc();
        System.gc();
        boolean kept = loader.get() != null;
        if (keeper instanceof IntSupplier plugin) what += " " + plugin.getAsInt();
        if (keeper instanceof Throwable thrown) what += " " + thrown.getStackTrace()[0].getMethodName();
        System.out.println(what + ": " + kept);
        keeper = loader;
    }

    static void released() {
        System.gc();
        System.gc();
        System.out.println("  then gone: " + (((WeakReference<?>) keeper).get() == null));
    }

    static MethodHandle handleOf(Class<?> c) {
        try {
            return MethodHandles.publicLookup().findStatic(c, "collectWhileRunning", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object thrownBy(Class<?> c) {
        try {
            ((Runnable) instanceOf(c)).run();
            return null;
        } catch (IllegalStateException e) {
            return e;
        }
    }

    static WeakReference<Class<?>> hidden(byte[] file, MethodHandles.Lookup.ClassOption... options) throws Exception {
        return new WeakReference<>(MethodHandles.lookup().defineHiddenClass(file, true, options).lookupClass());
    }

    public static void main(String[] args) throws Throwable {
        byte[] plugin = bytesOf("ClassUnloading$Plugin");
        byte[] plain = bytesOf("ClassUnloading$Plain");
        keptBy("nothing", plugin, c -> null);
        keptBy("an instance", plugin, c -> {
            IntSupplier instance = (IntSupplier) instanceOf(c);
            instance.getAsInt();
            return instance;
        });
        released();
        keptBy("the class", plugin, c -> c);
        released();
        keptBy("an array", plugin, c -> java.lang.reflect.Array.newInstance(c, 0));
        released();
        keptBy("a stack trace", plugin, ClassUnloading::thrownBy);
        released();
        keptBy("a method handle", plugin, ClassUnloading::handleOf);
        System.out.println("a frame: " + (int) handleOf(define(plugin)).invokeExact());

        var weak = hidden(plain);
        var strong = hidden(plain, MethodHandles.Lookup.ClassOption.STRONG);
        System.gc();
        System.gc();
        System.out.println("hidden: " + (weak.get() != null) + ", strong: " + (strong.get() != null));

        // There are enough of these for the memory of the first to be used again.
        long total = 0;
        for (int i = 0; i < 3500; i++) total += ((IntSupplier) instanceOf(define(plain))).getAsInt();
        System.gc();
        System.out.println(total + " " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() >= 3499));
    }
}

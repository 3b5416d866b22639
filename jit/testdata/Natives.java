import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import sun.misc.Unsafe;

/** Calls each native method that has a hand-made body, both where that serves and where it declines. */
public class Natives {
    static Object shared = "before";

    static Object filled(Class<?> type, int length, IntFunction<Object> element) {
        Object array = Array.newInstance(type, length);
        for (int i = 0; i < length; i++) Array.set(array, i, element.apply(i));
        return array;
    }

    static void overlappingCopies(Class<?> type, IntFunction<Object> element) {
        long hash = 0;
        Object original = filled(type, 100, element), array = filled(type, 100, element);
        for (int length = 0; length <= 70; length++) {
            for (int to : new int[] {0, 7, 9, 10, 11, 13, 26, 30}) {
                System.arraycopy(original, 0, array, 0, 100);
                System.arraycopy(array, 10, array, to, length);
                hash = hash * 31 + Arrays.deepHashCode(new Object[] {array});
            }
        }
        System.out.println(type + " " + hash);
    }

    /** Often enough to be optimised, and with lengths on both sides of that at which the way of copying changes. */
    static void longCopies() {
        int[] numbers = new int[3000], other = new int[3000];
        long hash = 0;
        for (int round = 0; round < 300; round++) {
            Arrays.setAll(numbers, i -> i);
            System.arraycopy(numbers, 20, numbers, round % 41, 100 + round * round % 2800);
            System.arraycopy(numbers, round % 7, other, 3, 120 + round % 16);
            hash = hash * 31 + Arrays.hashCode(numbers) + Arrays.hashCode(other);
        }
        System.out.println(hash);
    }

    static void newArrays() {
        for (Class<?> type : new Class<?>[] {int.class, String.class, long[].class, null, Natives.class, Runnable.class}) {
            for (int length : new int[] {3, 0, 9, -1, 100_000}) {
                try {
                    Object array = Array.newInstance(type, length);
                    System.out.print(array.getClass().getName() + Array.getLength(array) + " " + type.getModifiers() + " ");
                } catch (RuntimeException e) {
                    System.out.print(e.getClass().getSimpleName() + " ");
                }
            }
            System.out.println();
        }
    }

    static void refusedCopies() {
        Object[] arrays = {
            null, "text", new int[4], new long[4], new String[] {"a", "b", "c", "d"}, new Object[] {"a", 1, "c", "d"},
            new Comparable<?>[4], new int[4][1], new Object[4][],
        };
        int[][] ranges = {{0, 0, 4}, {4, 4, 0}, {5, 0, 0}, {1, 0, 4}, {0, 1, 4}, {-1, 0, 1}, {0, -1, 1}, {1, 1, -1}, {2, 2, Integer.MAX_VALUE}};
        for (Object from : arrays) {
            StringBuilder line = new StringBuilder();
            for (Object to : arrays) {
                for (int[] range : ranges) {
                    try {
                        System.arraycopy(from, range[0], to, range[1], range[2]);
                        line.append('.');
                    } catch (RuntimeException e) {
                        line.append(e.getClass().getSimpleName().charAt(5));
                    }
                }
            }
            System.out.println(line);
        }
    }

    /** Young objects that only an old one holds survive only if their cards were marked. */
    static void cards(Unsafe unsafe) {
        Object[] old = new Object[1000];
        AtomicReference<Object> holder = new AtomicReference<>();
        System.gc();
        System.arraycopy(filled(Object.class, 600, i -> "copied " + i), 0, old, 100, 600);
        unsafe.putObject(old, Unsafe.ARRAY_OBJECT_BASE_OFFSET + 990L * Unsafe.ARRAY_OBJECT_INDEX_SCALE, "put " + old.length);
        holder.compareAndSet(null, "swapped " + old.length);
        for (int i = 0; i < 50_000; i++) shared = new byte[1000];
        System.out.println(Arrays.hashCode(old) + " " + holder);
    }

    static void accessors(Unsafe unsafe, Object base, long at) {
        unsafe.putLong(base, at, 0x8182838485868788L);
        System.out.println(unsafe.getByte(base, at) + " " + (int) unsafe.getChar(base, at) + " " + unsafe.getShort(base, at + 1)
            + " " + unsafe.getInt(base, at) + " " + unsafe.getFloat(base, at) + " " + unsafe.getDoubleVolatile(base, at));
        unsafe.putByte(base, at, (byte) -1);
        unsafe.putShort(base, at + 2, (short) -2);
        unsafe.putFloatVolatile(base, at + 4, 1.5f);
        unsafe.fullFence();
        long now = unsafe.getLong(base, at);
        System.out.println(now + " " + unsafe.compareAndSwapLong(base, at, (int) now, 1) + " " + unsafe.compareAndSwapLong(base, at, now, -5)
            + " " + unsafe.compareAndSwapInt(base, at, 5, 6) + " " + unsafe.compareAndSwapInt(base, at, -5, 7) + " " + unsafe.getLong(base, at));
    }

    static class Sheep implements Cloneable {
        int age = 3;
        long wool = -1;
        Object name = "Dolly";

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Late {
        static {
            System.out.println("Late is initialised");
        }
    }

    static void classes(Unsafe unsafe) {
        Class<?>[] types = {
            int.class, void.class, Object.class, Class.class, Number.class, Comparable.class, Cloneable.class, Sheep.class, Late.class,
            int[].class, Object[].class, String[].class, Comparable[].class,
        };
        for (Class<?> type : types) {
            StringBuilder line = new StringBuilder(type + " " + type.isPrimitive() + " " + type.isInterface() + " " + type.isArray() + " ");
            for (Class<?> other : types) line.append(type.isAssignableFrom(other) ? 'y' : 'n');
            for (Object o : new Object[] {null, 1, "s", new Sheep(), new int[0], new String[0]}) line.append(type.isInstance(o) ? 'Y' : 'N');
            try {
                if (!type.isPrimitive()) line.append(unsafe.allocateInstance(type).getClass());
            } catch (ReflectiveOperationException e) {
                line.append(e.getClass());
            }
            System.out.println(line);
        }
    }

    void clones() throws CloneNotSupportedException {
        Sheep sheep = new Sheep(), twin;
        int hash = sheep.hashCode();
        synchronized (sheep) {
            twin = (Sheep) sheep.copy();
            System.out.println(twin.age + " " + twin.wool + " " + twin.name + " " + Thread.holdsLock(twin) + " " + (twin.hashCode() == hash));
        }
        for (int length : new int[] {0, 1, 7, 8, 9, 100, 100_000}) {
            System.out.print(Arrays.hashCode(((byte[]) filled(byte.class, length, i -> (byte) ~i)).clone()) + " ");
            System.out.println(Arrays.hashCode(((String[]) filled(String.class, length, Integer::toString)).clone()));
        }
        WeakReference<Sheep> weak = new WeakReference<>(sheep);
        System.out.println(weak.refersTo(sheep) + " " + weak.refersTo(twin) + " " + weak.refersTo(null) + " " + sheep.age);
        try {
            clone();
        } catch (CloneNotSupportedException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe"), field = Natives.class.getDeclaredField("shared");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        for (int round = 0; round < 2; round++) {
            classes(unsafe);
            new Natives().clones();
            accessors(unsafe, new long[1], Unsafe.ARRAY_LONG_BASE_OFFSET);
            accessors(unsafe, null, unsafe.allocateMemory(8));
            System.out.println(unsafe.compareAndSwapObject(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), "before", "after") + " " + shared);
            System.out.println(new AtomicInteger(-3).compareAndExchange(-3, 4) + " " + new AtomicLong(1L << 40).compareAndExchange(0, 4)
                + " " + new AtomicReference<>("a").compareAndExchange("a", "b"));
            Object object = new Object();
            System.out.println((object.hashCode() == System.identityHashCode(object)) + " " + System.identityHashCode(null) + " " + args.getClass());
            System.out.println(StrictMath.sqrt(2 + round) + " " + StrictMath.sqrt(-1) + " " + Float.intBitsToFloat(Float.floatToRawIntBits(-1.5f) + round)
                + " " + Double.longBitsToDouble(Double.doubleToRawLongBits(0.1) + round) + " " + Thread.currentThread().getName());
        }
        overlappingCopies(byte.class, i -> (byte) i);
        overlappingCopies(char.class, i -> (char) (i * 259));
        overlappingCopies(long.class, i -> i * 0x0101010101010101L);
        overlappingCopies(String.class, Integer::toString);
        refusedCopies();
        longCopies();
        newArrays();
        cards(unsafe);
    }
}

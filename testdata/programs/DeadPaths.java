import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Hot code with paths that the optimiser can see, but on which its facts and guesses make no sense. */
public class DeadPaths {
    static final class Box {
        MethodHandle handle;
        Object held;
    }

    static final Box BOX = new Box();

    static int negate(int a) { return -a; }
    static long twice(long a) { return 2 * a; }
    static long add(long a, long b, long c) { return a + b + c; }
    static float halve(float a) { return a / 2; }

    static MethodHandle find(String name, Class<?> type, Class<?>... more) throws ReflectiveOperationException {
        return MethodHandles.lookup().findStatic(DeadPaths.class, name, MethodType.methodType(type, type, more));
    }

    /** Whichever handle is in the box when this is compiled, it has the wrong type for three of the calls. */
    static long handleOfAnotherType(int kind) throws Throwable {
        Thread.yield();
        return switch (kind) {
            case 0 -> (int) BOX.handle.invokeExact(kind);
            case 1 -> (long) BOX.handle.invokeExact(8L);
            case 2 -> (long) BOX.handle.invokeExact(1L, 2L, 3L);
            default -> (long) (float) BOX.handle.invokeExact(8f);
        };
    }

    static int notAHandle(int i) throws Throwable {
        Thread.yield();
        return BOX.held instanceof MethodHandle handle ? (int) handle.invokeExact(i) : 1;
    }

    static int nullOfTwoClasses(Object element, int i) {
        Object nothing = null;
        Object[] array = null;
        String text = (String) nothing;
        try {
            if (i % 16 == 0) array[0] = element;
        } catch (NullPointerException e) {
            return 1;
        }
        return text == null ? 2 : 3;
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle[] handles = {
            find("negate", int.class), find("twice", long.class), find("add", long.class, long.class, long.class), find("halve", float.class),
        };
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            int kind = i < 20 ? i % 4 : 1;
            BOX.handle = handles[kind];
            sum += handleOfAnotherType(kind);
        }
        System.out.println(sum);
        for (int i = 0; i < 200; i++) {
            BOX.held = i < 10 ? handles[0] : new int[] {-1, -1, -1, -1, -1, -1, -1, -1};
            sum += notAHandle(i);
        }
        System.out.println(sum);
        for (int i = 0; i < 200; i++) sum += nullOfTwoClasses("x", i);
        System.out.println(sum);
    }
}

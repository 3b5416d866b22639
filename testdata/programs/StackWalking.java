import java.lang.StackWalker.StackFrame;
import java.util.List;

/** StackWalker, across reflection, lambdas and hot methods, and beyond its first batch of frames. */
public class StackWalking {
    static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    static class Callee { static Class<?> caller() { return WALKER.getCallerClass(); } }

    static void print(StackFrame frame) {
        System.out.println(List.of(frame, frame.getDeclaringClass(), frame.getDescriptor(), frame.getByteCodeIndex()));
    }

    public static void leaf(boolean walk) { if (walk) WALKER.forEach(StackWalking::print); }
    static void hot(int n) { leaf(n == 2999); }
    static long depth(int n) { return n == 0 ? WALKER.walk(frames -> frames.count()) : depth(n - 1); }

    public static void main(String[] args) throws Exception {
        for (int n = 0; n < 3000; n++) hot(n);
        Runnable lambda = () -> leaf(true);
        lambda.run();
        StackWalking.class.getMethod("leaf", boolean.class).invoke(null, true);
        System.out.println(Callee.caller());
        System.out.println(depth(300));
    }
}

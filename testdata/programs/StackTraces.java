import java.util.List;

/** Stack traces have the same frames and lines whether methods are interpreted, compiled or inlined. */
public class StackTraces {
    static int leaf(int[] data, int i) {
        return data[i];
    }

    static int middle(int[] data, int i) {
        int before = i + 1;
        return leaf(data, i)
            + 100 / before;
    }

    static class Custom extends RuntimeException {
        Custom(Throwable cause) { super("custom", cause); }
    }

    static class Builder {
        Builder(int depth) {
            if (depth == 0) throw new Custom(null);
            new Builder(depth - 1);
        }
    }

    static Throwable deep(int depth) { return depth == 0 ? new Throwable() : deep(depth - 1); }

    static void show(Runnable action) {
        try { action.run(); } catch (RuntimeException e) { e.printStackTrace(System.out); }
    }

    public static void main(String[] args) {
        int[] data = {1};
        for (int n = 0; n <= 3000; n++) {
            try {
                middle(data, n % 3000 == 0 ? 1 : 0);
            } catch (RuntimeException e) {
                e.printStackTrace(System.out);
            }
        }
        show(() -> new Builder(2));
        show(() -> List.of("x").forEach(Integer::parseInt));
        show(() -> System.arraycopy(data, 0, data, 1, 1));
        show(() -> {
            try { middle(null, 0); } catch (NullPointerException e) {
                Custom custom = new Custom(e);
                custom.addSuppressed(new Error("suppressed"));
                throw custom;
            }
        });
        System.out.println(deep(2000).getStackTrace().length);
        System.out.println(deep(3).fillInStackTrace().getStackTrace()[0]);
        for (StackTraceElement frame : Thread.currentThread().getStackTrace()) System.out.println(frame);
    }
}

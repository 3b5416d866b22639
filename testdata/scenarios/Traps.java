import java.util.List;
import java.util.concurrent.CountDownLatch;

/** The situations in the table of known traps. The first argument names the method to run. */
public class Traps {
    static void mark() {}

    static int twice(int n) {
        return 2 * n;
    }

    static void fail() {
        throw new IllegalStateException("planned");
    }

    static void inner() {
        fail();
    }

    static void outer() {
        try {
            inner();
        } finally {
            twice(21);
        }
    }

    static int catcher() {
        try {
            outer();
        } catch (IllegalStateException expected) {
            return 7;
        }
        return 0;
    }

    public static void exceptions() {
        catcher();
        catcher();
    }

    static String name() {
        fail();
        return "never";
    }

    public static String named() {
        try {
            return name();
        } catch (IllegalStateException expected) {
            return "nameless";
        }
    }

    static long sum(int rounds) {
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += twice(i);
        }
        mark();
        return sum;
    }

    public static void hot() {
        for (int i = 0; i < 3; i++) {
            sum(100_000);
        }
    }

    static int tree(int height, boolean last) {
        if (height == 0) {
            if (last) {
                fail();
            }
            return 1;
        }
        return tree(height - 1, false) + tree(height - 1, last);
    }

    public static void recursion() {
        tree(16, false);
        try {
            tree(16, true);
        } catch (IllegalStateException expected) {
            mark();
        }
    }

    public static void lambdas() {
        List.of(1, 2).forEach(n -> {
            twice(n);
        });
        mark();
    }

    public static void library() {
        int[] numbers = new java.util.Random(1).ints(50_000).toArray();
        java.util.Arrays.stream(numbers).sorted().limit(1).forEach(Traps::twice);
        mark();
    }

    static class Endless {
        Endless self = this;

        @Override
        public String toString() {
            while (true) {}
        }
    }

    public static void endless() {
        Endless endless = new Endless();
        mark();
        endless.toString();
    }

    public static void threads() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread worker = new Thread(() -> {
            started.countDown();
            for (int i = 0; i < 200_000; i++) {
                twice(i);
            }
        }, "worker");
        worker.start();
        mark();
        worker.join();
        mark();
    }

    public static void garbage() {
        Endless kept = new Endless();
        mark();
        System.gc();
        mark();
        kept.hashCode();
    }

    public static void main(String[] args) throws Exception {
        Traps.class.getMethod(args[0]).invoke(null);
    }
}

// options: -Xss256k

/** A program can catch StackOverflowError, any number of times, and go on. */
public class StackOverflow {
    static final Object LOCK = new Object();
    static int entered, left;

    static int plain(int n) { return plain(n + 1) + 1; }
    static double wide(long a, double b, Object c) { long d = a * 2; double e = b + d; return wide(d, e, c) + a + b; }
    static void locked() { synchronized (LOCK) { locked(); } }
    static void counted() { entered++; try { counted(); } finally { left++; } }
    static int finite(int n) { return n == 0 ? 0 : finite(n - 1) + 1; }

    /** Catches in the deepest frame that can, and returns normally from there. */
    static int recovering(int depth) {
        try { return recovering(depth + 1); } catch (StackOverflowError e) { return depth; }
    }

    interface Step { void take(Step next); }
    static class Again implements Step { public void take(Step next) { next.take(this); } }
    static class Nested { final Nested inner = new Nested(); }

    static void overflow(int way) {
        try {
            switch (way) {
                case 0 -> plain(0); case 1 -> wide(1, 2, LOCK); case 2 -> locked(); case 3 -> counted();
                case 4 -> new Again().take(new Again()); default -> new Nested();
            }
            System.out.println("returned");
        } catch (StackOverflowError e) {
            System.out.println(e);
            System.out.println(e.getStackTrace()[20].getMethodName());
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int way = 0; way < 12; way++) overflow(way % 6);
        System.out.println(entered == left);
        System.out.println(Thread.holdsLock(LOCK));
        System.out.println(recovering(0) > 500);
        System.out.println(finite(500));
        Thread large = new Thread(null, null, "large", 32 << 20) {
            public void run() { System.out.println(finite(50_000)); }
        };
        large.start();
        large.join();
    }
}

import java.util.concurrent.CountDownLatch;

/** Never ends: with "spin" it keeps calling and allocating, and otherwise it deadlocks. */
public class Stuck {
    static final CountDownLatch bothHoldOne = new CountDownLatch(2);

    int turns;

    void turn() {
        turns++;
    }

    static void cross(Object first, Object second) {
        synchronized (first) {
            meet();
            take(second);
        }
    }

    static void meet() {
        bothHoldOne.countDown();
        try {
            bothHoldOne.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void take(Object second) {
        synchronized (second) {
            System.out.println("not stuck");
        }
    }

    public static void main(String[] args) {
        System.out.println("ready");
        while (args.length > 0) {
            new Stuck().turn();
        }
        Object left = new Object(), right = new Object();
        new Thread(() -> cross(right, left), "other").start();
        cross(left, right);
    }
}

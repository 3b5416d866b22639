import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Threads that race, lock, wait, throw, allocate, print and read the clock: all that a replay must repeat. */
public class Workshop {
    static class Part {
        int wear;
        String lastUser;
        final long made = System.nanoTime();
    }

    static final Part[] bench = {new Part(), new Part(), new Part()};
    static final Map<String, Integer> done = new TreeMap<>();
    static final BlockingQueue<Integer> orders = new ArrayBlockingQueue<>(4);
    static final Lock lathe = new ReentrantLock();
    static int racy;
    static byte[] shavings;

    static int grind(int n) {
        int sum = 0;
        for (int i = 0; i < 40 * n; i++) {
            sum += i * n;
        }
        return sum;
    }

    static void inspect(int order) {
        if (order % 7 == 0) {
            throw new IllegalStateException("order " + order);
        }
    }

    static void fill(int order) {
        String me = Thread.currentThread().getName();
        racy += grind(order % 50) + new Random().nextInt(3);
        shavings = new byte[20_000];
        Part part = bench[order % 3];
        lathe.lock();
        try {
            part.wear++;
            part.lastUser = me;
            inspect(order);
        } catch (IllegalStateException e) {
            bench[order % 3] = new Part();
        } finally {
            lathe.unlock();
        }
        synchronized (done) {
            done.merge(me, 1, (a, b) -> a + b);
        }
    }

    static void work() {
        try {
            for (int order; (order = orders.take()) >= 0; ) {
                fill(order);
                if (order % 100 == 0) {
                    Thread.sleep(1);
                    System.out.println("filled " + order);
                }
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> workers = List.of(new Thread(Workshop::work, "ann"), new Thread(Workshop::work, "bob"));
        workers.forEach(Thread::start);
        for (int order = 0; order < Integer.parseInt(args[0]); order++) {
            orders.put(order);
            if (order % 500 == 250) {
                System.gc();
            }
        }
        for (Thread worker : workers) {
            orders.put(-1);
        }
        for (Thread worker : workers) {
            worker.join();
        }
        System.out.println(racy + " " + done);
    }
}

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.ReentrantLock;

/** Prints everything that differs from run to run on an ordinary JVM. */
public class Racy {
    static int counter;
    static final int[] cells = new int[4];
    static final List<Integer> order = Collections.synchronizedList(new ArrayList<>());
    static final ReentrantLock lock = new ReentrantLock();
    static long lastHolder;

    static void bump(int round) {
        counter++;
        cells[round & 3] += round;
    }

    static final class Worker extends Thread {
        final int number;

        Worker(int number) {
            this.number = number;
        }

        @Override
        public void run() {
            for (int round = 0; round < 3000; round++) {
                bump(round);
                if (round % 500 == 0) {
                    checkpoint(number);
                }
            }
        }
    }

    static void checkpoint(int number) {
        order.add(number);
        lock.lock();
        try {
            lastHolder = lastHolder * 5 + number;
        } finally {
            lock.unlock();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Worker[] workers = {new Worker(1), new Worker(2), new Worker(3)};
        for (Worker worker : workers) {
            worker.start();
        }
        for (Worker worker : workers) {
            worker.join();
        }
        System.out.println(counter);
        System.out.println(order);
        System.out.println(cells[0] ^ cells[3] ^ lastHolder);
        System.out.println(new Object().hashCode());
        System.out.println(new Random().nextLong());
        System.out.println(System.nanoTime());
        long before = System.currentTimeMillis();
        Thread.sleep(3_600_000);
        System.out.println((System.currentTimeMillis() - before) / 1000);
        if (args.length > 0) {
            System.out.println(new SecureRandom().nextLong());
        }
    }
}

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Threads, queues, monitors, locks, exceptions, recursion, garbage and hot loops, for the monkey to
 * disturb. The output is the same on every schedule, but with an argument it also shows the schedule.
 */
public class Market {
    record Order(int id, String item, long[] prices) {}

    static final BlockingQueue<Order> orders = new ArrayBlockingQueue<>(8);
    static final Map<String, Long> sales = new TreeMap<>();
    static final ReentrantLock lock = new ReentrantLock();
    static final int[] cells = new int[4];
    static int refused, settled, racy;

    static long price(int id, int depth) {
        long sum = id;
        for (int i = 0; i < 200; i++) {
            sum = sum * 31 + i / (depth + 1);
        }
        return depth == 0 ? sum : sum ^ price(id + 1, depth - 1);
    }

    static void check(Order order) {
        if (order.id() % 17 == 0) {
            throw new IllegalArgumentException("order " + order.id());
        }
    }

    static void sell(Order order) {
        long total = price(order.id(), order.id() % 6) + order.prices().length;
        racy = racy * 3 + order.id();
        synchronized (sales) {
            sales.merge(order.item(), total, Long::sum);
            cells[order.id() & 3]++;
        }
    }

    static Void serve(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Order order = orders.take();
            try {
                check(order);
                sell(order);
            } catch (IllegalArgumentException e) {
                lock.lock();
                try {
                    refused++;
                } finally {
                    lock.unlock();
                }
            }
            synchronized (Market.class) {
                settled++;
                Market.class.notifyAll();
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        int days = 20, perDay = 300;
        ExecutorService pool = Executors.newFixedThreadPool(3);
        List<Future<Void>> clerks = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            clerks.add(pool.submit(() -> serve(days * perDay / 3)));
        }
        for (int day = 1; day <= days; day++) {
            for (int i = 0; i < perDay; i++) {
                int id = day * perDay + i;
                orders.put(new Order(id, "tea 茶" + id % 3, new long[id % 900]));
            }
            synchronized (Market.class) {
                while (settled < day * perDay) {
                    Market.class.wait();
                }
            }
            Thread.sleep(2);
            String schedule = args.length > 0 ? " " + racy + " " + new Object().hashCode() + " " + System.nanoTime() : "";
            System.out.print("market: day " + day + " " + sales.values() + " " + refused + " " + cells[day & 3] + schedule + "\n");
        }
        for (Future<Void> clerk : clerks) {
            clerk.get();
        }
        pool.shutdown();
    }
}

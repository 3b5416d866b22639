import java.io.InputStream;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;

/** Scale KIND N holds N of something at once, and prints a checksum. */
public class Scale {
    public static class Part implements IntUnaryOperator {
        static final int[] STEP = {1};
        public int applyAsInt(int n) { return n + STEP[0]; }
    }

    static class Definer extends ClassLoader {
        Class<?> define(byte[] b) { return defineClass(null, b, 0, b.length); }
    }

    static final class Node {
        final Node next;
        final long[] data = new long[26]; // so that a node takes about 256 bytes
        Node(Node next, long value) { this.next = next; data[25] = value; }
    }

    static long classes(int n) throws Exception {
        byte[] bytes;
        try (InputStream in = Scale.class.getResourceAsStream("Scale$Part.class")) { bytes = in.readAllBytes(); }
        List<IntUnaryOperator> parts = new ArrayList<>();
        for (int i = 0; i < n; i++) parts.add((IntUnaryOperator) new Definer().define(bytes).getConstructor().newInstance());
        int sum = 0;
        for (IntUnaryOperator part : parts) sum = part.applyAsInt(sum);
        return sum;
    }

    /** All threads are alive together, and each parks, sleeps and waits on one monitor. */
    static long threads(int n, ThreadFactory factory) throws Exception {
        CountDownLatch arrived = new CountDownLatch(n), released = new CountDownLatch(1);
        AtomicLong sum = new AtomicLong();
        Object shared = new Object();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < n; i++) {
            int number = i;
            threads.add(factory.newThread(() -> {
                try {
                    arrived.countDown();
                    released.await();
                    Thread.sleep(1);
                    synchronized (shared) { shared.wait(1); }
                    sum.addAndGet(number);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
            threads.get(i).start();
        }
        arrived.await();
        released.countDown();
        for (Thread thread : threads) thread.join();
        return sum.get();
    }

    static ThreadFactory virtualThreads() throws Exception { // by reflection, to compile on JDK 17
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(Thread.class.getMethod("ofVirtual").invoke(null));
    }

    /** Allocates so many MiB in lists of 1 MiB, and keeps the latest so many. */
    static long heap(int allocated, int kept) {
        Node[] lists = new Node[kept];
        for (int i = 0; i < allocated; i++) {
            Node list = null;
            for (int j = 0; j < 4096; j++) list = new Node(list, i + j);
            lists[i % kept] = list;
        }
        long sum = 0;
        for (Node list : lists) for (; list != null; list = list.next) sum += list.data[25];
        return sum;
    }

    public static void main(String[] args) throws Exception {
        int n = Integer.parseInt(args[1]);
        System.out.println(switch (args[0]) {
            case "classes" -> classes(n);
            case "threads" -> threads(n, Thread::new);
            case "virtual" -> threads(n, virtualThreads());
            case "live" -> heap(n, n);
            case "garbage" -> heap(n, 8);
            default -> throw new IllegalArgumentException(args[0]);
        });
    }
}

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** Pools, locks, queues and atomics of java.util.concurrent. */
public class Concurrency {
    static int guarded;

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        Lock lock = new ReentrantLock();
        AtomicLong atomic = new AtomicLong();
        ConcurrentMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        CyclicBarrier start = new CyclicBarrier(3);
        Callable<Object> task = () -> {
            start.await();
            for (int n = 0; n < 500; n++) {
                lock.lock();
                try { int before = guarded; if (n % 50 == 0) Thread.yield(); guarded = before + 1; } finally { lock.unlock(); }
                atomic.addAndGet(n);
                counts.merge(n % 4, 1, Integer::sum);
            }
            return null;
        };
        for (Future<Object> done : pool.invokeAll(List.of(task, task, task))) done.get();
        System.out.println(List.of(guarded, atomic, new TreeMap<>(counts)));

        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(2);
        pool.submit(() -> { for (int n = 0; n < 200; n++) queue.put(n); return null; });
        int hash = 0;
        for (int n = 0; n < 200; n++) hash = hash * 31 + queue.take();
        System.out.println(hash);
        System.out.println(queue.poll(2, TimeUnit.MILLISECONDS));
        try { pool.submit(() -> 1 / queue.size()).get(); } catch (ExecutionException e) { System.out.println(e); }
        System.out.println(CompletableFuture.supplyAsync(() -> 6, pool).thenApplyAsync(n -> n * 7).get());
        pool.shutdown();
        System.out.println(pool.awaitTermination(1, TimeUnit.MINUTES));
    }
}

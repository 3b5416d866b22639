import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads start, block, are interrupted and fail as they do with continuations. */
public class VirtualThreads {
    static final ThreadLocal<String> LOCAL = ThreadLocal.withInitial(() -> "unset");

    public static void main(String[] args) throws Exception {
        LOCAL.set("main");
        Thread named = Thread.ofVirtual().name("worker-", 7).unstarted(() -> {
            Thread self = Thread.currentThread();
            System.out.println(List.of(self.getName(), self.isVirtual(), self.isDaemon(), self.getThreadGroup().getName(), LOCAL.get()));
            System.out.println(StackWalker.getInstance().walk(frames -> frames.findFirst()).get().getClassName());
            System.out.println(new Throwable().getStackTrace()[0].getClassName());
        });
        System.out.println(named.getState());
        named.start();
        named.join();
        System.out.println(named.getState());

        Thread parked = Thread.startVirtualThread(LockSupport::park);
        while (parked.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        System.out.println("listed with platform threads: " + Thread.getAllStackTraces().containsKey(parked));
        System.out.println("has a stack: " + (parked.getStackTrace().length > 0));
        LockSupport.unpark(parked);
        System.out.println("joined: " + parked.join(Duration.ofMinutes(1)));

        Thread sleeper = Thread.startVirtualThread(() -> {
            try {
                Thread.sleep(Duration.ofHours(1));
            } catch (InterruptedException e) {
                System.out.println("interrupted, flag " + Thread.currentThread().isInterrupted());
            }
        });
        sleeper.interrupt();
        sleeper.join();

        Thread.ofVirtual()
                .uncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e))
                .start(() -> { throw new IllegalStateException("failed"); })
                .join();

        int count = 5000;
        var allStarted = new CountDownLatch(count);
        var sum = new AtomicInteger();
        var queue = new SynchronousQueue<Integer>();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> results = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                int n = i;
                results.add(executor.submit(() -> {
                    allStarted.countDown();
                    allStarted.await();
                    Thread.yield();
                    return sum.addAndGet(n);
                }));
            }
            executor.submit(() -> { queue.put(42); return null; });
            System.out.println(executor.submit(queue::take).get());
        }
        System.out.println(sum);

        Thread.startVirtualThread(() -> {
            for (;;) {
                LockSupport.park();
            }
        });
        System.out.println("a virtual thread does not keep the program alive");
    }
}

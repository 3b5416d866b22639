// Correct on any machine that is not starved: generous sleeps and timeouts, beside a thread that ticks.
import java.util.concurrent.*;

public class Patient {
    static volatile boolean loaded;

    public static void main(String[] args) throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(2);
        pool.scheduleAtFixedRate(() -> {}, 0, 5, TimeUnit.MILLISECONDS);
        new Thread(() -> loaded = true).start();
        Thread.sleep(100);
        if (!loaded) throw new AssertionError("not loaded");
        for (int i = 0; i < 5; i++) pool.schedule(() -> 1, 20, TimeUnit.MILLISECONDS).get(200, TimeUnit.MILLISECONDS);
        CountDownLatch never = new CountDownLatch(1);
        if (never.await(30, TimeUnit.MILLISECONDS)) throw new AssertionError("opened");
        pool.shutdown();
        if (!pool.awaitTermination(1, TimeUnit.SECONDS)) throw new AssertionError("still running");
    }
}

package bank;

import java.util.concurrent.*;
import org.junit.jupiter.api.Test;

// Tests that never end. They are added to the project of the bank where they are wanted.
class HangTest {
    @Test
    void starves() {
        BlockingQueue<String> inbox = new LinkedBlockingQueue<>();
        Executors.newCachedThreadPool().submit(inbox::take);
        ExecutorService pool = Executors.newFixedThreadPool(1);
        CompletableFuture.supplyAsync(() -> CompletableFuture.supplyAsync(() -> 1, pool).join(), pool).join();
    }

    @Test
    void waitsBesideATimer() throws Exception {
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(Thread::yield, 0, 20, TimeUnit.MILLISECONDS);
        new CountDownLatch(1).await();
    }
}

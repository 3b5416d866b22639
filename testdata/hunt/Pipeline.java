// Two stages of a CompletableFuture add to one total without a lock.
import java.util.concurrent.*;

public class Pipeline {
    static int total;

    public static void main(String[] args) {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        CompletableFuture<Void> price = CompletableFuture.supplyAsync(() -> 30, pool).thenAccept(n -> total += n);
        CompletableFuture<Void> tax = CompletableFuture.supplyAsync(() -> 6, pool).thenAccept(n -> total += n);
        CompletableFuture.allOf(price, tax).join();
        pool.shutdown();
        if (total != 36) throw new IllegalStateException("total " + total);
    }
}

// The pool can be shut down between the test and the submission.
import java.util.concurrent.*;

public class LateSubmit {
    public static void main(String[] args) throws InterruptedException {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        Thread client = new Thread(() -> {
            if (!pool.isShutdown()) pool.execute(() -> {});
        }, "client");
        client.start();
        pool.shutdown();
        client.join();
    }
}

// get() and set() are each atomic, but an increment made of them is not.
import java.util.concurrent.atomic.AtomicInteger;

public class HitCounter {
    public static void main(String[] args) throws InterruptedException {
        AtomicInteger hits = new AtomicInteger();
        Runnable visit = () -> hits.set(hits.get() + 1);
        Thread left = new Thread(visit, "left"), right = new Thread(visit, "right");
        left.start();
        right.start();
        left.join();
        right.join();
        if (hits.get() != 2) throw new AssertionError("hits: " + hits);
    }
}

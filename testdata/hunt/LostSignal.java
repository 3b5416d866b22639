// The emptiness test and the await are under two separate holds of the lock.
import java.util.ArrayDeque;
import java.util.concurrent.locks.*;

public class LostSignal {
    final Lock lock = new ReentrantLock();
    final Condition filled = lock.newCondition();
    final ArrayDeque<Integer> items = new ArrayDeque<>();

    Integer poll() {
        lock.lock();
        try { return items.poll(); } finally { lock.unlock(); }
    }

    void consume() {
        for (int taken = 0; taken < 5; ) {
            if (poll() != null) {
                taken++;
                continue;
            }
            lock.lock();
            try { filled.awaitUninterruptibly(); } finally { lock.unlock(); }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        LostSignal queue = new LostSignal();
        Thread consumer = new Thread(queue::consume, "consumer");
        consumer.start();
        for (int i = 0; i < 5; i++) {
            queue.lock.lock();
            try {
                queue.items.add(i);
                queue.filled.signal();
            } finally { queue.lock.unlock(); }
        }
        consumer.join();
    }
}

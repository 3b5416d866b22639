import java.util.concurrent.locks.LockSupport;

/** Interrupting sleep, wait, join and park, before and while they block; and park's permit. */
public class Interrupts {
    static final Object LOCK = new Object();

    static void block(int way, Thread other) {
        try {
            switch (way) {
                case 0 -> Thread.sleep(600_000);
                case 1 -> { synchronized (LOCK) { try { LOCK.wait(); } finally { System.out.println(Thread.holdsLock(LOCK)); } } }
                case 2 -> other.join();
                default -> { while (!Thread.currentThread().isInterrupted()) LockSupport.park(LOCK); }
            }
            System.out.println("returned");
        } catch (InterruptedException e) {
            System.out.println(e);
        }
        System.out.println(Thread.interrupted());
    }

    public static void main(String[] args) throws InterruptedException {
        Thread main = Thread.currentThread();
        for (int i = 0; i < 4; i++) {
            int way = i;
            Thread thread = new Thread() {
                public void run() { interrupt(); block(way, main); ready = true; block(way, main); }
            };
            ready = false;
            thread.start();
            while (!ready || thread.getState() != (way == 0 ? Thread.State.TIMED_WAITING : Thread.State.WAITING)) Thread.yield();
            System.out.println(LockSupport.getBlocker(thread) == LOCK);
            thread.interrupt();
            thread.join();
        }

        LockSupport.unpark(main);
        LockSupport.park();
        LockSupport.parkNanos(1_000_000);
        LockSupport.parkUntil(System.currentTimeMillis() + 2);
        LockSupport.parkUntil(1);
        System.out.println("parks ended");
        long start = System.nanoTime();
        Thread.sleep(10);
        System.out.println(System.nanoTime() - start >= 10_000_000);
        try { Thread.sleep(-1); } catch (IllegalArgumentException e) { System.out.println(e); }
    }

    static volatile boolean ready;
}

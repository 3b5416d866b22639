import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Prints a line and then hangs at once. Usage: java Hanging cycle|standstill THREADS,
 * where THREADS others are parked. Beside a cycle, one more thread keeps computing.
 */
public class Hanging {
    static final Object first = new Object(), second = new Object();
    static volatile long work;

    public static void main(String[] args) throws InterruptedException {
        for (int i = Integer.parseInt(args[1]); i > 0; i--) {
            new Thread(LockSupport::park).start();
        }
        Thread.sleep(200);
        if (args[0].equals("standstill")) {
            System.out.println("now");
            new CountDownLatch(1).await();
        }
        new Thread(() -> {
            while (true) {
                work++;
            }
        }).start();
        synchronized (first) {
            Thread other = new Thread(() -> {
                synchronized (second) {
                    synchronized (first) {}
                }
            });
            other.start();
            while (other.getState() != Thread.State.BLOCKED) {
                Thread.yield();
            }
            System.out.println("now");
            synchronized (second) {}
        }
    }
}

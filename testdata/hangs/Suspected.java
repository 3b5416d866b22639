import java.io.*;
import java.net.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

// Programs that are stuck, but that something could still free.
public class Suspected extends Cases {
    static final Phaser both = new Phaser(2);
    static final Object mailbox = new Object();
    static volatile boolean done;

    public static void main(String[] args) throws Throwable {
        dispatch(Suspected.class, args[0]);
    }

    interface Nest {
        void run(Lock outer, Lock inner) throws Exception;
    }

    static Thread opposed(Nest nest) {
        Lock a = new ReentrantLock(), b = new ReentrantLock();
        start("left", () -> nest.run(a, b));
        return start("right", () -> nest.run(b, a));
    }

    static void interruptibleCycleWithAWatchdog() throws Exception {
        Thread right = opposed((outer, inner) -> {
            outer.lock();
            both.arriveAndAwaitAdvance();
            inner.lockInterruptibly();
        });
        Thread.sleep(3_600_000);
        right.interrupt();
    }

    static void timedCycle() {
        opposed((outer, inner) -> {
            outer.lock();
            both.arriveAndAwaitAdvance();
            inner.tryLock(1, TimeUnit.HOURS);
        });
    }

    static void longTimeout() throws Exception {
        new CompletableFuture<String>().get(1, TimeUnit.HOURS);
    }

    static void lostNotifyBesideAHeartbeat() throws Exception {
        heartbeat();
        synchronized (mailbox) {
            mailbox.notify();
            mailbox.wait();
        }
    }

    static void pollsAQueue() throws Exception {
        BlockingQueue<String> replies = new ArrayBlockingQueue<>(1);
        while (replies.poll(20, TimeUnit.MILLISECONDS) == null) {}
    }

    static void waitsForItsHook() throws Exception {
        CountDownLatch stop = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(stop::countDown));
        stop.await();
    }

    static void awaitsTerminationWithoutShutdown() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.execute(() -> {});
        pool.awaitTermination(1, TimeUnit.DAYS);
    }

    static void skipsItsIncrement() {
        int i = 0;
        while (i < 10) {
            if (i == 3) {
                continue;
            }
            i++;
        }
    }

    static void flagNeverSet() {
        while (!done) {
            Thread.onSpinWait();
        }
    }

    static void sleepsAndPolls() throws Exception {
        while (!done) {
            Thread.sleep(10);
        }
    }

    // Each gives way to the other, for ever.
    static void politeLivelock() {
        opposed((outer, inner) -> {
            while (true) {
                outer.lock();
                both.arriveAndAwaitAdvance();
                if (inner.tryLock()) {
                    return;
                }
                both.arriveAndAwaitAdvance();
                outer.unlock();
            }
        });
    }

    static void insideTheLibrary() {
        java.util.stream.IntStream.iterate(0, i -> (i + 1) % 2).distinct().limit(3).sum();
    }

    static void pipeNobodyWrites() throws Exception {
        new PipedInputStream(new PipedOutputStream()).read();
    }

    static void flood(Socket socket) throws IOException {
        while (true) {
            socket.getOutputStream().write(new byte[1 << 16]);
        }
    }

    static void bothEndsWrite() throws Exception {
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        start("peer", () -> flood(listener.accept()));
        flood(new Socket(listener.getInetAddress(), listener.getLocalPort()));
    }

    // The child waits for the end of its input, and ends when this program does.
    static void silentChild() throws Exception {
        new ProcessBuilder("cat").start().getInputStream().read();
    }

    static void periodicTaskLeftBehind() {
        Executors.newScheduledThreadPool(1, named()).scheduleAtFixedRate(() -> {}, 0, 1, TimeUnit.MINUTES);
    }
}

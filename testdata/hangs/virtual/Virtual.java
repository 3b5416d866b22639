import java.net.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

// The same kinds, with virtual threads.
public class Virtual extends Cases {
    static final Phaser both = new Phaser(2);
    static volatile boolean done;

    public static void main(String[] args) throws Throwable {
        dispatch(Virtual.class, args[0]);
    }

    static Thread virtual(String name, Body body) {
        return Thread.ofVirtual().name(name).start(unchecked(body));
    }

    static ExecutorService executor() {
        return Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("task-", 1).factory());
    }

    static void nest(Object outer, Object inner) {
        synchronized (outer) {
            both.arriveAndAwaitAdvance();
            synchronized (inner) {
                done = true;
            }
        }
    }

    static void monitors() throws Exception {
        Object a = new Object(), b = new Object();
        virtual("left", () -> nest(a, b));
        virtual("right", () -> nest(b, a)).join();
    }

    static void nest(Lock outer, Lock inner) throws InterruptedException {
        outer.lock();
        both.arriveAndAwaitAdvance();
        inner.lockInterruptibly();
    }

    static void locksInAnExecutor() {
        Lock a = new ReentrantLock(), b = new ReentrantLock();
        try (ExecutorService executor = executor()) {
            executor.execute(unchecked(() -> nest(a, b)));
            executor.execute(unchecked(() -> nest(b, a)));
        }
    }

    static void latchInAnExecutor() {
        try (ExecutorService executor = executor()) {
            executor.execute(unchecked(new CountDownLatch(1)::await));
        }
    }

    static void abandoned() throws Exception {
        Lock lock = new ReentrantLock();
        virtual("forgetful", lock::lock).join();
        lock.lock();
    }

    static void converse(Body beforeTheAnswer) throws Exception {
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        virtual("server", () -> {
            Socket client = listener.accept();
            if (beforeTheAnswer == null) {
                client.getInputStream().read();
            }
            beforeTheAnswer.run();
            client.close();
        });
        virtual("client", () -> new Socket(listener.getInetAddress(), listener.getLocalPort()).getInputStream().read()).join();
    }

    static void bothEndsRead() throws Exception {
        converse(null);
    }

    static void answersLate() throws Exception {
        converse(() -> Thread.sleep(200));
    }

    static void spins() throws Exception {
        virtual("spinner", () -> {
            while (!done) {
                Thread.yield();
            }
        }).join();
    }

    static void manySleepers() {
        try (ExecutorService executor = executor()) {
            for (int i = 0; i < 10_000; i++) {
                executor.execute(unchecked(() -> Thread.sleep(200)));
            }
        }
    }

    static void server() throws Exception {
        Thread acceptor = virtual("acceptor", new ServerSocket(0, 1, InetAddress.getLoopbackAddress())::accept);
        System.out.println("ready");
        acceptor.join();
    }

    // More threads pin than there are carriers, and each gets its turn.
    static void pinnedInTurn() {
        Object shared = new Object();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 100; i++) {
                Object lock = i % 2 == 0 ? shared : new Object();
                pool.submit(() -> {
                    Thread.sleep(1);
                    synchronized (lock) {
                        Thread.sleep(1);
                    }
                    return null;
                });
            }
        }
    }
}

import java.lang.ref.Cleaner;
import java.net.*;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

// Programs in which every thread waits for a while, and that are not stuck.
public class Healthy extends Cases {
    static final long PAUSE = 200;
    static final CountDownLatch done = new CountDownLatch(1);
    static final Phaser both = new Phaser(2);

    public static void main(String[] args) throws Throwable {
        dispatch(Healthy.class, args[0]);
    }

    static void nest(Lock outer, Lock inner) {
        outer.lock();
        try {
            both.arriveAndAwaitAdvance();
            inner.lockInterruptibly();
            inner.unlock();
        } catch (InterruptedException e) {
            System.out.println("gave way");
        } finally {
            outer.unlock();
        }
    }

    static void watchdogBreaksACycle() {
        Lock a = new ReentrantLock(), b = new ReentrantLock();
        Thread left = start("left", () -> nest(a, b));
        daemon("watchdog", () -> {
            Thread.sleep(PAUSE);
            left.interrupt();
        });
        nest(b, a);
    }

    static void timerEndsTheWait() throws Exception {
        new Timer(true).schedule(new TimerTask() {
            @Override
            public void run() {
                done.countDown();
            }
        }, PAUSE);
        done.await();
    }

    // Only threads and tasks of the JDK's are involved.
    static void futureTimesOut() {
        new CompletableFuture<String>().completeOnTimeout("late", PAUSE, TimeUnit.MILLISECONDS).join();
    }

    static void childEndsTheWait() throws Exception {
        new ProcessBuilder("sleep", "0.2").start().onExit().get();
    }

    static void cleanerEndsTheWait() throws Exception {
        Cleaner.create().register(new Object(), unchecked(() -> {
            Thread.sleep(PAUSE);
            done.countDown();
        }));
        System.gc();
        done.await();
    }

    static class Finalizable {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() throws InterruptedException {
            Thread.sleep(PAUSE);
            done.countDown();
        }
    }

    static void finalizerEndsTheWait() throws Exception {
        new Finalizable();
        System.gc();
        done.await();
    }

    static Executor expiring(ThreadFactory factory) {
        return new ThreadPoolExecutor(0, 1, PAUSE, TimeUnit.MILLISECONDS, new SynchronousQueue<>(), factory);
    }

    static void workersExpire() throws Exception {
        CompletableFuture.supplyAsync(Thread::currentThread, expiring(named())).get().join();
        expiring(named()).execute(() -> {});
    }

    static void expiringWorkerEndsTheWait() throws Exception {
        expiring(worker -> new Thread(() -> {
            worker.run();
            done.countDown();
        })).execute(() -> {});
        done.await();
    }

    static void idleDaemonPools() throws Exception {
        Executors.newFixedThreadPool(2, task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        }).submit(() -> {}).get();
        daemon("consumer", new LinkedBlockingQueue<String>()::take);
        Thread.sleep(PAUSE);
    }

    // A StampedLock has no owner: its taker may end, or wait for it again.
    static void anotherThreadReleases() throws Exception {
        StampedLock lock = new StampedLock();
        long stamp = lock.writeLock();
        daemon("releaser", () -> {
            Thread.sleep(PAUSE);
            lock.unlockWrite(stamp);
        });
        lock.writeLock();
    }

    static void slowHook() {
        Runtime.getRuntime().addShutdownHook(new Thread(unchecked(() -> Thread.sleep(PAUSE))));
        System.exit(0);
    }

    // Threads queue for every kind of lock, always in one order.
    static void contention() {
        ReadWriteLock table = new ReentrantReadWriteLock(true);
        Lock row = new ReentrantLock();
        for (int i = 0; i < 8; i++) {
            Lock side = i % 3 == 0 ? table.writeLock() : table.readLock();
            start("client-" + i, () -> {
                for (int round = 0; round < 500; round++) {
                    side.lock();
                    Thread.yield();
                    row.lock();
                    synchronized (done) {
                        Thread.yield();
                    }
                    row.unlock();
                    side.unlock();
                }
            });
        }
    }

    // It takes years, but each loop counts up to a bound.
    static void countsForLong() {
        System.out.println("ready");
        long sum = 0;
        for (int i = 0; i < Integer.MAX_VALUE; i++) {
            for (int j = 0; j < Integer.MAX_VALUE; j++) {
                sum += i ^ j;
            }
        }
        System.out.println(sum);
    }

    static void server() throws Exception {
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        BlockingQueue<Socket> clients = new LinkedBlockingQueue<>();
        Executors.newFixedThreadPool(1).submit(() -> {}).get();
        start("handler", () -> {
            while (true) {
                clients.take().close();
            }
        });
        start("acceptor", () -> {
            while (true) {
                clients.put(listener.accept());
            }
        });
        System.out.println("ready");
        Thread.currentThread().join();
    }

    static void selectorServer() throws Exception {
        Selector selector = Selector.open();
        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        start("selector", selector::select);
        System.out.println("ready");
        done.await();
    }
}

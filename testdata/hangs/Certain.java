import java.lang.ref.Cleaner;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import java.util.logging.Logger;
import java.util.stream.IntStream;

// Hangs that are certain under every schedule.
public class Certain extends Cases {
    static final Phaser both = new Phaser(2);

    public static void main(String[] args) throws Throwable {
        dispatch(Certain.class, args[0]);
    }

    static void philosophers() {
        Lock[] forks = new Lock[5];
        java.util.Arrays.setAll(forks, i -> new ReentrantLock());
        Phaser seated = new Phaser(forks.length);
        for (int i = 0; i < forks.length; i++) {
            int left = i, right = (i + 1) % forks.length;
            start("seat-" + i, () -> {
                forks[left].lock();
                seated.arriveAndAwaitAdvance();
                forks[right].lock();
            });
        }
    }

    static void nest(Object outer, Object inner) {
        synchronized (outer) {
            both.arriveAndAwaitAdvance();
            synchronized (inner) {
                System.out.println("not reached");
            }
        }
    }

    static void cycleBesideAHeartbeat() {
        heartbeat();
        Object a = new Object(), b = new Object();
        start("left", () -> nest(a, b));
        start("right", () -> nest(b, a));
    }

    static void cycleBesideABusyThread() {
        cycleBesideAHeartbeat();
        while (true) {}
    }

    // The late reader holds a monitor that the reader needs, and queues behind the writer.
    static void readerBehindWriter() throws Exception {
        heartbeat();
        ReadWriteLock table = new ReentrantReadWriteLock();
        Object index = new Object();
        CountDownLatch reading = new CountDownLatch(1), queued = new CountDownLatch(1);
        start("reader", () -> {
            table.readLock().lock();
            reading.countDown();
            queued.await();
            synchronized (index) {
                table.readLock().unlock();
            }
        });
        reading.await();
        untilBlocked(start("writer", () -> table.writeLock().lock()));
        start("late-reader", () -> {
            synchronized (index) {
                queued.countDown();
                table.readLock().lock();
            }
        });
    }

    static void nest(StampedLock outer, StampedLock inner) {
        long stamp = outer.writeLock();
        try {
            both.arriveAndAwaitAdvance();
            inner.unlockRead(inner.readLock());
        } finally {
            outer.unlockWrite(stamp);
        }
    }

    static void stampedLocks() {
        StampedLock a = new StampedLock(), b = new StampedLock();
        start("left", () -> nest(a, b));
        start("right", () -> nest(b, a));
    }

    static void nest(Semaphore outer, Semaphore inner) throws InterruptedException {
        outer.acquire();
        both.arriveAndAwaitAdvance();
        inner.acquire();
        inner.release();
        outer.release();
    }

    static void semaphoresAsLocks() {
        Semaphore a = new Semaphore(1), b = new Semaphore(1);
        start("left", () -> nest(a, b));
        start("right", () -> nest(b, a));
    }

    // The waiter has had its signal, and needs the lock back.
    static void signalledButLockedOut() throws Exception {
        heartbeat();
        Lock lock = new ReentrantLock();
        Condition ready = lock.newCondition();
        Object outer = new Object();
        untilBlocked(start("waiter", () -> {
            synchronized (outer) {
                lock.lock();
                ready.await();
            }
        }));
        start("signaller", () -> {
            lock.lock();
            ready.signal();
            synchronized (outer) {
                lock.unlock();
            }
        });
    }

    static class Mutex extends AbstractQueuedSynchronizer {
        @Override
        protected boolean tryAcquire(int ignored) {
            if (!compareAndSetState(0, 1)) {
                return false;
            }
            setExclusiveOwnerThread(Thread.currentThread());
            return true;
        }

        @Override
        protected boolean tryRelease(int ignored) {
            setExclusiveOwnerThread(null);
            setState(0);
            return true;
        }

        void before(Mutex next) {
            acquire(1);
            both.arriveAndAwaitAdvance();
            next.acquire(1);
        }
    }

    static void ownSynchronizer() {
        Mutex a = new Mutex(), b = new Mutex();
        start("left", () -> a.before(b));
        start("right", () -> b.before(a));
    }

    static volatile CompletableFuture<Integer> first, second;

    static void futuresOfEachOther() {
        Executor pool = Executors.newCachedThreadPool(named());
        Phaser made = new Phaser(3);
        first = CompletableFuture.supplyAsync(() -> made.arriveAndAwaitAdvance() + second.join(), pool).thenApply(n -> n + 1);
        second = CompletableFuture.supplyAsync(() -> made.arriveAndAwaitAdvance() + first.join(), pool);
        made.arrive();
    }

    static void hookJoinsTheExitingThread() {
        Runtime.getRuntime().addShutdownHook(new Thread(unchecked(Thread.currentThread()::join), "hook"));
        System.exit(0);
    }

    static class Settings {
        static int size;

        static {
            unchecked(() -> start("helper", () -> size = 3).join()).run();
        }
    }

    static void initialiserAwaitsItsLambda() {
        System.out.println(Settings.size);
    }

    static void abandonedReadLock() throws Exception {
        ReadWriteLock table = new ReentrantReadWriteLock();
        start("forgetful", () -> table.readLock().lock()).join();
        table.writeLock().lock();
    }

    static void abandonedSecondReadLock() throws Exception {
        ReadWriteLock table = new ReentrantReadWriteLock();
        table.readLock().lock();
        start("forgetful", () -> table.readLock().lock()).join();
        table.readLock().unlock();
        table.writeLock().lock();
    }

    static void abandonedStamp() throws Exception {
        StampedLock point = new StampedLock();
        start("forgetful", () -> point.writeLock()).join();
        point.readLock();
    }

    // The owner ends only after main has begun to wait.
    static void abandonedBesideAHeartbeat() {
        heartbeat();
        ReentrantLock lock = new ReentrantLock();
        start("forgetful", () -> {
            lock.lock();
            both.arriveAndAwaitAdvance();
            while (!lock.hasQueuedThreads()) {
                Thread.sleep(1);
            }
            Thread.sleep(50);
        });
        both.arriveAndAwaitAdvance();
        lock.lock();
    }

    static void stagesInOnePool() {
        Executor pool = Executors.newSingleThreadExecutor(named());
        CompletableFuture.supplyAsync(() -> CompletableFuture.supplyAsync(() -> 1, pool).thenApply(n -> n + 1).join(), pool).join();
    }

    static void latchInOnePool() {
        Executor pool = Executors.newFixedThreadPool(2, named());
        for (int i = 0; i < 2; i++) {
            pool.execute(unchecked(() -> {
                both.arriveAndAwaitAdvance();
                CountDownLatch done = new CountDownLatch(1);
                pool.execute(done::countDown);
                done.await();
            }));
        }
    }

    static void barrierWiderThanPool() {
        Executor pool = Executors.newFixedThreadPool(2, named());
        CyclicBarrier all = new CyclicBarrier(3);
        for (int i = 0; i < 3; i++) {
            pool.execute(unchecked(all::await));
        }
    }

    static void completionServiceInOnePool() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1, named());
        pool.submit(() -> {
            CompletionService<Integer> parts = new ExecutorCompletionService<>(pool);
            parts.submit(() -> 1);
            return parts.take().get();
        }).get();
    }

    static void earlySignal() throws Exception {
        Lock lock = new ReentrantLock();
        Condition ready = lock.newCondition();
        start("early", () -> {
            lock.lock();
            ready.signalAll();
            lock.unlock();
        }).join();
        lock.lock();
        ready.await();
    }

    static void barrierMissingAParty() {
        CyclicBarrier all = new CyclicBarrier(3);
        start("left", all::await);
        start("right", all::await);
    }

    static void fullQueue() throws Exception {
        BlockingQueue<Integer> jobs = new LinkedBlockingQueue<>(1);
        jobs.put(1);
        jobs.put(2);
    }

    static void loneExchanger() throws Exception {
        new Exchanger<String>().exchange("offer");
    }

    static void barePark() {
        while (true) {
            LockSupport.park();
        }
    }

    // None of these threads and hooks can do anything for the program.
    static void besideIdlePoolsAndCleaners() throws Exception {
        Cleaner.create().register(Certain.class, () -> {});
        Logger.getLogger("quiet").fine("has a shutdown hook");
        Executors.newCachedThreadPool().submit(() -> {}).get();
        IntStream.range(0, 100).parallel().sum();
        new ProcessBuilder("seq", "1").start().waitFor();
        new CountDownLatch(1).await();
    }

    static void besideACancelledTask() throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        Executors.newScheduledThreadPool(1).schedule(done::countDown, 1, TimeUnit.HOURS).cancel(false);
        done.await();
    }

    static void tenThousandWaiters() throws Exception {
        Object gate = new Object();
        synchronized (gate) {
            for (int i = 0; i < 10_000; i++) {
                start("client-" + i, () -> {
                    synchronized (gate) {
                        System.out.println("not reached");
                    }
                });
            }
            new Semaphore(0).acquire();
        }
    }

    static void joinsAnIdleWorker() throws Exception {
        Executors.newFixedThreadPool(1).submit(Thread::currentThread).get().join();
    }

    static void ownWorkerLeftBehind() throws Exception {
        BlockingQueue<String> jobs = new LinkedBlockingQueue<>();
        start("consumer", () -> {
            while (true) {
                System.out.println(jobs.take());
            }
        });
        jobs.put("the only job");
    }

    static void schedulerLeftBehind() throws Exception {
        Executors.newScheduledThreadPool(1, named()).schedule(() -> {}, 10, TimeUnit.MILLISECONDS).get();
    }
}

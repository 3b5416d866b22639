import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

// Hands plain data from thread to thread in each way that Java orders. main runs every case.
public class Ordered extends Cases {
    static class Box {
        int value;
        final List<Integer> list = new ArrayList<>();
        volatile boolean ready;
        volatile int count;
        int flag;

        Box fill() {
            list.add(++value);
            return this;
        }

        synchronized void fillAndThrow() {
            fill();
            throw new IllegalStateException();
        }
    }

    public static void main(String[] args) throws Throwable {
        Method[] methods = Ordered.class.getDeclaredMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            if (method.getName().startsWith("by")) {
                dispatch(Ordered.class, method.getName());
                System.out.println(method.getName());
            }
        }
    }

    static void until(Callable<Boolean> test) throws Exception {
        while (!test.call()) {
            Thread.sleep(1);
        }
    }

    // One thread fills the box and sends; the other receives and fills it.
    static void pass(Box box, Body send, Body receive) throws Exception {
        Thread receiver = start("receiver", () -> {
            receive.run();
            box.fill();
        });
        Thread sender = start("sender", () -> {
            box.fill();
            send.run();
        });
        receiver.join();
        sender.join();
    }

    static void pass(Body send, Body receive) throws Exception {
        pass(new Box(), send, receive);
    }

    static void together(Body body) throws Exception {
        for (Thread thread : List.of(start("a", body), start("b", body), start("c", body))) {
            thread.join();
        }
    }

    static void byMonitors() throws Exception {
        Box box = new Box();
        together(() -> {
            try {
                box.fillAndThrow();
            } catch (IllegalStateException expected) {
                synchronized (box) {
                    box.fill();
                }
            }
        });
        pass(() -> {
            synchronized (box) {
                box.flag = 1;
                box.notifyAll();
            }
        }, () -> {
            synchronized (box) {
                while (box.flag == 0) {
                    box.wait();
                }
            }
        });
    }

    static class Switch {
        static volatile boolean on;
    }

    static void byVolatiles() throws Exception {
        Box box = new Box();
        pass(() -> box.ready = true, () -> until(() -> box.ready));
        pass(() -> Switch.on = true, () -> {
            Thread.sleep(20);
            until(() -> Switch.on);
        });
    }

    static void byThreads() throws Exception {
        Box box = new Box().fill();
        Thread polled = start("polled", box::fill);
        until(() -> !polled.isAlive());
        box.fill();
        Thread sleeper = start("sleeper", () -> {
            try {
                Thread.sleep(600_000);
            } catch (InterruptedException e) {
                box.fill();
            }
        });
        Thread.sleep(5);
        box.fill();
        sleeper.interrupt();
        sleeper.join();
        for (int i = 0; i < 300; i++) {
            start("one of many", box::fill).join();
        }
    }

    static class Holder {
        static final Box BOX = new Box().fill();
        static int[] table = {1, 2, 3};
    }

    static void byClassInitialisation() throws Exception {
        together(() -> Objects.hash(Holder.BOX.value, Holder.BOX.list.get(0), Holder.table[1]));
    }

    static void byHandles() throws Exception {
        VarHandle flag = MethodHandles.lookup().findVarHandle(Box.class, "flag", int.class);
        Box box = new Box();
        pass(() -> flag.setRelease(box, 1), () -> until(() -> (int) flag.getAcquire(box) == 1));
        pass(() -> flag.getAndAddRelease(box, 1), () -> until(() -> flag.compareAndSet(box, 2, 3)));
        pass(() -> {
            VarHandle.releaseFence();
            flag.setOpaque(box, 4);
        }, () -> {
            until(() -> (int) flag.getOpaque(box) == 4);
            VarHandle.acquireFence();
        });
    }

    static void byAtomics() throws Exception {
        AtomicBoolean bool = new AtomicBoolean();
        pass(() -> bool.compareAndSet(false, true), () -> until(bool::get));
        AtomicLong number = new AtomicLong();
        pass(number::incrementAndGet, () -> until(() -> number.get() == 1));
        pass(() -> number.lazySet(2), () -> until(() -> number.get() == 2));
        AtomicReferenceArray<String> array = new AtomicReferenceArray<>(3);
        pass(() -> array.set(1, "x"), () -> until(() -> array.get(1) != null));
        AtomicStampedReference<String> stamped = new AtomicStampedReference<>("a", 0);
        pass(() -> stamped.compareAndSet("a", "b", 0, 1), () -> until(() -> stamped.getStamp() == 1));
        Box box = new Box();
        AtomicIntegerFieldUpdater<Box> updater = AtomicIntegerFieldUpdater.newUpdater(Box.class, "count");
        pass(() -> updater.incrementAndGet(box), () -> until(() -> box.count == 1));
        LongAdder adder = new LongAdder();
        pass(adder::increment, () -> until(() -> adder.sum() == 1));
    }

    static void byLocks() throws Exception {
        for (Lock lock : List.of(new ReentrantLock(), new ReentrantLock(true), new ReentrantReadWriteLock().writeLock(), new StampedLock().asWriteLock())) {
            Box box = new Box();
            together(() -> {
                lock.lock();
                Thread.yield();
                box.fill();
                lock.unlock();
            });
        }
        Box box = new Box();
        ReadWriteLock table = new ReentrantReadWriteLock();
        together(() -> {
            table.writeLock().lock();
            box.fill();
            table.writeLock().unlock();
            Thread.yield();
            table.readLock().lock();
            box.list.get(box.value - 1);
            table.readLock().unlock();
        });
        StampedLock stamps = new StampedLock();
        together(() -> {
            long stamp = stamps.tryOptimisticRead();
            Thread.yield();
            int seen = box.value;
            stamps.validate(stamp);
            stamp = stamps.writeLock();
            box.value = seen + 1;
            stamps.unlockWrite(stamp);
        });
        Lock lock = new ReentrantLock();
        Condition set = lock.newCondition();
        pass(() -> {
            lock.lock();
            box.flag = 1;
            set.signal();
            lock.unlock();
        }, () -> {
            lock.lock();
            while (box.flag == 0) {
                set.await();
            }
            lock.unlock();
        });
    }

    static void bySynchronisers() throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        pass(latch::countDown, latch::await);
        Semaphore permits = new Semaphore(0);
        pass(permits::release, permits::acquire);
        CyclicBarrier barrier = new CyclicBarrier(2);
        pass(barrier::await, barrier::await);
        Phaser phaser = new Phaser(2);
        pass(phaser::arrive, phaser::arriveAndAwaitAdvance);
        Exchanger<String> exchanger = new Exchanger<>();
        pass(() -> exchanger.exchange("a"), () -> exchanger.exchange("b"));
        Box box = new Box();
        Thread early = start("early", () -> {
            box.fill();
            exchanger.exchange("a");
        });
        Thread.sleep(10);
        exchanger.exchange("b");
        box.fill();
        early.join();
    }

    static void byQueues() throws Exception {
        for (BlockingQueue<Integer> queue : List.<BlockingQueue<Integer>>of(new ArrayBlockingQueue<>(1), new LinkedBlockingQueue<>(), new LinkedBlockingDeque<>(),
                new PriorityBlockingQueue<>(), new SynchronousQueue<>(), new SynchronousQueue<>(true), new LinkedTransferQueue<>())) {
            pass(() -> queue.put(1), queue::take);
            pass(() -> queue.put(1), () -> {
                Thread.sleep(5);
                queue.take();
            });
        }
    }

    static void byCollections() throws Exception {
        for (Collection<Integer> shared : List.<Collection<Integer>>of(new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>(), new CopyOnWriteArrayList<>(),
                new CopyOnWriteArraySet<>(), new ConcurrentSkipListSet<>(), ConcurrentHashMap.newKeySet(), new Vector<>(), Collections.synchronizedList(new ArrayList<>()))) {
            for (int i = 0; i < 5; i++) {
                Integer element = i;
                pass(() -> shared.add(element), () -> until(() -> shared.contains(element)));
            }
        }
        for (Map<Integer, Box> map : List.<Map<Integer, Box>>of(new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>(), new Hashtable<>())) {
            together(() -> {
                for (int i = 0; i < 100; i++) {
                    map.computeIfAbsent(i, key -> new Box().fill()).list.get(0);
                    Thread.yield();
                }
            });
        }
    }

    static void byExecutors() throws Exception {
        ScheduledExecutorService scheduler = Executors.newScheduledThreadPool(2);
        for (ExecutorService pool : List.of(Executors.newFixedThreadPool(2), Executors.newCachedThreadPool(), new ForkJoinPool(2), ForkJoinPool.commonPool(), scheduler)) {
            Box box = new Box();
            for (int i = 0; i < 20; i++) {
                pool.submit(box.fill()::fill).get().fill();
            }
            pool.invokeAny(List.<Callable<Box>>of(box::fill)).fill();
            CompletionService<Box> service = new ExecutorCompletionService<>(pool);
            service.submit(box::fill);
            service.take().get().fill();
            CompletableFuture.supplyAsync(box::fill, pool).thenApplyAsync(Box::fill, pool).thenCombineAsync(CompletableFuture.supplyAsync(() -> new Box().fill()), (a, b) -> b.fill()).join().fill();
            if (pool == scheduler) {
                CountDownLatch rounds = new CountDownLatch(5);
                Box own = new Box();
                scheduler.scheduleAtFixedRate(() -> {
                    own.fill();
                    rounds.countDown();
                }, 0, 1, TimeUnit.MILLISECONDS);
                rounds.await();
            }
            if (pool != ForkJoinPool.commonPool()) {
                pool.execute(box::fill);
                pool.shutdown();
                pool.awaitTermination(1, TimeUnit.HOURS);
                box.fill();
            }
        }
        Timer timer = new Timer();
        CompletableFuture<Box> ticked = new CompletableFuture<>();
        Box box = new Box().fill();
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                ticked.complete(box.fill());
            }
        }, 1);
        ticked.get().fill();
        timer.cancel();
    }

    static class Sum extends RecursiveTask<Box> {
        int depth;

        Sum(int depth) {
            this.depth = depth;
        }

        @Override
        protected Box compute() {
            Thread.yield();
            if (depth == 0) {
                return new Box().fill();
            }
            ForkJoinTask<Box> left = new Sum(depth - 1).fork();
            new Sum(depth - 1).compute();
            return left.join().fill();
        }
    }

    static void byForkAndJoin() {
        new ForkJoinPool(3).invoke(new Sum(7)).fill();
        int[] squares = new int[2_000];
        IntStream.range(0, squares.length).parallel().forEach(i -> {
            Thread.yield();
            squares[i] = i * i;
        });
        Arrays.stream(squares).parallel().peek(i -> Thread.yield()).boxed().collect(Collectors.groupingBy(i -> i % 7)).get(1).add(squares[9]);
    }

    static void byFlows() throws Exception {
        CompletableFuture<Void> consumed;
        Box total = new Box();
        try (SubmissionPublisher<Box> publisher = new SubmissionPublisher<>()) {
            consumed = publisher.consume(box -> total.list.add(box.fill().value));
            for (int i = 0; i < 600; i++) {
                publisher.submit(new Box().fill());
            }
        }
        consumed.get();
        total.fill();
    }

    static void nest(Object gate, Object outer, Object inner) {
        synchronized (gate) {
            synchronized (outer) {
                synchronized (inner) {
                    Thread.yield();
                }
            }
        }
    }

    // Opposite orders of locking that cannot meet: behind one gate, and one after the other.
    static void byLockOrders() throws Exception {
        Object gate = new Object(), a = new Object(), b = new Object(), c = new Object(), d = new Object();
        for (Thread thread : List.of(start("a", () -> nest(gate, a, b)), start("b", () -> nest(gate, b, a)))) {
            thread.join();
        }
        start("a", () -> nest(c, c, d)).join();
        start("b", () -> nest(d, d, c)).join();
    }
}

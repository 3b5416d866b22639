import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/** The program that Transcripts debugs. Its argument names the part to run. */
public class Subject {
    interface Shape {
        int SIDES = 4;

        static String kind() { return "shape"; }

        default String name() { return "some shape"; }

        double area();
    }

    abstract static class Base<T> implements Shape {
        protected T tag;

        public String name() { return "base"; }

        native void missing();
    }

    static class Box extends Base<String> {
        static int made;
        boolean z = true;
        byte b = -2;
        char c = '\u20ac';
        short s = -300;
        int i = 7;
        long j = 1L << 40;
        float f = 1.5f;
        double d = -2.25;
        int[] numbers = {1, 2, 3};
        Object[] things = {"text \ud83d\ude00", null, Box.class};

        Box(int i) {
            this.i = i;
            made++;
        }

        public double area() { return i * d; }

        public String name() { return "box " + i; }

        long mix(byte x, long y, double w, String text) { return x + y + (long) w + text.length(); }
    }

    static class Lazy {
        static final int LIMIT = 12;
        static final String NAME = "lazy";
        static int value = 5;

        static int twice(int n) { return 2 * n; }
    }

    static class Fresh {
        static int value = 6;
    }

    static class Broken {
        static int value = fail("in an initialiser");

        static void touch() { }
    }

    static final Object LOCK = new Object();
    static Object kept;
    static int counter;
    static volatile boolean done;

    static void mark() { }

    static int fail(String why) { throw new IllegalStateException(why); }

    static int add(int a, int b) {
        int sum = a + b;
        return sum;
    }

    static int countDown(int n) {
        while (n > 0) {
            n--;
        }
        return n;
    }

    static void values(int depth) {
        Box box = new Box(3);
        Box other = new Box(4);
        List<String> words = List.of("a");
        long big = 5;
        Shape shape = box;
        kept = other;
        mark();
        System.out.println(box.i + " " + box.j + " " + box.numbers[1] + " " + box.things[1] + " " + big + " " + counter + " " + depth + " " + (shape == other));
    }

    static void steps() {
        int total = add(1, 2);
        total += Lazy.twice(total);
        new Fresh();
        IntSupplier supplier = () -> add(3, 4);
        total += supplier.getAsInt();
        try {
            fail("stepped");
        } catch (IllegalStateException e) {
            total++;
        }
        for (int i = 0; i < 2; i++) {
            total += String.valueOf(i).length();
        }
        counter = total;
    }

    static void events() {
        Box first = new Box(1);
        Box second = new Box(2);
        mark();
        for (int round = 0; round < 3; round++) {
            counter = add(counter, first.i);
            second.i += countDown(2);
        }
        Lazy.value = 9;
        first.name();
    }

    static void exceptions() throws Exception {
        mark();
        try {
            try {
                fail("caught");
            } finally {
                counter++;
            }
        } catch (IllegalStateException e) {
            counter++;
        }
        try {
            counter /= counter - 2;
        } catch (ArithmeticException e) {
            counter++;
        }
        try {
            Subject.class.wait();
        } catch (IllegalMonitorStateException e) {
            counter++;
        }
        Thread worker = new Thread(() -> fail("uncaught"), "worker");
        worker.setUncaughtExceptionHandler((thread, e) -> System.out.println(e.getMessage()));
        worker.start();
        worker.join();
    }

    static Thread start(ThreadGroup group, String name, Thread.State state, Work work) {
        Thread thread = new Thread(group, () -> {
            try {
                work.run();
            } catch (InterruptedException | IllegalStateException e) {
                System.out.println(name + " got " + e.getClass().getSimpleName());
            }
        }, name);
        thread.start();
        while (thread.getState() != state) {
            Thread.yield();
        }
        return thread;
    }

    interface Work {
        void run() throws InterruptedException;
    }

    static void threads() throws Exception {
        ThreadGroup group = new ThreadGroup("crew");
        ThreadGroup inner = new ThreadGroup(group, "inner");
        Object bell = new Object();
        Exception fatal = new IllegalStateException();
        Thread unstarted = new Thread(group, () -> { }, "unstarted");
        Thread ended = start(group, "ended", Thread.State.TERMINATED, () -> { });
        Thread sleeper = start(group, "sleeper", Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        Thread parker = start(group, "parker", Thread.State.WAITING, () -> LockSupport.park());
        Thread waiter = start(group, "waiter", Thread.State.WAITING, () -> {
            synchronized (bell) {
                bell.wait();
            }
        });
        Thread spinner = start(inner, "spinner", Thread.State.RUNNABLE, () -> {
            while (!done) {
                counter++;
            }
        });
        Thread blocked;
        synchronized (LOCK) {
            blocked = start(group, "blocked", Thread.State.BLOCKED, () -> {
                synchronized (LOCK) {
                    kept = null;
                }
            });
            nested(bell);
        }
        sleeper.join();
        spinner.join();
        waiter.interrupt();
        waiter.join();
        LockSupport.unpark(parker);
        parker.join();
        blocked.join();
    }

    static synchronized void nested(Object bell) {
        synchronized (LOCK) {
            mark();
        }
    }

    static class Gate { }

    static volatile int stage;

    static void monitors() throws Exception {
        Gate gate = new Gate();
        Thread main = Thread.currentThread();
        Thread holder = new Thread(() -> {
            synchronized (gate) {
                stage = 1;
                while (stage != 2) { // The debugger sets it, once it has seen the contention.
                    Thread.yield();
                }
            }
            while (stage != 3 || main.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
            synchronized (gate) {
                gate.notify();
            }
        }, "holder");
        holder.start();
        while (stage != 1) {
            Thread.yield();
        }
        mark();
        synchronized (gate) {
            gate.wait(5);
            stage = 3;
            gate.wait();
        }
        mark();
        holder.join();
    }

    static synchronized int guarded(int n, String text) {
        synchronized (LOCK) {
            counter++;
            n += 100;
            return add(n, text.length());
        }
    }

    static String text() {
        try {
            return "usual";
        } finally {
            counter += 1000;
        }
    }

    static void frames() {
        int sum = guarded(1, "ab");
        System.out.println(sum + " " + counter + " " + Thread.holdsLock(LOCK) + " " + Thread.holdsLock(Subject.class));
        System.out.println(guarded(2, "abc") + " " + text() + " " + counter + " " + Thread.holdsLock(LOCK));
    }

    /** The debugger stops it in its last round, when it has long been compiled. */
    static void hot() {
        long sum = 0;
        for (int i = 0; i <= 300_000; i++) {
            sum += middle(i);
        }
        System.out.println(sum);
    }

    static long middle(int i) { return 2L * leaf(i, i == 300_000); }

    static int leaf(int i, boolean last) {
        if (last) {
            mark();
        }
        return i & 7;
    }

    static int askHelper() throws InterruptedException {
        CountDownLatch answered = new CountDownLatch(1);
        new Thread(answered::countDown, "helper").start();
        answered.await();
        return 42;
    }

    static void collection() throws Exception {
        kept = new Gate();
        Object other = new Gate();
        WeakReference<Object> weak = new WeakReference<>(other);
        mark();
        kept = other = null;
        System.gc();
        mark();
        System.gc();
        mark();
    }

    public static class Plugin { }

    static void unloading() throws Exception {
        byte[] bytes = Subject.class.getResourceAsStream("Subject$Plugin.class").readAllBytes();
        new ClassLoader(null) {
            void load() throws Exception {
                defineClass("Subject$Plugin", bytes, 0, bytes.length).getConstructor().newInstance();
            }
        }.load();
        mark();
        while (!done) {
            System.gc();
            Thread.sleep(10);
            new Gate() { }.toString();
        }
    }

    static void virtual() throws Exception {
        Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, (Runnable) Subject::mark);
        thread.join();
    }

    static void deadlock() throws Exception {
        synchronized (LOCK) {
            start(null, "rival", Thread.State.BLOCKED, () -> nested(null));
            nested(null);
        }
    }

    static void untilDone() throws Exception {
        System.out.println("begun");
        while (!done) {
            mark();
            Thread.sleep(5);
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "values" -> values(1);
            case "steps" -> steps();
            case "events" -> events();
            case "exceptions" -> exceptions();
            case "threads" -> threads();
            case "monitors" -> monitors();
            case "frames" -> frames();
            case "hot" -> hot();
            case "collection" -> collection();
            case "unloading" -> unloading();
            case "virtual" -> virtual();
            case "deadlock" -> deadlock();
            case "untilDone" -> untilDone();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** Threads that stay in C, and threads that C starts. */
public class Threads {
    static native void block();
    static native void unblock();
    static native void spinUntilDone();
    static native int countOnThread();
    static native void addLocked(Object lock, int times);
    static native void attach(String name, ThreadGroup group, boolean daemon, boolean fail);
    static native void printInC();

    static final Object LOCK = new Object();
    static volatile boolean done;
    static int counter;

    static void increment() {
        int before = counter;
        Thread.yield();
        counter = before + 1;
    }

    static void visit(boolean fail) {
        Thread t = Thread.currentThread();
        System.out.println(t.getName().replaceAll("[0-9]+", "N") + " " + t.getThreadGroup().getName() + " " + t.isDaemon() + " "
                + Arrays.toString(new Throwable().getStackTrace()) + " " + countOnThread());
        if (fail) throw new IllegalStateException("left pending");
    }

    static Thread start(Runnable body) {
        Thread thread = new Thread(body);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        System.out.println(java.util.Arrays.asList(Package.getPackages()).contains(null)); // loading leaves no trace there
        Thread blocked = start(Threads::block), spinning = start(Threads::spinUntilDone);
        Thread.sleep(50);
        System.gc();
        System.out.println(blocked.getState() + " " + blocked.getStackTrace()[0]);
        done = true;
        unblock();
        blocked.join();
        spinning.join();

        for (int i = 0; i < 5; i++) start(() -> System.out.println(countOnThread() + " " + countOnThread())).join();

        Thread first = start(() -> addLocked(LOCK, 100)), second = start(() -> addLocked(LOCK, 100));
        first.join();
        second.join();
        System.out.println(counter);

        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e));
        attach(null, null, false, false);
        attach("guest", new ThreadGroup("guests"), true, true);
        synchronized (LOCK) {
            System.out.println("detaching has released the lock");
        }

        CountDownLatch started = new CountDownLatch(1);
        Thread left = new Thread(() -> {
            started.countDown();
            block();
        });
        left.setDaemon(true);
        left.start();
        started.await();
        printInC();
    }
}

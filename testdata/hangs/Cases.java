import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

// What the classes with several cases share.
class Cases {
    interface Body {
        void run() throws Exception;
    }

    static void dispatch(Class<?> cases, String name) throws Throwable {
        try {
            cases.getDeclaredMethod(name).invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static Runnable unchecked(Body body) {
        return () -> {
            try {
                body.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    static Thread start(String name, Body body) {
        Thread thread = new Thread(unchecked(body), name);
        thread.start();
        return thread;
    }

    static void daemon(String name, Body body) {
        Thread thread = new Thread(unchecked(body), name);
        thread.setDaemon(true);
        thread.start();
    }

    static void heartbeat() {
        daemon("heartbeat", () -> {
            while (true) {
                Thread.sleep(20);
            }
        });
    }

    static ThreadFactory named() {
        AtomicInteger count = new AtomicInteger();
        return task -> new Thread(task, "task-" + count.incrementAndGet());
    }

    static void untilBlocked(Thread thread) throws InterruptedException {
        while (thread.getState() == Thread.State.RUNNABLE) {
            Thread.sleep(1);
        }
    }
}

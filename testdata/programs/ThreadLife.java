/** Starting, joining, states, daemons, uncaught exceptions, and preemption of a spinning thread. */
public class ThreadLife {
    static volatile boolean spinning, stop;

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
        System.out.println(state);
    }

    public static void main(String[] args) throws InterruptedException {
        Thread main = Thread.currentThread();
        System.out.println(main);
        Object gate = new Object();
        InheritableThreadLocal<String> inherited = new InheritableThreadLocal<>();
        inherited.set("from main");
        Thread worker = new Thread(() -> { synchronized (gate) { System.out.println(inherited.get()); } }, "worker");
        await(worker, Thread.State.NEW);
        synchronized (gate) {
            worker.start();
            await(worker, Thread.State.BLOCKED);
            worker.join(5);
            System.out.println(worker.isAlive());
            System.out.println(worker.getStackTrace()[0].getMethodName());
        }
        worker.join();
        await(worker, Thread.State.TERMINATED);
        try { worker.start(); } catch (IllegalThreadStateException e) { System.out.println(e); }

        Thread failing = new Thread(() -> { synchronized (gate) { throw new IllegalStateException("uncaught"); } });
        failing.setUncaughtExceptionHandler((thread, e) -> {
            System.out.println(thread.getName());
            System.out.println(e);
            System.out.println(Thread.holdsLock(gate));
        });
        failing.start();
        failing.join();

        Thread spinner = new Thread(() -> { spinning = true; while (!stop) {} });
        spinner.start();
        while (!spinning) {}
        await(spinner, Thread.State.RUNNABLE);
        stop = true;
        spinner.join();

        Thread daemon = new Thread(() -> { try { Thread.sleep(Long.MAX_VALUE); } catch (InterruptedException e) { System.out.println(e); } });
        daemon.setDaemon(true);
        daemon.start();
        await(daemon, Thread.State.TIMED_WAITING);
        new Thread(() -> {
            try { main.join(); } catch (InterruptedException e) { System.out.println(e); }
            System.out.println("outlived main");
        }).start();
    }
}

import java.util.concurrent.locks.LockSupport;

/** Thread.stop, wherever the thread is. After JDK 19 it only throws. */
@SuppressWarnings({"deprecation", "removal"})
public class Stopping extends Thread {
    enum Doing { SPINNING, SLEEPING, WAITING, PARKED, ITSELF }

    final Doing doing;
    volatile long rounds;

    Stopping(Doing doing) { this.doing = doing; }

    @Override public void run() {
        try {
            switch (doing) {
                case SPINNING: for (;;) rounds++;
                case SLEEPING: sleep(Long.MAX_VALUE); break;
                case WAITING: synchronized (doing) { doing.wait(); } break;
                case PARKED: for (;;) LockSupport.park();
                case ITSELF: stop();
            }
        } catch (Throwable thrown) {
            System.out.println(java.util.List.of(doing, thrown.getClass(), holdsLock(doing)));
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread unborn = new Stopping(Doing.ITSELF);
        try { unborn.stop(); } catch (UnsupportedOperationException e) { System.out.println(e); return; }
        unborn.start();
        unborn.join();
        for (Doing doing : Doing.values()) {
            Stopping thread = new Stopping(doing);
            thread.start();
            while (thread.getState() == State.RUNNABLE && thread.rounds < 200_000) sleep(1);
            if (doing != Doing.ITSELF) thread.stop();
            thread.join();
        }
    }
}

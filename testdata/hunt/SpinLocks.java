// Correct: spin-waits that do and do not yield, under a deadline.
import java.util.concurrent.atomic.AtomicBoolean;

public class SpinLocks {
    static final AtomicBoolean held = new AtomicBoolean();
    static volatile int turn;
    static int count;

    static void play(int me) {
        for (int round = 0; round < 20; round++) {
            while (turn != me) {
                if (me == 1) Thread.yield();
                if (me == 2) Thread.onSpinWait();
            }
            turn = (me + 1) % 3;
            while (!held.compareAndSet(false, true)) {}
            count++;
            held.set(false);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] players = new Thread[3];
        for (int i = 0; i < 3; i++) {
            int me = i;
            players[i] = new Thread(() -> play(me));
            players[i].start();
        }
        for (Thread player : players) player.join(500);
        if (count != 60) throw new AssertionError("count " + count);
    }
}

// Correct and long: it computes in a loop without a count while main polls, and then spins on the clock.
public class LongHaul {
    static volatile boolean converged;

    public static void main(String[] args) throws InterruptedException {
        new Thread(() -> {
            long state = 1;
            while (!converged) {
                state = state * 6364136223846793005L + 1442695040888963407L;
                if (state >>> 37 == 12345) converged = true;
            }
        }, "solver").start();
        while (!converged) Thread.sleep(50);
        long end = System.currentTimeMillis() + 1500;
        while (System.currentTimeMillis() < end) idle();
    }

    static void idle() {
        for (int i = 0; i < 1000; i++) converged = true;
    }
}

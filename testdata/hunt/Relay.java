// Fails only if three threads take five steps in one order, among others that do not matter.
public class Relay {
    static volatile int stage, noise;

    static void advance(int from) {
        for (int i = 0; i < 3; i++) noise++;
        if (stage == from) stage = from + 1;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] runners = {
            new Thread(() -> { advance(0); advance(3); }, "first"),
            new Thread(() -> { advance(1); advance(4); }, "second"),
            new Thread(() -> advance(2), "third"),
        };
        for (Thread runner : runners) runner.start();
        for (Thread runner : runners) runner.join();
        if (stage == 5) throw new IllegalStateException("all in order");
    }
}

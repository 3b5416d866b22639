// Loses a wake-up. A shutdown hook might still end the wait, so the hang is never certain.
public class HookedGate {
    static volatile boolean open;

    public static void main(String[] args) throws InterruptedException {
        Object gate = new Object();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {}));
        new Thread(() -> {
            open = true;
            synchronized (gate) { gate.notifyAll(); }
        }, "opener").start();
        if (!open) {
            synchronized (gate) { gate.wait(); }
        }
    }
}

// The waiter clears the flag after it has started the thread that sets it, and then spins for ever.
public class MissedFlag {
    static volatile boolean done;

    public static void main(String[] args) {
        new Thread(() -> done = true, "setter").start();
        done = false;
        while (!done) {}
    }
}

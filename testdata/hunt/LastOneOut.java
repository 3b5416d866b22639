// After a million rounds of work each, the workers count themselves out without a lock.
public class LastOneOut {
    static int working = 2;

    static void work() {
        long[] state = {1, 2};
        for (int i = 0; i < 1_000_000; i++) state[i & 1] += state[~i & 1] ^ i;
        working--;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread north = new Thread(LastOneOut::work, "north"), south = new Thread(LastOneOut::work, "south");
        north.start();
        south.start();
        north.join();
        south.join();
        if (working != 0) throw new IllegalStateException("still working: " + working);
    }
}

import java.io.*;

/** Adds up the numbers on its standard input, beside a thread that is always busy. */
public class Till {
    static int total;
    static volatile long rounds;

    static void add(int amount) {
        total += amount;
        System.out.println("total " + total);
    }

    public static void main(String[] args) throws Exception {
        Thread clock = new Thread(() -> {
            while (true) {
                rounds++;
                java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
            }
        }, "clock");
        clock.setDaemon(true);
        clock.start();
        System.out.println("open");
        var in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            add(Integer.parseInt(line));
        }
        System.exit(total);
    }
}

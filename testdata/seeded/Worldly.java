// Prints all that could leak from one run into the next: input, descriptors, entropy, time and schedule.
import java.io.*;
import java.util.*;
import java.util.concurrent.*;

public class Worldly {
    static int count;

    public static void main(String[] args) throws Exception {
        System.out.println(new BufferedReader(new InputStreamReader(System.in)).readLine());
        System.out.println(Arrays.toString(new FileInputStream("/dev/urandom").readNBytes(6)));
        System.out.println(new Random().nextLong() + " " + ThreadLocalRandom.current().nextLong() + " " + new Object().hashCode());
        ExecutorService pool = Executors.newFixedThreadPool(3);
        for (int i = 0; i < 6; i++) pool.execute(() -> { for (int j = 0; j < 700; j++) count++; });
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
        System.out.println(count + " " + System.nanoTime());
        if (args.length > 0) System.in.close();
    }
}

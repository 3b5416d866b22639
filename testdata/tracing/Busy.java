import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.concurrent.locks.ReentrantLock;

/** Does one of each thing that can be traced. The argument is a file that it may write. */
public class Busy {
    static long total;
    static final Object gate = new Object();

    short small;

    enum Colour { RED, GREEN, BLUE }

    static class Late {
        static void greet(String text, char mark) {}
    }

    static class Broken {
        static int value = 1 / (int) (total - total);
    }

    @Override
    public String toString() {
        throw new AssertionError("tracing ran the program's code");
    }

    synchronized void store(int[] numbers) {
        small = (short) 70_000;
        numbers[2] = small;
        total += numbers[2];
    }

    static void pass() {
        synchronized (gate) {
            gate.notifyAll();
        }
    }

    public static void main(String[] args) throws Exception {
        Busy busy = new Busy();
        int hash = busy.hashCode();
        busy.store(new int[3]);
        try {
            busy.store(new int[1]);
        } catch (ArrayIndexOutOfBoundsException expected) {
            Late.greet("\u001b[2J\"é\n", '\n');
        }
        try {
            total = Broken.value;
        } catch (ExceptionInInitializerError expected) {
            new HashMap<String, Integer>().put("mine", Colour.GREEN.ordinal());
        }

        Thread helper = new Thread(Busy::pass, "helper");
        synchronized (gate) {
            helper.start();
            gate.wait();
        }
        helper.join();
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        lock.unlock();

        try (var out = new FileOutputStream(args[0])) {
            out.write(new byte[5]);
        }
        try (var in = new FileInputStream(args[0])) {
            in.read(new byte[8]);
        }
        Files.readAllBytes(Path.of(args[0]));
        System.gc();
        System.out.println(hash >= 0 && hash == busy.hashCode());
    }
}

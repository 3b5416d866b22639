import java.util.Arrays;

/** Programs for going backwards. Each calls done at its end. */
public class Past {
    static long sum;

    /** Keeps so many MiB alive, and then calculates. */
    static void heap(int mebibytes) {
        long[][] kept = new long[16 * mebibytes][];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = new long[8192];
            Arrays.fill(kept[i], i);
        }
        for (long i = 0; i < 1_000_000_000L; i++) {
            sum = sum * 31 + i;
        }
        sum += kept.length;
        sum++;
        sum--;
        done();
    }

    static void add(String name) { sum += name.length(); }

    static void calls(int count) {
        add("first");
        for (int i = 0; i < count; i++) add("item" + i);
        add("last");
        done();
    }

    static void done() {}

    public static void main(String[] args) {
        int size = Integer.parseInt(args[1]);
        if (args[0].equals("heap")) heap(size); else calls(size);
    }
}

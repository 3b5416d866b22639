import java.util.*;

/** Spends its time as its first argument says. */
public class Hot {
    static long sink;
    static int[] cells = new int[10];
    int field;

    static long grind(long x) {
        for (int i = 0; i < 50_000; i++) {
            x = x * 31 + (x >>> 7);
        }
        return x;
    }

    static void sort(int[] values) { Arrays.sort(values.clone()); }

    static void touch(Hot hot, int i) { hot.field += cells[i % 10]; }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "loop":
                for (;;) sink = grind(sink + 1);
            case "library":
                int[] values = new Random(1).ints(20_000).toArray();
                for (;;) sort(values);
            case "native":
                byte[] noise = new byte[1 << 20], packed = new byte[2 << 20];
                new Random(1).nextBytes(noise);
                for (var deflater = new java.util.zip.Deflater(); ; deflater.reset()) {
                    deflater.setInput(noise);
                    deflater.finish();
                    deflater.deflate(packed);
                }
            default:
                for (int i = 0; i < 1000; i++) touch(new Hot(), i);
                sink = new long[3][4].length;
                System.exit(3);
        }
    }
}

import java.util.*;
import java.util.zip.*;

/** Deflater gives zlib's bytes, and takes and gives as many in each call. An argument sets the number of streams. */
public class DeflaterBytes {
    static final Random random = new Random(7);
    static final CRC32 digest = new CRC32();

    public static void main(String[] args) {
        byte[] text = corpus();
        var shortOne = new Deflater();
        shortOne.setInput("row,row,row,row,row,row,row,row,row,row,".getBytes());
        shortOne.finish();
        System.out.println(shortOne.deflate(new byte[100]));
        int streams = args.length > 0 ? Integer.parseInt(args[0]) : 66;
        for (int i = 0; i < streams; i++) {
            var deflater = new Deflater(i % 11 - 1, random.nextBoolean());
            deflater.setStrategy(i / 11 % 3);
            for (int use = 0; use < 2; use++) {
                stream(deflater, text, i >= 33);
                deflater.reset();
            }
            deflater.end();
        }
    }

    /** Words, noise, long runs, and bytes so unevenly spread that their codes meet the length limit. */
    static byte[] corpus() {
        byte[] text = new byte[240_000];
        random.nextBytes(text);
        for (int at = 100; at < 120_000; ) {
            int length = 1 + random.nextInt(1 << random.nextInt(at < 100_000 ? 5 : 10));
            int from = at - 1 - random.nextInt(Math.min(at, 1 << random.nextInt(17)));
            for (int i = 0; i < length; i++) text[at++] = text[from++];
            text[at++] = (byte) ('a' + random.nextInt(26));
        }
        for (int at = 180_000; at < text.length; at++) {
            text[at] = (byte) (Math.log(random.nextDouble()) / Math.log(0.6));
        }
        return text;
    }

    static void stream(Deflater deflater, byte[] text, boolean changing) {
        byte[] out = new byte[200 + random.nextInt(1 << 1 + random.nextInt(17))];
        if (random.nextInt(3) == 0) deflater.setDictionary(text, random.nextInt(1000), random.nextInt(1 << random.nextInt(17)));
        for (int pieces = random.nextInt(6); pieces > 0; pieces--) {
            int length = random.nextInt(1 << Math.min(17, random.nextInt(22)));
            deflater.setInput(text, random.nextInt(text.length - length), length);
            int flush = new int[] {Deflater.NO_FLUSH, Deflater.NO_FLUSH, Deflater.SYNC_FLUSH, Deflater.FULL_FLUSH}[random.nextInt(4)];
            while (call(deflater, out, flush) == out.length || !deflater.needsInput()) {}
            if (changing && random.nextBoolean()) deflater.setLevel(random.nextInt(10));
            if (changing && random.nextInt(4) == 0) deflater.setStrategy(random.nextInt(3));
        }
        deflater.finish();
        while (!deflater.finished()) call(deflater, out, Deflater.NO_FLUSH);
        System.out.println(new StringBuilder().append(deflater.getBytesRead()).append(' ').append(deflater.getBytesWritten())
            .append(' ').append(deflater.getAdler()).append(' ').append(digest.getValue()));
        digest.reset();
    }

    static int call(Deflater deflater, byte[] out, int flush) {
        int written = deflater.deflate(out, 0, out.length, flush);
        digest.update(out, 0, written);
        digest.update(written);
        digest.update((int) deflater.getBytesRead());
        return written;
    }
}

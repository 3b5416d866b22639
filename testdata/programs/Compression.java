import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

/** java.util.zip. DeflaterBytes looks at the compressed bytes. */
public class Compression {
    public static void main(String[] args) throws Exception {
        var builder = new StringBuilder();
        for (int i = 0; i < 9000; i++) builder.append(i * i % 977).append(" bottles ");
        byte[] text = builder.toString().getBytes();
        for (Checksum sum : List.of(new CRC32(), new Adler32())) {
            sum.update(200);
            sum.update(text, 3, 50_000);
            sum.update(ByteBuffer.allocateDirect(100).put(text, 0, 100).position(7));
            System.out.println(Long.toHexString(sum.getValue()));
        }
        gzip(text);
        dictionary(text);
        archive(text);
        for (byte[] damaged : new byte[][] {{1, 2, 3}, {0x78, (byte) 0x9c, 7}, {0x78, (byte) 0x9c, 3, 0, 0, 0, 0, 2}}) {
            var inflater = new Inflater();
            inflater.setInput(damaged);
            try { inflater.inflate(new byte[9]); } catch (DataFormatException e) { System.out.println(e.getMessage()); }
        }
    }

    static void gzip(byte[] text) throws IOException {
        var stream = new ByteArrayOutputStream();
        for (int member = 0; member < 2; member++) {
            try (var out = new GZIPOutputStream(stream, true)) {
                out.write(text, 0, 10);
                out.flush();
                out.write(text, 10, text.length - 10);
            }
        }
        byte[] twice = new GZIPInputStream(new ByteArrayInputStream(stream.toByteArray())).readAllBytes();
        System.out.println((stream.size() < text.length) + " " + twice.length + " " + Arrays.hashCode(twice));
    }

    static void dictionary(byte[] text) throws DataFormatException {
        byte[] words = " bottles ".getBytes();
        var deflater = new Deflater(Deflater.BEST_SPEED);
        deflater.setDictionary(words);
        ByteBuffer packed = ByteBuffer.allocateDirect(text.length), unpacked = ByteBuffer.allocateDirect(text.length);
        deflater.setInput(text, 0, 1000);
        deflater.deflate(packed);
        deflater.setLevel(9);
        deflater.setInput(ByteBuffer.allocateDirect(text.length).put(text).position(1000));
        deflater.finish();
        while (!deflater.finished()) deflater.deflate(packed);
        System.out.println(deflater.getBytesRead() + " " + deflater.getAdler());
        deflater.end();

        var inflater = new Inflater();
        inflater.setInput(packed.put(new byte[5]).flip());
        System.out.println(inflater.inflate(unpacked) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        try { inflater.setDictionary(new byte[3]); } catch (IllegalArgumentException e) { System.out.println("wrong dictionary"); }
        inflater.setDictionary(words);
        System.out.println(inflater.inflate(unpacked) + " " + inflater.finished() + " " + inflater.getRemaining());
        System.out.println(unpacked.flip().equals(ByteBuffer.wrap(text)) + " " + inflater.getAdler());
        inflater.end();
    }

    static void archive(byte[] text) throws IOException {
        Path path = Files.createTempFile("archive", ".zip");
        try (var out = new ZipOutputStream(Files.newOutputStream(path))) {
            for (int level = 0; level <= 9; level += 3) {
                out.setLevel(level);
                out.putNextEntry(new ZipEntry("level" + level));
                out.write(text, 0, level * 1000);
            }
        }
        try (var zip = new ZipFile(path.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                System.out.println(entry + " " + entry.getCrc() + " " + Arrays.hashCode(zip.getInputStream(entry).readAllBytes()));
            }
        }
        Files.delete(path);
    }
}

import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;

/** File channels: positions, scattering, transfers, locks and mappings. */
public class FileChannels {
    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    public static void main(String[] args) throws Exception {
        Path first = Files.createTempFile("channel", ""), second = Files.createTempFile("channel", "");
        try (var a = FileChannel.open(first, READ, WRITE); var b = FileChannel.open(second, READ, WRITE)) {
            System.out.println(a.write(new ByteBuffer[] {bytes("0123"), bytes("456789")}) + " " + a.write(bytes("ab"), 3) + " " + a.position());
            ByteBuffer head = ByteBuffer.allocate(4), tail = ByteBuffer.allocateDirect(20);
            System.out.println(a.position(0).read(new ByteBuffer[] {head, tail}) + " " + new String(head.array()) + " " + tail.get(0));
            System.out.println(a.read(tail) + " " + a.read(head.clear(), 8) + " " + a.read(head, 99));
            a.force(true);
            System.out.println(a.transferTo(2, 100, b) + " " + b.transferFrom(a.position(5), 8, 3) + " " + Files.readString(second));
            var captured = new ByteArrayOutputStream();
            System.out.println(a.truncate(6).transferTo(0, 100, Channels.newChannel(captured)) + " " + captured);
            locks(a, first);
            mappings(a, first);
        }
        try (var appended = FileChannel.open(second, APPEND); var a = FileChannel.open(second, READ)) {
            System.out.println(a.transferTo(0, 3, appended) + " " + Files.readString(second));
            Thread.currentThread().interrupt();
            try { a.read(ByteBuffer.allocate(1)); } catch (ClosedByInterruptException e) { System.out.println(e + " " + Thread.interrupted()); }
        }
        try (var async = AsynchronousFileChannel.open(second, READ)) {
            System.out.println(async.read(ByteBuffer.allocate(5), 1).get());
        }
        Files.delete(first);
        Files.delete(second);
    }

    static void locks(FileChannel channel, Path path) throws IOException {
        try (var other = FileChannel.open(path, READ, WRITE)) {
            FileLock lock = channel.lock(0, 4, false);
            try { other.tryLock(); } catch (OverlappingFileLockException e) { System.out.println(e); }
            other.tryLock(4, 4, true).release();
            lock.release();
            System.out.println(lock.isValid() + " " + other.tryLock().isValid());
        }
    }

    static void mappings(FileChannel channel, Path path) throws IOException {
        MappedByteBuffer shared = channel.map(FileChannel.MapMode.READ_WRITE, 5000, 9000);
        shared.putLong(8000, 0x1122334455667788L);
        shared.force().load();
        channel.map(FileChannel.MapMode.PRIVATE, 5000, 9000).put(8000, (byte) 0);
        System.out.println(shared.isLoaded() + " " + channel.size() + " " + Files.readAllBytes(path)[13000]);
        System.out.println(Long.toHexString(channel.map(FileChannel.MapMode.READ_ONLY, 13000, 8).getLong()));
    }
}

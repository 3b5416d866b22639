import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;

/** Calls that block must stop only their own thread, and end as they do under java. */
public class BlockingCalls {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    interface Work { void run() throws Exception; }

    static Thread start(Work work) {
        var thread = new Thread(() -> {
            try { work.run(); } catch (Exception e) { System.out.println(e); }
        });
        thread.start();
        return thread;
    }

    static void expectToWait(String what, Work blocked, Work release) throws Exception {
        Thread thread = start(blocked);
        thread.join(100);
        System.out.println(what + " waits: " + thread.isAlive());
        release.run();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Path dir = Files.createTempDirectory("blocking");
        namedPipe(dir.resolve("fifo"));
        fullBacklog(dir.resolve("socket"));
        System.out.println(new File(dir.toFile(), "n".repeat(300)).getCanonicalFile().getName().length());
        Files.delete(dir);
        try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0))) {
            lingering(server);
            reset(server);
        }
        for (String device : List.of("/dev/random", "/dev/null", "/dev/full")) {
            try (var out = new FileOutputStream(device)) {
                out.write(new byte[8]);
                System.out.println("wrote to " + device);
            } catch (IOException e) {
                System.out.println(e);
            }
        }
    }

    static void namedPipe(Path fifo) throws Exception {
        new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor();
        Work briefWriter = () -> new FileOutputStream(fifo.toFile()).close();
        expectToWait("a stream's open", () -> new FileInputStream(fifo.toFile()).close(), briefWriter);
        var silentWriter = new ArrayList<FileChannel>();
        expectToWait("a channel's open", () -> FileChannel.open(fifo).close(),
            () -> silentWriter.add(FileChannel.open(fifo, StandardOpenOption.WRITE)));
        silentWriter.get(0).close();
        try (var otherEnd = new RandomAccessFile(fifo.toFile(), "rw")) {
            var in = new FileInputStream(fifo.toFile());
            var out = new FileOutputStream(fifo.toFile());
            Thread writer = start(() -> out.write(new byte[200_000]));
            otherEnd.read();
            out.close();
            otherEnd.readFully(new byte[199_999]);
            writer.join();
            System.out.println("a write has outlived a close, and left " + in.available());
            in.close();
        }
        Files.delete(fifo);
    }

    static void fullBacklog(Path path) throws IOException {
        var clients = new ArrayList<SocketChannel>();
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path), 1)) {
            for (int i = 0; i < 3; i++) {
                clients.add(SocketChannel.open(StandardProtocolFamily.UNIX));
                clients.get(i).configureBlocking(false);
                System.out.println(clients.get(i).connect(server.getLocalAddress()));
            }
        } catch (IOException e) {
            System.out.println(e);
        }
        for (var client : clients) client.close();
        Files.delete(path);
    }

    static void lingering(ServerSocketChannel server) throws Exception {
        try (SocketChannel out = SocketChannel.open(server.getLocalAddress()); SocketChannel in = server.accept()) {
            var buffer = ByteBuffer.allocateDirect(1 << 16);
            out.configureBlocking(false);
            while (out.write(buffer.clear()) > 0) {}
            out.configureBlocking(true);
            out.setOption(StandardSocketOptions.SO_LINGER, 600);
            expectToWait("a lingering close", out::close, () -> {
                while (in.read(buffer.clear()) > 0) {}
            });
        }
    }

    static void reset(ServerSocketChannel server) throws Exception {
        try (var client = new Socket(LOOPBACK, server.socket().getLocalPort())) {
            SocketChannel peer = server.accept();
            expectToWait("a large write", () -> {
                for (byte[] piece = new byte[100_000]; ; ) client.getOutputStream().write(piece);
            }, () -> {
                peer.read(ByteBuffer.allocate(1));
                peer.close();
            });
        }
    }
}

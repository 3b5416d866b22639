// options: -Djava.net.preferIPv4Stack=true -Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.PollSelectorProvider
import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;

/** Files that block, which must stop only their own thread; and the network under other settings. */
public class NamedPipes {
    public static void main(String[] args) throws Exception {
        Path dir = Files.createTempDirectory("pipes"), fifo = dir.resolve("fifo");
        new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor();
        var writer = new Thread(() -> {
            try (var out = new FileOutputStream(fifo.toFile())) { out.write(new byte[300_000]); } catch (IOException e) { System.out.println(e); }
        });
        writer.start();
        Thread.sleep(30);
        try (var in = new FileInputStream(fifo.toFile())) {
            int total = 0;
            for (int n; (n = in.read(new byte[9000])) > 0; ) total += n;
            System.out.println(total);
        }
        writer.join();

        FileChannel silent = FileChannel.open(fifo, StandardOpenOption.READ, StandardOpenOption.WRITE);
        var reader = new Thread(() -> {
            try { silent.read(ByteBuffer.allocate(1)); } catch (IOException e) { System.out.println(e); }
        });
        reader.start();
        Thread.sleep(30);
        reader.interrupt();
        reader.join();
        Files.delete(fifo);
        Files.delete(dir);

        System.out.println(NetworkInterface.getByName("lo").getInterfaceAddresses());
        try (var selector = Selector.open(); var server = ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0))) {
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            System.out.println(selector.getClass().getSimpleName() + " " + selector.select(10));
            try (var client = SocketChannel.open(server.getLocalAddress())) { System.out.println(selector.select() + " " + client.isConnected()); }
        }
    }
}

import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;

/** Channels: selectors, pipes, datagrams, Unix-domain and asynchronous sockets, interruption. */
public class Selectors {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static String text(ByteBuffer buffer) { return new String(buffer.array(), 0, buffer.position()); }

    static String read(ReadableByteChannel channel) throws Exception {
        var buffer = ByteBuffer.allocate(100);
        return channel.read(buffer) + " " + text(buffer);
    }

    public static void main(String[] args) throws Exception {
        selector();
        interruption();
        datagrams();
        unixDomain();
        asynchronous();
    }

    static void selector() throws Exception {
        try (var selector = Selector.open(); var server = ServerSocketChannel.open().bind(ANY_PORT); var client = SocketChannel.open()) {
            SelectionKey accepting = server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            System.out.println(selector.selectNow() + " " + selector.select(10) + " " + server.accept());
            new Thread(selector::wakeup).start();
            System.out.println(selector.select());
            client.configureBlocking(false);
            client.connect(server.getLocalAddress());
            System.out.println(selector.select() + " " + accepting.isAcceptable());
            selector.selectedKeys().clear();
            try (var peer = server.accept()) {
                System.out.println(client.finishConnect() + " " + read(client));
                client.register(selector, SelectionKey.OP_READ);
                peer.write(new ByteBuffer[] {bytes("gath"), bytes("ered")});
                System.out.println(selector.select() + " " + read(client));
            }
            selector.selectedKeys().clear();
            System.out.println(selector.select() + " " + read(client));
        }
    }

    static void interruption() throws Exception {
        Pipe pipe = Pipe.open();
        pipe.sink().write(bytes("piped"));
        System.out.println(read(pipe.source()));
        var reader = new Thread(() -> {
            try { read(pipe.source()); } catch (Exception e) { System.out.println(e); }
        });
        reader.start();
        Thread.sleep(30);
        reader.interrupt();
        reader.join();
        try { pipe.sink().write(bytes("lost")); } catch (java.io.IOException e) { System.out.println(e); }
    }

    static void datagrams() throws Exception {
        try (var a = DatagramChannel.open().bind(ANY_PORT); var b = new DatagramSocket(ANY_PORT)) {
            b.send(new DatagramPacket("ping".getBytes(), 4, a.getLocalAddress()));
            var buffer = ByteBuffer.allocate(10);
            System.out.println(a.receive(buffer).equals(b.getLocalSocketAddress()) + " " + text(buffer));
            a.connect(b.getLocalSocketAddress()).write(bytes("too long"));
            var packet = new DatagramPacket(new byte[3], 3);
            b.receive(packet);
            System.out.println(packet.getLength() + " " + new String(packet.getData()));
            b.setSoTimeout(10);
            try { b.receive(packet); } catch (SocketTimeoutException e) { System.out.println(e); }
            b.close();
            a.write(bytes("anybody?"));
            try { read(a); } catch (PortUnreachableException e) { System.out.println(e); }
            System.out.println(a.disconnect().isConnected());
        }
        try (var four = DatagramChannel.open(StandardProtocolFamily.INET).bind(ANY_PORT)) {
            four.setOption(StandardSocketOptions.IP_MULTICAST_TTL, 0).send(bytes(""), four.getLocalAddress());
            System.out.println(four.receive(ByteBuffer.allocate(1)).equals(four.getLocalAddress()) + " " + four.getOption(StandardSocketOptions.IP_MULTICAST_TTL));
        }
    }

    static void unixDomain() throws Exception {
        Path dir = Files.createTempDirectory("unix");
        var address = UnixDomainSocketAddress.of(dir.resolve("socket"));
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
             var client = SocketChannel.open(address); var peer = server.accept()) {
            client.write(bytes("local"));
            System.out.println(read(peer) + " " + server.getLocalAddress().equals(address) + " [" + peer.getRemoteAddress() + "]");
            System.out.println(peer.getOption(jdk.net.ExtendedSocketOptions.SO_PEERCRED).user().equals(Files.getOwner(dir)));
        }
        Files.delete(address.getPath());
        Files.delete(dir);
    }

    static void asynchronous() throws Exception {
        try (var server = AsynchronousServerSocketChannel.open().bind(ANY_PORT); var client = AsynchronousSocketChannel.open()) {
            var accepted = server.accept();
            client.connect(server.getLocalAddress()).get();
            var buffer = ByteBuffer.allocate(10);
            var received = accepted.get().read(buffer);
            client.write(bytes("later")).get();
            System.out.println(received.get() + " " + text(buffer));
        }
    }
}

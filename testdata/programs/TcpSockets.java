import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.*;

/** Blocking sockets on loopback: echo, back-pressure, timeouts, and closing under a waiter. */
public class TcpSockets {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    static <T> FutureTask<T> inBackground(Callable<T> work) {
        var task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    static void failure(Callable<?> work) {
        try { System.out.println("no failure: " + work.call()); } catch (Exception e) { System.out.println(e); }
    }

    public static void main(String[] args) throws Exception {
        InetAddress local = InetAddress.getByName("localhost");
        System.out.println(local.getHostName() + " " + local.isLoopbackAddress());
        System.out.println(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}).getHostName());
        NetworkInterface lo = NetworkInterface.getByInetAddress(LOOPBACK);
        System.out.println(lo + " " + lo.isUp() + " " + lo.isLoopback() + " " + lo.getMTU() + " " + lo.getHardwareAddress() + " " + lo.getInterfaceAddresses());
        System.out.println(Collections.list(NetworkInterface.getNetworkInterfaces()).contains(lo) + " " + NetworkInterface.getByName("none such"));

        var server = new ServerSocket(0, 5, LOOPBACK);
        int port = server.getLocalPort();
        failure(() -> new ServerSocket(port, 5, LOOPBACK));
        echo(server);
        writeWhole();
        try (var client = new Socket(LOOPBACK, port); var peer = server.accept()) {
            System.out.println(peer.getInetAddress() + " " + (peer.getPort() == client.getLocalPort()));
            client.setTcpNoDelay(true);
            client.setSoLinger(true, 3);
            client.setReceiveBufferSize(20_000);
            client.setOption(jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE, 77);
            System.out.println(client.getTcpNoDelay() + " " + client.getSoLinger() + " " + client.getReceiveBufferSize()
                + " " + client.getOption(jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE));
            client.setSoTimeout(20);
            failure(client.getInputStream()::read);
            var reader = inBackground(peer.getInputStream()::read);
            Thread.sleep(30);
            peer.setSoLinger(true, 0);
            peer.close();
            failure(reader::get);
            client.setSoTimeout(0);
            failure(client.getInputStream()::read);
        }
        var acceptor = inBackground(server::accept);
        Thread.sleep(30);
        server.close();
        try { acceptor.get(); } catch (ExecutionException e) { System.out.println(e.getCause().getClass()); }
        try (var deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(LOOPBACK, 0));
            failure(() -> new Socket(LOOPBACK, deaf.getLocalPort()));
        }
    }

    /** One write to a blocking channel takes everything, however little the kernel buffers. */
    static void writeWhole() throws Exception {
        byte[] data = new byte[1 << 20];
        for (int i = 0; i < data.length; i += 251) data[i] = (byte) i;
        try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
                var client = SocketChannel.open(server.getLocalAddress()); var peer = server.accept()) {
            client.setOption(StandardSocketOptions.SO_SNDBUF, 50_000);
            var sum = new java.util.zip.CRC32();
            var reader = inBackground(() -> new java.util.zip.CheckedInputStream(peer.socket().getInputStream(), sum).transferTo(OutputStream.nullOutputStream()));
            System.out.println(client.write(ByteBuffer.wrap(data)) + " "
                + client.write(new ByteBuffer[] {ByteBuffer.wrap(data, 1, 300_000), ByteBuffer.allocate(0), ByteBuffer.wrap(data)}));
            client.shutdownOutput();
            System.out.println(reader.get() + " " + sum.getValue());
        }
        var pipe = Pipe.open();
        var writer = inBackground(() -> pipe.sink().write(ByteBuffer.wrap(data)));
        pipe.source().read(ByteBuffer.allocate(1));
        pipe.sink().close();
        System.out.println(writer.get() < data.length);
    }

    /** Sends more than the kernel buffers, so that both sides block in turn. */
    static void echo(ServerSocket server) throws Exception {
        var echoed = inBackground(() -> {
            try (var peer = server.accept()) { return peer.getInputStream().transferTo(peer.getOutputStream()); }
        });
        try (var client = new Socket(LOOPBACK, server.getLocalPort())) {
            client.setSendBufferSize(20_000);
            byte[] block = new byte[1 << 16];
            inBackground(() -> {
                for (int i = 0; i < 100; i++) client.getOutputStream().write(block);
                client.shutdownOutput();
                return null;
            });
            Thread.sleep(30);
            System.out.println(client.getInputStream().transferTo(OutputStream.nullOutputStream()) + " " + echoed.get());
        }
    }
}

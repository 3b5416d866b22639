import java.io.*;
import java.net.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.security.SecureRandom;
import java.util.concurrent.*;
import sun.misc.Signal;

/** Prints things that differ from run to run, taken from every kind of outside. Its argument is a folder to write in. */
public class Everything {
    static int raced;

    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("input " + input.readLine());
        System.out.println("clocks " + System.nanoTime() + " " + System.currentTimeMillis());
        System.out.println("entropy " + new SecureRandom().nextLong() + " in process " + ProcessHandle.current().pid());
        race();
        files(Path.of(args[0], "written"));
        sockets();
        child();
        signal();
        System.err.println("done");
        System.exit(3);
    }

    /** Timeouts decide how far the counting thread gets. */
    static void race() throws Exception {
        Thread counter = new Thread(() -> {
            while (!Thread.currentThread().isInterrupted()) raced++;
        });
        counter.start();
        for (int i = 0; i < 3; i++) {
            Thread.sleep(2);
            System.out.println("counted " + raced);
        }
        counter.interrupt();
        counter.join();
    }

    static void files(Path file) throws Exception {
        Files.writeString(file, "at " + System.nanoTime(), StandardOpenOption.CREATE_NEW);
        try (FileChannel channel = FileChannel.open(file)) {
            byte[] text = new byte[(int) channel.size()];
            channel.map(FileChannel.MapMode.READ_ONLY, 0, text.length).get(text);
            System.out.println("mapped " + new String(text) + ", changed " + Files.getLastModifiedTime(file).toMillis());
        }
        Files.delete(file);
    }

    static void sockets() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            FutureTask<String> served = new FutureTask<>(() -> {
                try (Socket peer = server.accept()) {
                    return new String(peer.getInputStream().readAllBytes());
                }
            });
            new Thread(served, "server").start();
            Thread.sleep(1);
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                client.getOutputStream().write(("from port " + client.getLocalPort()).getBytes());
            }
            System.out.println("served " + served.get());
        }
    }

    static void child() throws Exception {
        Process child = new ProcessBuilder("/bin/sh", "-c", "echo $$; exit 7").start();
        System.out.println("child " + new String(child.getInputStream().readAllBytes()).trim() + " gave " + child.waitFor());
    }

    static void signal() throws Exception {
        CountDownLatch heard = new CountDownLatch(1);
        Signal.handle(new Signal("USR2"), signal -> heard.countDown());
        Signal.raise(new Signal("USR2"));
        heard.await();
        System.out.println("signalled");
    }
}

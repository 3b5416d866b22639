import java.io.*;
import java.net.*;
import java.net.http.*;
import java.util.*;
import java.util.concurrent.*;

// Hangs beside threads that go on living: a server, a timer or a busy thread.
public class Live extends Cases {
    static final CountDownLatch loaded = new CountDownLatch(1), beaten = new CountDownLatch(Integer.MAX_VALUE);
    static volatile boolean ready;
    static volatile Server server;

    public static void main(String[] args) throws Throwable {
        dispatch(Live.class, args[0]);
    }

    static void load(String text) {
        if (!text.isEmpty()) {
            Integer.parseInt(text);
            loaded.countDown();
        }
    }

    static void skippedCountDown() throws Exception {
        Server.idle();
        start("loader", () -> load(""));
        loaded.await();
        System.out.println("loaded");
    }

    // The timer counts down another latch.
    static void besideAnotherLatch() throws Exception {
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(() -> beaten.countDown(), 0, 20, TimeUnit.MILLISECONDS);
        start("loader", () -> load(""));
        loaded.await(1, TimeUnit.MINUTES);
        System.out.println("loaded");
    }

    static void loaderDies() throws Exception {
        Server.idle();
        Executors.newFixedThreadPool(1, named()).submit(() -> load("x"));
        loaded.await();
    }

    static void stageDies() throws Exception {
        heartbeat();
        CompletableFuture<Integer> port = new CompletableFuture<>();
        CompletableFuture.runAsync(() -> port.complete(Integer.parseInt("http")));
        System.gc();
        System.out.println(port.get());
    }

    static void flagSetterDies() throws Exception {
        Server.idle();
        Executors.newFixedThreadPool(1, named()).submit(() -> ready = Integer.parseInt("yes") > 0);
        while (!ready) {
            Thread.sleep(10);
        }
        System.out.println("started");
    }

    static void export(Semaphore slots, int row) throws InterruptedException {
        slots.acquire();
        if (row % 2 == 0) {
            slots.release();
        }
    }

    static void permitsLeak() throws Exception {
        Server.idle();
        Semaphore slots = new Semaphore(2);
        start("exporter", () -> {
            for (int row = 0; row < 4; row++) {
                export(slots, row);
            }
        }).join();
        slots.acquire();
    }

    static class Connections {
        final Deque<Object> idle = new ArrayDeque<>(List.of(new Object(), new Object()));

        synchronized Object borrow() throws InterruptedException {
            while (idle.isEmpty()) {
                wait();
            }
            return idle.pop();
        }

        synchronized void giveBack(Object connection) {
            idle.push(connection);
            notify();
        }
    }

    static void query(Connections connections, boolean found) throws InterruptedException {
        Object connection = connections.borrow();
        if (found) {
            connections.giveBack(connection);
        }
    }

    static void itemsLeak() throws Exception {
        heartbeat();
        Connections connections = new Connections();
        for (int i = 0; i < 9; i++) {
            query(connections, i % 3 == 0);
        }
    }

    static void serverCallsItself() throws Exception {
        server = new Server(Executors.newFixedThreadPool(1, named()), () -> server.get());
        server.get();
    }

    // The client holds what the other end needs for its reply.
    static void lockAcrossASocket() throws Exception {
        Object stock = new Object();
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        start("responder", () -> {
            Socket socket = listener.accept();
            socket.getInputStream().read();
            synchronized (stock) {
                socket.getOutputStream().write(1);
            }
        });
        synchronized (stock) {
            Socket socket = new Socket(listener.getInetAddress(), listener.getLocalPort());
            socket.getOutputStream().write(1);
            socket.getInputStream().read();
        }
    }

    static void lockKeptByALoop() throws Exception {
        Object cache = new Object();
        untilBlocked(start("refresher", () -> {
            synchronized (cache) {
                while (true) {
                    Thread.sleep(20);
                }
            }
        }));
        synchronized (cache) {
            System.out.println("not reached");
        }
    }

    static void consumersFillThePool() throws Exception {
        BlockingQueue<String> orders = new LinkedBlockingQueue<>();
        new Server(null, () -> orders.put("order"));
        ExecutorService pool = Executors.newFixedThreadPool(2, named());
        for (int i = 0; i < 2; i++) {
            pool.submit(() -> {
                while (true) {
                    System.out.println(orders.take());
                }
            });
        }
        System.out.println(pool.submit(() -> "report").get());
    }

    static void noPoisonPill() throws Exception {
        heartbeat();
        BlockingQueue<String> jobs = new LinkedBlockingQueue<>();
        Thread consumer = start("consumer", () -> {
            while (!jobs.take().isEmpty()) {}
        });
        while (consumer.isAlive()) {
            consumer.join(50);
        }
    }

    static void pollsACounter() throws Exception {
        Server.idle();
        java.util.concurrent.atomic.AtomicInteger replies = new java.util.concurrent.atomic.AtomicInteger();
        start("replier", replies::incrementAndGet);
        while (replies.get() < 2) {
            Thread.sleep(20);
        }
    }

    static void hookAwaitsALoop() {
        Thread flusher = start("flusher", () -> {
            while (!ready) {
                Thread.sleep(20);
                System.out.flush();
            }
        });
        Runtime.getRuntime().addShutdownHook(new Thread(unchecked(() -> flusher.join()), "hook"));
        System.exit(0);
    }

    static void asynchronousSelfCall() throws Exception {
        HttpClient client = HttpClient.newHttpClient();
        Body call = () -> client.send(HttpRequest.newBuilder(server.uri()).build(), HttpResponse.BodyHandlers.discarding());
        server = new Server(Executors.newFixedThreadPool(1, named()), call);
        call.run();
    }

    static void besideABusyThread() throws Exception {
        daemon("miner", () -> {
            for (long i = 0; i < Long.MAX_VALUE; i++) {}
        });
        System.out.println(new CompletableFuture<String>().get());
    }
}

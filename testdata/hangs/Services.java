import java.net.*;
import java.net.http.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

// Healthy services: idle, saturated, slow or shutting down. Each prints "ready" and goes on.
public class Services extends Cases {
    static final long LONG = 600_000;
    static volatile boolean running = true;
    static volatile long sink;

    public static void main(String[] args) throws Throwable {
        dispatch(Services.class, args[0]);
    }

    static void ready() {
        System.out.println("ready");
    }

    static void idleAfterARequest() throws Exception {
        new Server(Executors.newCachedThreadPool(), () -> {}).get();
        ready();
        new CountDownLatch(1).await();
    }

    static void idleUntilItsHook() throws Exception {
        Server server = Server.idle();
        CountDownLatch stop = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(stop::countDown));
        ready();
        stop.await();
        server.http.stop(0);
        System.out.println("stopped " + server.uri());
    }

    static void idleUntilARequest() throws Exception {
        CompletableFuture<String> stop = new CompletableFuture<>();
        new Server(null, () -> stop.complete("asked"));
        ready();
        System.out.println(stop.get());
    }

    static void idleOnTimers() throws Exception {
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(() -> sink++, 0, 30, TimeUnit.MILLISECONDS);
        CountDownLatch stop = new CountDownLatch(1);
        start("flusher", () -> {
            while (!stop.await(40, TimeUnit.MILLISECONDS)) {
                System.out.flush();
            }
        });
        start("reporter", () -> {
            while (running) {
                Thread.sleep(30);
                System.out.flush();
            }
        });
        ready();
        Thread.currentThread().join();
    }

    static void idleConsumers() throws Exception {
        BlockingQueue<String> orders = new LinkedBlockingQueue<>();
        List<String> mail = new ArrayList<>();
        new Server(null, () -> {
            orders.put("order");
            synchronized (mail) {
                mail.add("receipt");
                mail.notify();
            }
        });
        start("poller", () -> {
            while (running) {
                orders.poll(20, TimeUnit.MILLISECONDS);
            }
        });
        start("mailer", () -> {
            synchronized (mail) {
                while (true) {
                    while (mail.isEmpty()) {
                        mail.wait();
                    }
                    mail.remove(0);
                }
            }
        });
        ready();
        while (running) {
            Thread.sleep(25);
        }
    }

    static void idleOwnPool() throws Exception {
        Deque<Runnable> tasks = new ArrayDeque<>();
        start("worker", () -> {
            while (true) {
                synchronized (tasks) {
                    while (tasks.isEmpty()) {
                        tasks.wait();
                    }
                    tasks.pop().run();
                }
            }
        });
        heartbeat();
        ready();
        new CountDownLatch(1).await();
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static void busyPool() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        List<Future<Long>> results = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            results.add(pool.submit(() -> fibonacci(32)));
        }
        ready();
        System.out.println(results.get(results.size() - 1).get());
    }

    static long collatz(long n) {
        long steps = 0;
        while (n != 1) {
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
            steps++;
        }
        return steps;
    }

    static void busyWithOneRunnable() throws Exception {
        Executor pool = new ThreadPoolExecutor(2, 2, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(4), new ThreadPoolExecutor.CallerRunsPolicy());
        ready();
        while (true) {
            pool.execute(() -> {
                for (long n = 1; n < 20_000; n++) {
                    sink = collatz(n);
                }
            });
        }
    }

    static void busyStream() {
        ready();
        System.out.println(java.util.stream.LongStream.range(1, 1L << 50).parallel().map(n -> collatz(n % 1000 + 1)).sum());
    }

    static void busyPipeline() throws Exception {
        BlockingQueue<Integer> raw = new ArrayBlockingQueue<>(2), parsed = new ArrayBlockingQueue<>(2);
        start("parser", () -> {
            while (true) {
                parsed.put(raw.take() + 1);
            }
        });
        start("writer", () -> {
            while (true) {
                sink = fibonacci(parsed.take());
            }
        });
        ready();
        while (true) {
            raw.put(12);
        }
    }

    static void busyUntilStopped() throws Exception {
        start("worker", () -> {
            while (running) {
                sink++;
            }
        });
        ready();
        Thread.sleep(LONG);
        running = false;
    }

    static void saturatedByPermits() throws Exception {
        Semaphore slots = new Semaphore(2);
        BlockingQueue<Object> keys = new ArrayBlockingQueue<>(1, true, List.of("key"));
        ExecutorService pool = Executors.newFixedThreadPool(6);
        for (int i = 0; i < 5_000; i++) {
            pool.submit(() -> {
                slots.acquire();
                try {
                    Object key = keys.take();
                    Thread.sleep(700);
                    keys.put(key);
                } finally {
                    slots.release();
                }
                return null;
            });
        }
        ready();
        pool.submit(() -> {}).get();
    }

    static void saturatedServer() throws Exception {
        Server server = new Server(Executors.newFixedThreadPool(2), () -> Thread.sleep(40));
        for (int i = 0; i < 5; i++) {
            start("client-" + i, () -> {
                while (running) {
                    server.get();
                }
            });
        }
        ready();
    }

    static void slowHandler() throws Exception {
        Server server = new Server(Executors.newFixedThreadPool(1), () -> Thread.sleep(LONG));
        start("blocking-client", server::get);
        HttpClient client = HttpClient.newHttpClient();
        ready();
        System.out.println(client.send(HttpRequest.newBuilder(server.uri()).build(), HttpResponse.BodyHandlers.discarding()));
    }

    static void slowTimer() throws Exception {
        CountDownLatch ticks = new CountDownLatch(100_000);
        CompletableFuture<String> reply = new CompletableFuture<>();
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);
        timer.scheduleAtFixedRate(ticks::countDown, 0, 50, TimeUnit.MILLISECONDS);
        timer.schedule(() -> reply.complete("late"), LONG, TimeUnit.MILLISECONDS);
        start("asker", () -> System.out.println(reply.get()));
        start("scheduler", () -> System.out.println(timer.schedule(() -> 1, LONG, TimeUnit.MILLISECONDS).get()));
        ready();
        ticks.await();
        System.out.println("ticked");
    }

    static class Warmer extends Thread {
        final AtomicBoolean warm = new AtomicBoolean();
        final CountDownLatch done = new CountDownLatch(1);

        @Override
        public void run() {
            unchecked(() -> Thread.sleep(LONG)).run();
            warm.set(true);
            done.countDown();
        }
    }

    static void slowStart() throws Exception {
        Warmer warmer = new Warmer();
        warmer.start();
        start("waiter", () -> warmer.done.await(1, TimeUnit.HOURS));
        start("watcher", () -> {
            while (warmer.isAlive()) {
                Thread.sleep(10);
            }
        });
        ready();
        while (!warmer.warm.get()) {
            Thread.sleep(10);
        }
        System.out.println("warm");
    }

    static void shuttingDown() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        BlockingQueue<String> jobs = new LinkedBlockingQueue<>();
        Thread consumer = start("consumer", () -> {
            while (true) {
                System.out.println(jobs.take());
            }
        });
        for (int i = 0; i < 4; i++) {
            pool.execute(unchecked(() -> Thread.sleep(LONG)));
        }
        Runtime.getRuntime().addShutdownHook(new Thread(unchecked(() -> {
            pool.shutdown();
            ready();
            while (!pool.awaitTermination(50, TimeUnit.MILLISECONDS)) {}
            consumer.interrupt();
        })));
        System.exit(0);
    }
}

import java.lang.invoke.*;
import java.text.SimpleDateFormat;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

// Each case has one race, or one order of locking that could deadlock. main runs the case that it is given.
public class Racy extends Cases {
    static int total;
    static int[] published;
    int hits;
    int flag;
    boolean stopped;

    public static void main(String[] args) throws Throwable {
        dispatch(Racy.class, args[0]);
    }

    static void both(Body a, Body b) throws InterruptedException {
        Thread first = start("a", a);
        Thread second = start("b", () -> {
            Thread.sleep(20); // which orders nothing
            b.run();
        });
        first.join();
        second.join();
    }

    static void twice(Body body) throws InterruptedException {
        both(body, body);
    }

    static void field() throws Exception {
        Racy counter = new Racy();
        twice(() -> counter.hits++);
    }

    static class Late {
        static long value;
    }

    static void staticOfANewClass() throws Exception {
        both(() -> Late.value = 1, () -> total = (int) Late.value);
    }

    static void element() throws Exception {
        int[] slots = new int[4];
        both(() -> slots[1] = slots[2] = 1, () -> slots[3] = slots[2]);
    }

    static void copiedElement() throws Exception {
        long[] slots = new long[4];
        both(() -> System.arraycopy(new long[2], 0, slots, 1, 2), () -> total = (int) slots[2]);
    }

    static void list() throws Exception {
        List<String> names = new ArrayList<>();
        twice(() -> names.add("x"));
    }

    static void map() throws Exception {
        Map<String, Integer> counts = new HashMap<>(Map.of("x", 0));
        both(() -> counts.put("x", 1), () -> total = Collections.unmodifiableMap(counts).get("x"));
    }

    static void format() throws Exception {
        SimpleDateFormat day = new SimpleDateFormat("yyyy-MM-dd");
        day.format(new Date(0));
        twice(() -> day.format(new Date()));
    }

    static void differentLocks() throws Exception {
        Lock lock = new ReentrantLock();
        both(() -> {
            synchronized (lock) {
                total = 1;
            }
        }, () -> {
            lock.lock();
            total = 2;
            lock.unlock();
        });
    }

    static void afterTheRelease() throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        both(() -> {
            go.countDown();
            total = 1;
        }, () -> {
            go.await();
            total = 2;
        });
    }

    static VarHandle handle(String name) throws Exception {
        return MethodHandles.lookup().findVarHandle(Racy.class, name, int.class);
    }

    static void opaqueFlag() throws Exception {
        VarHandle flag = handle("flag");
        Racy box = new Racy();
        both(() -> {
            box.hits = 1;
            flag.setOpaque(box, 1);
        }, () -> total = (int) flag.getOpaque(box) + box.hits);
    }

    static void plainHandle() throws Exception {
        VarHandle hits = handle("hits");
        Racy box = new Racy();
        both(() -> hits.set(box, 1), () -> total = box.hits);
    }

    record Frozen(int[] values, List<String> names) {}

    static Frozen frozen;

    // Only the publication races: what the final fields lead to does not.
    static void finalFields() throws Exception {
        both(() -> frozen = new Frozen(new int[] {1, 2}, new ArrayList<>(List.of("x"))), () -> {
            Frozen seen = frozen;
            total = seen == null ? 0 : seen.values()[1] + seen.names().get(0).length();
        });
    }

    void add(int rounds) {
        for (int i = 0; i < rounds; i++) {
            hits += i;
        }
    }

    static void inHotCode() throws Exception {
        twice(() -> new Racy().add(20_000_000));
        Racy shared = new Racy();
        twice(() -> shared.add(1_000_000));
    }

    static void acrossCollections() throws Exception {
        Racy counter = new Racy();
        both(() -> counter.hits = 1, () -> {
            System.gc();
            total = counter.hits;
        });
    }

    static void inAPool() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Future<?> task = pool.submit(() -> total = 1);
        Thread.sleep(20);
        total = 2;
        task.get();
        pool.shutdown();
    }

    static void nest(Object outer, Lock inner, boolean monitorFirst) {
        if (monitorFirst) {
            synchronized (outer) {
                inner.lock();
                inner.unlock();
            }
            return;
        }
        inner.lock();
        synchronized (outer) {
            inner.unlock();
        }
    }

    static void lockOrder() throws Exception {
        Object monitor = new Object();
        Lock lock = new ReentrantLock();
        Thread first = start("a", () -> nest(monitor, lock, true));
        start("b", () -> {
            Thread.sleep(200);
            nest(monitor, lock, false);
        }).join();
        first.join();
    }
}

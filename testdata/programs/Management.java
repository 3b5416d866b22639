import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.MonitorInfo;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

/** The management beans that frameworks ask for. */
public class Management {
    static final class Gate {}

    static void show(String what, Object value) {
        System.out.print(what);
        System.out.print(": ");
        System.out.println(value);
    }

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        show("started in the past", runtime.getStartTime() <= System.currentTimeMillis() && runtime.getUptime() >= 0);
        show("specification", runtime.getSpecVersion());
        show("many classes", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 300);
        var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show("system", system.getName());
        show("memory", system.getTotalMemorySize() >= system.getFreeMemorySize() && system.getTotalMemorySize() > 0);
        show("descriptors", ((com.sun.management.UnixOperatingSystemMXBean) system).getOpenFileDescriptorCount() >= 3);
        memory();
        threads();
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            count += collector.getCollectionCount();
        }
        return count;
    }

    static void memory() {
        long before = collections();
        byte[] kept = new byte[8 << 20];
        System.gc();
        show("collected", collections() > before);
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        show("heap holds the array", heap.getUsed() >= kept.length && heap.getMax() == Runtime.getRuntime().maxMemory());
        long peak = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP && pool.getMemoryManagerNames().length > 0) {
                peak += pool.getPeakUsage().getUsed();
            }
        }
        show("pools hold the array", peak >= kept.length);
    }

    static void threads() throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long[] ids = threads.getAllThreadIds();
        show("distinct IDs", Arrays.stream(ids).distinct().count() == ids.length);
        show("no deadlock", threads.findDeadlockedThreads());
        Gate gate = new Gate();
        ReentrantLock lock = new ReentrantLock();
        Thread parked = new Thread("parked") {
            public void run() {
                synchronized (gate) {
                    try {
                        lock.lockInterruptibly(); // so that the deadlock is not a certain hang
                    } catch (InterruptedException e) {
                        throw new IllegalStateException(e);
                    }
                }
            }
        };
        Thread blocked = new Thread("blocked") {
            public void run() {
                lock.lock();
                parked.start();
                while (!lock.hasQueuedThreads()) {
                    Thread.yield();
                }
                synchronized (gate) {
                    lock.unlock();
                }
            }
        };
        parked.setDaemon(true);
        blocked.setDaemon(true);
        int daemons = threads.getDaemonThreadCount();
        blocked.start();
        while (blocked.getState() != Thread.State.BLOCKED || parked.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        show("new daemons", threads.getDaemonThreadCount() - daemons);
        show("peak", threads.getPeakThreadCount() >= threads.getThreadCount());
        show("deadlocked", threads.findDeadlockedThreads().length);
        show("by monitors alone", threads.findMonitorDeadlockedThreads());
        show("unknown thread", threads.getThreadInfo(Long.MAX_VALUE));
        show("depth", threads.getThreadInfo(parked.getId(), 2).getStackTrace().length);
        for (ThreadInfo info : threads.getThreadInfo(new long[] {parked.getId(), blocked.getId()}, true, true)) {
            show(info.getThreadName(), info.getThreadState());
            show("  waits for", info.getLockInfo().getClassName());
            show("  of", info.getLockOwnerName());
            show("  has had to wait", info.getBlockedCount() + info.getWaitedCount() > 0);
            for (MonitorInfo monitor : info.getLockedMonitors()) {
                show("  holds monitor", monitor.getClassName());
                show("  in", monitor.getLockedStackFrame().getMethodName());
            }
            for (LockInfo held : info.getLockedSynchronizers()) {
                show("  holds lock", held.getClassName());
            }
        }
    }
}

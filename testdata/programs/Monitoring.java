import com.sun.management.*;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.ThreadInfo;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** What monitoring tools measure through the management beans, and what they are told. */
public class Monitoring {
    static final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object kept;

    static void show(String what, Object value) {
        System.out.print(what);
        System.out.print(": ");
        System.out.println(value);
    }

    public static void main(String[] args) throws Exception {
        usage();
        show("compiler", ManagementFactory.getCompilationMXBean() == null || ManagementFactory.getCompilationMXBean().getTotalCompilationTime() >= 0);
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : new String[] {"ObjectAlignmentInBytes", "ExitOnOutOfMemoryError", "MaxDirectMemorySize"}) {
            show(name, diagnostics.getVMOption(name));
        }
        var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show("memory", system.getTotalMemorySize());
        show("load", system.getCpuLoad() <= 1 && system.getProcessCpuLoad() <= 1);
        collections();
    }

    static void usage() throws Exception {
        threads.setThreadCpuTimeEnabled(true);
        threads.setThreadContentionMonitoringEnabled(true);
        var done = new CountDownLatch(1);
        var idle = new Thread() {
            public void run() {
                try { done.await(); } catch (InterruptedException e) { throw new IllegalStateException(e); }
            }
        };
        idle.start();
        while (idle.getState() != Thread.State.WAITING) Thread.sleep(1);
        Thread.sleep(20);
        long[] ids = {idle.getId(), Thread.currentThread().getId(), Long.MAX_VALUE};
        long[] times = threads.getThreadCpuTime(ids), bytes = threads.getThreadAllocatedBytes(ids);
        for (int i = 0; i < 40; i++) kept = new byte[1 << 20];
        while (threads.getCurrentThreadCpuTime() < times[1] + 30_000_000) kept = null;
        show("the idle thread's time", (threads.getThreadCpuTime(ids[0]) - times[0]) / 10_000_000);
        show("its bytes", threads.getThreadAllocatedBytes(ids[0]) - bytes[0]);
        show("the busy thread's mebibytes", threads.getCurrentThreadAllocatedBytes() - bytes[1] >> 20);
        show("user time is part of it", threads.getCurrentThreadUserTime() <= threads.getCurrentThreadCpuTime() + 20_000_000);
        show("no such thread", times[2] + bytes[2]);
        ThreadInfo info = threads.getThreadInfo(ids[0]);
        show("it has waited", info.getWaitedTime() >= 20 && info.getBlockedTime() >= 0);
        done.countDown();
        idle.join();
        show("ended", threads.getThreadCpuTime(ids[0]));
    }

    static void collections() throws Exception {
        var requested = new LinkedBlockingQueue<GarbageCollectionNotificationInfo>();
        var overfull = new CountDownLatch(1);
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener((notification, handback) -> {
                var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
                if (info.getGcCause().equals("System.gc()")) requested.add(info);
            }, null, null);
        }
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((n, handback) -> overfull.countDown(), null, null);
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.isCollectionUsageThresholdSupported()) pool.setCollectionUsageThreshold(1 << 20);
        }
        kept = new byte[8 << 20];
        System.gc();
        GarbageCollectionNotificationInfo info = requested.take();
        show("action", info.getGcAction());
        long after = 0;
        for (var usage : info.getGcInfo().getMemoryUsageAfterGc().values()) after += usage.getUsed();
        show("the array is left", after > 8 << 20 && info.getGcInfo().getDuration() >= 0);
        for (var collector : ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class)) {
            if (collector.getName().equals(info.getGcName())) show("the latest", collector.getLastGcInfo().getId() >= info.getGcInfo().getId());
        }
        overfull.await();
    }
}

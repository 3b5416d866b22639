import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;

/** The thread dump that the JDK itself writes, of a thread that holds one monitor and wants another. */
public class ThreadDumps {
    static class Held {}
    static class Wanted {}

    public static void main(String[] args) throws Exception {
        Object held = new Held(), wanted = new Wanted();
        Path folder = Files.createTempDirectory("dump"), file = folder.resolve("threads");
        synchronized (wanted) {
            Thread stuck = Thread.ofPlatform().name("stuck").start(() -> { synchronized (held) { synchronized (wanted) {} } });
            while (stuck.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        }
        Files.readAllLines(file).stream().dropWhile(line -> !line.contains("\"stuck\"")).takeWhile(line -> !line.isBlank())
            .forEach(line -> System.out.println(line.replaceAll("#\\d+|@\\w+|\\d{4}-\\S+", "")));
        Files.delete(file);
        Files.delete(folder);
    }
}

import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.*;

/** jcmd's commands, through their bean. */
public class DiagnosticCommands {
    static final class Gate {}

    static String run(String operation, String... args) throws JMException {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
            operation, new Object[] {args}, new String[] {String[].class.getName()});
    }

    public static void main(String[] args) throws Exception {
        var gate = new Gate();
        var lock = new ReentrantLock();
        var blocked = new Thread("the blocked one") {
            public void run() {
                lock.lock();
                synchronized (this) {
                    synchronized (gate) { lock.unlock(); }
                }
            }
        };
        synchronized (gate) {
            blocked.start();
            while (blocked.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            String dump = run("threadPrint", "-l");
            String[] lines = dump.substring(dump.indexOf("\"the blocked one\"")).split("\n");
            for (int i = 1; i < 8; i++) System.out.println(lines[i].replaceAll("0x[0-9a-f]{16}", "ADDRESS"));
        }
        for (String line : run("gcClassHistogram").split("\n")) {
            if (line.endsWith("$Gate")) System.out.println(line.trim().split(" +")[1]);
        }
        System.setProperty("shelf", "sea");
        System.out.println(run("vmSystemProperties").contains("\nshelf=sea\n"));
        System.out.println(run("vmCommandLine").contains("\njava_command: DiagnosticCommands\n"));
        try { run("threadPrint", "-x"); } catch (RuntimeMBeanException e) { System.out.println(e.getCause()); }
        System.out.println(gate.getClass());
    }
}

import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.TimeUnit;

/** Child processes: pipes, redirection, environment, exit codes and handles. */
public class ChildProcesses {
    static ProcessBuilder shell(String script) { return new ProcessBuilder("sh", "-c", script); }

    static void finish(Process process) throws Exception {
        System.out.println(new String(process.getInputStream().readAllBytes()).trim() + " | "
            + new String(process.getErrorStream().readAllBytes()).trim() + " | " + process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        finish(shell("echo out; echo err >&2; exit 3").start());
        finish(shell("echo out; echo err >&2").redirectErrorStream(true).start());
        ProcessBuilder configured = shell("echo $GREETING; pwd").directory(new File("/usr"));
        configured.environment().put("GREETING", "hello there");
        finish(configured.start());
        finish(new ProcessBuilder("printf", "[%s]", "", "a b").start());
        System.out.println(shell("echo inherited").inheritIO().start().waitFor());
        finish(ProcessBuilder.startPipeline(List.of(new ProcessBuilder("seq", "50000"), new ProcessBuilder("wc", "-l"))).get(1));
        try { new ProcessBuilder("no-such-program").start(); } catch (IOException e) { System.out.println(e.getMessage()); }

        Path script = Files.writeString(Files.createTempFile("script", ""), "echo no interpreter line\n");
        script.toFile().setExecutable(true);
        finish(new ProcessBuilder(script.toString()).start());
        shell("echo to a file").redirectOutput(script.toFile()).start().waitFor();
        finish(new ProcessBuilder("cat").redirectInput(script.toFile()).start());
        Files.delete(script);

        Process cat = new ProcessBuilder("cat").start();
        new Thread(() -> {
            try (var in = cat.getOutputStream()) { in.write(new byte[500_000]); } catch (IOException e) { System.out.println(e); }
        }).start();
        System.out.println(cat.getInputStream().readAllBytes().length + " " + cat.waitFor());
        handles();
    }

    static void handles() throws Exception {
        Process sleeper = new ProcessBuilder("sleep", "20").start();
        ProcessHandle self = ProcessHandle.current();
        System.out.println(sleeper.waitFor(20, TimeUnit.MILLISECONDS) + " " + sleeper.toHandle().isAlive());
        System.out.println(sleeper.toHandle().parent().get().equals(self) + " " + self.children().toList().contains(sleeper.toHandle()));
        ProcessHandle.Info info = sleeper.info();
        System.out.println(List.of(info.arguments().get()) + " " + info.user().equals(self.info().user()) + " " + info.startInstant().isPresent());
        sleeper.destroy();
        System.out.println(sleeper.waitFor() + " " + sleeper.toHandle().isAlive());
        System.out.println(new ProcessBuilder("sleep", "20").start().destroyForcibly().onExit().get().exitValue());
    }
}

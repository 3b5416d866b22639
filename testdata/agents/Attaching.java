import com.sun.tools.attach.*;
import java.nio.file.Path;

/** Loads an agent into its own VM, by itself or through a child process. */
public class Attaching {
    static void load(String pid, String jar) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(pid);
        System.out.println(vm.getSystemProperties().getProperty("mark"));
        vm.loadAgent(jar, "hello");
        try {
            vm.loadAgent(jar, "fail");
        } catch (AgentInitializationException e) {
            System.out.println(e.getMessage());
        }
        try {
            vm.loadAgent(jar + ".missing");
        } catch (AgentLoadException e) {
            System.out.println(e.getClass());
        }
        vm.detach();
    }

    public static void main(String[] args) throws Exception {
        String pid = "" + ProcessHandle.current().pid();
        switch (args[0]) {
            case "self" -> load(pid, args[1]);
            case "child" -> {
                String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
                var child = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Attaching", pid, args[1]).start();
                String said = new String(child.getInputStream().readAllBytes());
                System.out.println(said + child.waitFor());
            }
            default -> {
                load(args[0], args[1]);
                return;
            }
        }
        System.out.println(Agent.instrumentation.isModifiableClass(Attaching.class));
    }
}

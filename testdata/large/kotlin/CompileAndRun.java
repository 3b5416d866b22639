import java.net.*;
import java.nio.file.*;
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;

/** Compiles a Kotlin program, lists the classes with a hash of each, and runs it. */
public class CompileAndRun {
    public static void main(String[] args) throws Exception {
        System.out.println(new K2JVMCompiler().exec(System.out, "-kotlin-home", args[0], "-no-reflect", "-d", "out", "Ledger.kt"));
        try (var files = Files.list(Path.of("out"))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                System.out.println(file + " " + java.util.Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        try (var loader = new URLClassLoader(new URL[] {Path.of("out").toUri().toURL()})) {
            loader.loadClass("LedgerKt").getMethod("main").invoke(null);
        }
    }
}

import java.io.*;
import java.net.*;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.util.*;
import javax.management.remote.*;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** What a program inherits from the shell that starts it. The argument picks a case. */
public class Inherited {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "settings" -> System.out.println(Locale.getDefault() + " " + Locale.getDefault(Locale.Category.FORMAT) + " "
                + Charset.defaultCharset() + " " + System.getProperty("sun.jnu.encoding") + " " + TimeZone.getDefault().getID());
            case "names" -> names();
            case "signal" -> signal(args[1]);
            case "words" -> System.out.println(Arrays.toString((args[1] + System.getProperty("word")).chars().toArray()));
            case "jmx" -> jmx();
            case "readers" -> readers();
            case "numbers" -> numbers();
            case "close-output" -> {
                System.out.println("ready");
                System.out.close();
                System.err.println(Files.readString(Path.of("fifo")));
            }
            case "close-input" -> {
                System.in.close();
                System.out.println(Files.readString(Path.of("fifo")));
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void names() throws IOException {
        new File("caf\u00e9").createNewFile();
        new File("half\ud800, whole\ud83d\ude00").createNewFile();
        for (File file : new TreeSet<>(List.of(new File(".").listFiles()))) {
            System.out.println(Arrays.toString(file.getName().chars().toArray()) + " " + file.exists());
            if (file.exists()) System.out.println(Files.size(file.toPath()));
        }
    }

    static void signal(String name) throws Exception {
        try {
            System.out.println(Signal.handle(new Signal(name), s -> System.out.println("caught")) == SignalHandler.SIG_IGN);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
            return;
        }
        new ProcessBuilder("sh", "-c", "kill -" + name + " $PPID $$; echo the child survived").inheritIO().start().waitFor();
        Thread.sleep(100);
        System.out.println("survived");
    }

    /** Connects to this process's own JMX server, whose address a second JVM would learn by attaching. */
    static void jmx() throws Exception {
        var agent = (Properties) Class.forName("jdk.internal.vm.VMSupport").getMethod("getAgentProperties").invoke(null);
        var address = new JMXServiceURL(agent.getProperty("com.sun.management.jmxremote.localConnectorAddress"));
        try (var connector = JMXConnectorFactory.connect(address)) {
            System.out.println(connector.getMBeanServerConnection().getDefaultDomain());
        }
    }

    static void readers() throws Exception {
        var server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        var clients = new ArrayList<Socket>();
        var readers = new ArrayList<Thread>();
        for (int i = 0; i < 100; i++) {
            clients.add(new Socket(server.getInetAddress(), server.getLocalPort()));
            InputStream in = server.accept().getInputStream();
            readers.add(new Thread(() -> {
                try { in.read(); } catch (IOException e) { System.out.println(e); }
            }));
            readers.get(i).start();
        }
        Thread.sleep(100);
        for (Socket client : clients) client.close();
        for (Thread reader : readers) reader.join();
        System.out.println(readers.size() + " readers");
    }

    static void numbers() throws Exception {
        var number = FileDescriptor.class.getDeclaredField("fd");
        number.setAccessible(true);
        var streams = new ArrayList<FileOutputStream>();
        for (int i = 0; i < 80; i++) {
            streams.add(new FileOutputStream("file" + i));
            if (i % 7 == 6) streams.remove(i / 2).close();
        }
        for (var stream : streams) {
            System.out.println(Files.readSymbolicLink(Path.of("/proc/self/fd/" + number.get(stream.getFD()))).getFileName());
        }
    }
}

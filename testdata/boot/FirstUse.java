import java.io.*;
import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

/**
 * Makes the facility that the argument names the first thing that a program uses. So there is no lambda
 * here and no + on strings, since linking one initialises much of the JDK.
 */
public class FirstUse implements Serializable, InvocationHandler {
    public int size = 7;
    public static String label = "label";

    record Point(int x, String name) implements Serializable {}

    public Object invoke(Object proxy, Method method, Object[] args) { return method.getName(); }

    public static void main(String[] args) throws Throwable {
        System.out.println(use(args[0]));
    }

    static Object use(String facility) throws Throwable {
        return switch (facility) {
            case "field" -> FirstUse.class.getField("size").get(new FirstUse());
            case "static-field" -> FirstUse.class.getField("label").get(null);
            case "method" -> String.class.getMethod("length").invoke("four");
            case "constructor" -> FirstUse.class.getConstructor().newInstance().size;
            case "annotation" -> Runnable.class.getAnnotation(FunctionalInterface.class);
            case "proxy" -> Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, new FirstUse()).toString();
            case "method-handle" -> MethodHandles.lookup().findGetter(FirstUse.class, "size", int.class).invoke(new FirstUse());
            case "var-handle" -> MethodHandles.lookup().findVarHandle(FirstUse.class, "size", int.class).get(new FirstUse());
            case "serialization" -> ((FirstUse) copy(new FirstUse())).size;
            case "record" -> copy(new Point(1, "one"));
            case "stack-walker" -> StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
            case "logging" -> java.util.logging.Logger.getLogger("first").getParent().getLevel();
            case "locale" -> String.format(Locale.GERMANY, "%,.1f", 1234.5);
            case "security" -> java.security.MessageDigest.getInstance("SHA-256").digest()[0];
            case "random" -> reseeded();
            case "management" -> ManagementFactory.getThreadMXBean().getCurrentThreadUserTime() >= 0;
            case "nio" -> Files.readAttributes(Path.of("/"), "posix:isDirectory");
            case "network" -> java.net.InetAddress.getLoopbackAddress().isLoopbackAddress();
            case "time" -> java.time.Instant.EPOCH.atZone(java.time.ZoneId.of("Asia/Tokyo"));
            default -> throw new IllegalArgumentException(facility);
        };
    }

    static Object copy(Object original) throws Exception {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) { out.writeObject(original); }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static int reseeded() {
        var random = new java.security.SecureRandom();
        random.setSeed(20L);
        return random.nextInt(1);
    }
}

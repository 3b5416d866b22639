import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;

/** Runs T.run(int) often enough for both compilers, and prints its last result or the root of what went wrong. */
public class Drive {
    public static void main(String[] args) throws Exception {
        try {
            Class<?> c = switch (args[0]) {
                case "hidden" -> MethodHandles.lookup().defineHiddenClass(Drive.class.getResourceAsStream("Hidden").readAllBytes(), true).lookupClass();
                case "upwards" -> upwards();
                default -> Class.forName("T");
            };
            Method run = c.getMethod("run", int.class);
            if (args[0].equals("beside")) {
                beside(run);
                return;
            }
            Object result = null;
            for (int i = 0; i < 100; i++) result = run.invoke(null, i);
            System.out.println(result);
        } catch (Throwable e) {
            while (e.getCause() != null) e = e.getCause();
            System.out.println(e);
        }
    }

    /** Loads C0, C1 and so on first, so that loading needs no stack. */
    static Class<?> upwards() throws Exception {
        for (int i = 0; Drive.class.getResource("C" + i + ".class") != null; i++) Class.forName("C" + i, false, Drive.class.getClassLoader());
        return Class.forName("T");
    }

    /** Lets a method that never ends have a few turns. */
    static void beside(Method run) throws Exception {
        Thread other = new Thread(() -> {
            try { run.invoke(null, 0); } catch (ReflectiveOperationException e) { System.out.println(e); }
        });
        other.setDaemon(true);
        other.start();
        for (int i = 0; i < 5; i++) Thread.yield();
        System.out.println("others get their turn");
    }
}

import java.io.*;
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.*;

/** Class loaders of the program's own, hidden classes, and the errors of defining and linking. */
public class Loaders {
    public static class Counter implements IntSupplier {
        static int count;
        public int getAsInt() { return ++count; }
    }
    public static class Needy implements IntSupplier { public int getAsInt() { return new Counter().getAsInt(); } }
    public static class Intruder implements IntSupplier { public int getAsInt() { return packagePrivate(); } }
    public static class Visible { public int open() { return closed(); } int closed() { return 1; } }
    public static class Stranger extends Visible { int closed() { return 2; } }

    static int packagePrivate() { return 1; }

    static byte[] bytes(String name) {
        try (InputStream in = Loaders.class.getResourceAsStream(name.concat(".class"))) { return in.readAllBytes(); }
        catch (IOException e) { throw new UncheckedIOException(e); }
    }

    static class Isolating extends ClassLoader {
        final String refused;
        Isolating(String refused) { super("isolating", Loaders.class.getClassLoader()); this.refused = refused; }
        Class<?> define(String name, byte[] b) { return defineClass(name, b, 0, b.length); }
        Object make(String name) throws Exception { return define(name, bytes(name)).getConstructor().newInstance(); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals(refused)) throw new ClassNotFoundException(name);
            return super.loadClass(name, resolve);
        }
    }

    static void define(String name, byte[] b) {
        try { System.out.println(new Isolating(null).define(name, b)); } catch (LinkageError | SecurityException e) { System.out.println(e.getClass()); }
    }

    public static void main(String[] args) throws Exception {
        String counter = "Loaders$Counter";
        Isolating loader = new Isolating(null);
        IntSupplier own = new Counter(), other = (IntSupplier) loader.make(counter);
        System.out.println(List.of(own.getAsInt(), own.getAsInt(), other.getAsInt(), other instanceof Counter));
        System.out.println(other.getClass().arrayType().getClassLoader().getName());
        System.out.println(Class.forName(counter, false, loader) == other.getClass());
        System.out.println(((IntSupplier) loader.make("Loaders$Needy")).getAsInt());
        try { loader.make(counter); } catch (LinkageError e) { System.out.println(e.getClass()); }

        IntSupplier needy = (IntSupplier) new Isolating(counter).make("Loaders$Needy");
        for (int attempt = 0; attempt < 2; attempt++) {
            try { needy.getAsInt(); } catch (NoClassDefFoundError e) { System.out.println(e); }
        }
        // The same package name under another loader is another package.
        try { ((IntSupplier) loader.make("Loaders$Intruder")).getAsInt(); } catch (IllegalAccessError e) { System.out.println(e.getClass()); }
        System.out.println(((Visible) loader.make("Loaders$Stranger")).open());

        byte[] good = bytes(counter), future = good.clone();
        future[7] = 120;
        define(null, good); define("Misnamed", good); define("java.lang.Counter", good);
        define(counter, Arrays.copyOf(good, good.length / 2)); define(counter, new byte[16]); define(counter, future);

        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(good, true).lookupClass();
        System.out.println(List.of(hidden.isHidden(), hidden.getName().startsWith("Loaders$Counter/"),
            ((IntSupplier) hidden.getConstructor().newInstance()).getAsInt()));
        System.out.println(Arrays.asList(String.class.getClassLoader(), java.sql.Date.class.getClassLoader().getName(),
            Loaders.class.getClassLoader().getName()));
    }
}

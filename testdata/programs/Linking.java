import java.lang.invoke.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

/** Loader constraints, failures that stay, circular classes, old stack maps, and loading from several threads. */
public class Linking {
    public static class Token { public int value = 1; }
    public static class Host {
        public static Token field = new Token();
        public static Token[] make() { return new Token[] {field}; }
        public int take(Token t) { return 0; }
    }
    public interface Taker { int take(Token t); }

    public static class ByMethod implements Callable<Object> { public Object call() { return Host.make()[0].value; } }
    public static class ByField implements Callable<Object> { public Object call() { return Host.field.value; } }
    public static class ByHandle implements Callable<Object> {
        public Object call() throws Exception { return MethodHandles.lookup().findStaticGetter(Host.class, "field", Token.class); }
    }
    public static class ByOverride extends Host implements Callable<Object> {
        @Override public int take(Token t) { return t.value; }
        public Object call() { return take(new Token()); }
    }
    public static class ByInterface implements Taker, Callable<Object> {
        public int take(Token t) { return t.value; }
        public Object call() { return take(new Token()); }
    }
    public static class MakesToken implements Callable<Object> { public Object call() { return new Token().value; } }

    public static class RingA extends RingB {}
    public static class RingB extends RingC {}
    public static class RingC {}

    public static class Framed implements Callable<Object> {
        public Object call() {
            Number n = 1;
            if (hashCode() != 0) n = 2;
            return n;
        }
    }

    /** Defines its own copies of some classes. Like many real loaders, it neither locks nor looks for an earlier copy. */
    static class Own extends ClassLoader {
        static { registerAsParallelCapable(); } // which only lets a subclass do the same
        final Map<String, byte[]> own = new HashMap<>();
        final AtomicInteger asked = new AtomicInteger();
        volatile String refused;

        Own(Class<?>... classes) { for (Class<?> c : classes) own.put(c.getName(), Loaders.bytes(c.getName())); }

        @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (name.equals(refused)) throw new ClassNotFoundException(name);
            byte[] b = own.get(name);
            if (b == null) return super.loadClass(name);
            asked.incrementAndGet();
            meet(name);
            return defineClass(name, b, 0, b.length);
        }

        void meet(String name) { try { Thread.sleep(5); } catch (InterruptedException e) { throw new AssertionError(e); } }

        Callable<?> make(Class<?> c) throws Exception { return (Callable<?>) Class.forName(c.getName(), true, this).getConstructor().newInstance(); }
    }

    static class Serial extends Own { Serial() { super(Token.class); } }

    /** Gets through only if two threads are loading at once. */
    static class Parallel extends Own {
        static { registerAsParallelCapable(); }
        final Phaser both = new Phaser(2);
        Parallel() { super(Token.class, RingC.class); }
        @Override void meet(String name) { both.arriveAndAwaitAdvance(); }
    }

    static void attempt(String what, Callable<?> action) {
        try { System.out.println(what + ": " + action.call()); }
        catch (Exception | LinkageError e) { System.out.println(what + ": " + e.getClass() + (e.getCause() == null ? "" : " from " + e.getCause().getClass())); }
    }

    static byte[] replace(byte[] b, String from, String to) {
        return new String(b, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> user : List.of(ByMethod.class, ByField.class, ByHandle.class, ByOverride.class, ByInterface.class)) {
            if (user != ByHandle.class) attempt(user + ", one Token", () -> new Own(user).make(user).call());
            attempt(user + ", second Token last", () -> new Own(user, Token.class).make(user).call());
            Own early = new Own(user, Token.class);
            Class.forName(Token.class.getName(), true, early);
            attempt(user + ", second Token first", () -> early.make(user).call());
        }

        Own flaky = new Own(MakesToken.class);
        Callable<?> user = flaky.make(MakesToken.class);
        flaky.refused = Token.class.getName();
        attempt("refused", user);
        flaky.refused = null;
        attempt("by name, afterwards", () -> Class.forName(Token.class.getName(), true, flaky));
        attempt("still refused", user);

        Own ring = new Own(RingA.class, RingB.class);
        ring.own.compute(RingB.class.getName(), (name, b) -> replace(b, "RingC", "RingA"));
        attempt("ring", () -> ring.loadClass(RingA.class.getName()));

        byte[] reserved = replace(Loaders.bytes(RingC.class.getName()), "Linking$RingC", "java/lang/Odd");
        attempt("reserved name", () -> new Loaders.Isolating(null).define(null, reserved));

        // Only the stack map names Number, so this makes it wrong and leaves the code right.
        for (int version : new int[] {50, 51}) {
            Own old = new Own(Framed.class);
            old.own.compute(Framed.class.getName(), (name, b) -> replace(b, "java/lang/Number", "java/lang/String"))[7] = (byte) version;
            attempt("wrong stack map in version " + version, () -> old.make(Framed.class).call());
        }

        ExecutorService pool = Executors.newFixedThreadPool(4);
        Own serial = new Serial(), parallel = new Parallel();
        Callable<Class<?>> load = () -> Class.forName(Token.class.getName(), false, serial);
        Set<Class<?>> copies = new HashSet<>();
        for (Future<Class<?>> f : pool.invokeAll(Collections.nCopies(4, load))) copies.add(f.get());
        System.out.println(copies.size() + " copy, asked " + serial.asked);
        Future<?> other = pool.submit(() -> Class.forName(Token.class.getName(), false, parallel));
        System.out.println(Class.forName(RingC.class.getName(), false, parallel) + " beside " + other.get());
        pool.shutdown();
    }
}

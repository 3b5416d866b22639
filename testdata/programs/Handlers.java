/** Throwing, catching and finally. The exceptions are made once, so that every round can throw. */
public class Handlers extends Rounds {
    public static void main(String[] args) { new Handlers().run(300); }

    static final Throwable[] THROWN = {
        null, new IllegalStateException("state"), new NumberFormatException("number"), new Exception("checked"), new Error("error")
    };
    long trail;

    void mark(int step) { trail = trail * 10 + step; }
    static void raise(Throwable t) throws Throwable { if (t != null) throw t; }
    static void throwIt(RuntimeException e) { throw e; }

    int choose(Throwable t) {
        try {
            try { raise(t); return 0; }
            catch (IllegalArgumentException e) { return 1; }
            catch (RuntimeException | Error e) { throw e; }
            catch (Exception e) { return 2; }
        } catch (Error e) { return 3; } catch (Throwable e) { return e == t ? 4 : -1; }
    }

    void unwind(int depth, Throwable t) throws Throwable {
        try { if (depth == 0) raise(t); else unwind(depth - 1, t); mark(9); } finally { mark(depth + 1); }
    }

    @SuppressWarnings("finally")
    static double overridden(Throwable t) { try { raise(t); return 1; } finally { return 2; } }

    static long savedResult(long value) { try { return value; } finally { value = -1; } }

    int loop(Throwable t) {
        int n = 0;
        for (int i = 0; i < 4; i++) {
            try { if (i == 1) continue; if (i == 3) break; raise(t); n += 1; } catch (Throwable e) { n += 10; } finally { n += 100; }
        }
        return n;
    }

    /** The handler must see the locals as they were at the throw, not at the start or end of the block. */
    static double progress(Throwable first, Throwable second) {
        int i = 1; long l = 10; double d = 0.5;
        try { i = 2; raise(first); l = 20; d = 0.25; raise(second); i = 3; } catch (Throwable e) { i += 1000; }
        return i + l + d;
    }

    class Resource implements AutoCloseable {
        final int id;
        Resource(int id) { this.id = id; }
        public void close() { mark(id); throw new IllegalStateException("close"); }
    }

    void round() {
        for (Throwable t : THROWN) {
            topic(t == null ? "nothing" : t.getMessage());
            see(choose(t)); see(overridden(t)); see(savedResult(1L << 40)); see(loop(t));
            see(progress(t, null)); see(progress(null, t));
            trail = 0;
            try { unwind(3, t); } catch (Throwable e) { see(e == t); }
            see(trail);
            try { throwIt((RuntimeException) THROWN[1]); } catch (IllegalStateException e) { see(e); }
        }
    }

    void rareRound() {
        topic("throw null");
        try { throwIt(null); } catch (NullPointerException e) { see(e); }
        topic("resources");
        trail = 0;
        try (Resource a = new Resource(1); Resource b = new Resource(2)) {
            throw new ArithmeticException("body");
        } catch (RuntimeException e) {
            see(e); see(e.getSuppressed().length); see(trail);
        }
    }
}

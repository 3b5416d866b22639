// options: -Xmx32m -XX:MaxDirectMemorySize=4m

import java.io.*;
import java.lang.invoke.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;

/** Every way to make an object registers its finalizer once, and direct buffers are limited and given back. */
public class Reclaiming {
    static final BlockingQueue<String> FINALIZED = new LinkedBlockingQueue<>();

    public static class Mortal implements Cloneable, Serializable {
        String how;
        public Mortal(String how) {
            this.how = how;
            if (how.startsWith("failed")) throw new IllegalStateException();
        }
        Mortal copy() throws CloneNotSupportedException { return (Mortal) clone(); }
        @Override @SuppressWarnings({"deprecation", "removal"}) protected void finalize() { FINALIZED.add(how); }
    }

    static class Heavy {
        static volatile Object last;
        final byte[] load = new byte[20_000];
        @Override @SuppressWarnings({"deprecation", "removal"}) protected void finalize() { last = load; }
    }

    static void litter() throws Throwable {
        Mortal first = new Mortal("new");
        first.copy().how = "clone";
        Mortal.class.getConstructor(String.class).newInstance("reflection");
        MethodHandles.lookup().findConstructor(Mortal.class, MethodType.methodType(void.class, String.class)).invoke("handle");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(first); }
        ((Mortal) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).how = "serialization";
        try { new Mortal("failed new"); } catch (IllegalStateException expected) {}
        try { Mortal.class.getConstructor(String.class).newInstance("failed reflection"); } catch (ReflectiveOperationException expected) {}
    }

    public static void main(String[] args) throws Throwable {
        litter();
        System.gc();
        List<String> seen = new ArrayList<>();
        while (seen.size() < 7) seen.add(String.valueOf(FINALIZED.poll(10, TimeUnit.SECONDS)));
        Collections.sort(seen);
        System.out.println(seen);

        for (int i = 0; i < 20; i++) ByteBuffer.allocateDirect(1 << 20);
        List<ByteBuffer> kept = new ArrayList<>();
        try {
            for (; ; ) kept.add(ByteBuffer.allocateDirect(1 << 20));
        } catch (OutOfMemoryError e) {
            System.out.println(kept.size() + " direct buffers fit");
        }
        System.out.println(FINALIZED);

        for (int i = 0; i < 10_000; i++) new Heavy(); // six heaps' worth
    }
}

import java.lang.ref.*;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;

/** Weak, soft and phantom references, cleaners and finalizers. */
public class References {
    static final CountDownLatch CLEANED = new CountDownLatch(1), FINALIZED = new CountDownLatch(1);
    static volatile Phoenix revived;

    static class Phoenix {
        final int[] payload = {42};

        @Override @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { revived = this; FINALIZED.countDown(); }
    }

    public static void main(String[] args) throws InterruptedException {
        ReferenceQueue<Object> weakQueue = new ReferenceQueue<>(), phantomQueue = new ReferenceQueue<>();
        Object strong = new Object();
        WeakReference<Object> kept = new WeakReference<>(strong, weakQueue), lost = new WeakReference<>(new Object(), weakQueue);
        SoftReference<Object> soft = new SoftReference<>(new Object());
        WeakReference<Object> behindSoft = new WeakReference<>(soft.get());
        PhantomReference<Object> phantom = new PhantomReference<>(new Object(), phantomQueue);
        WeakReference<Phoenix> beforeFinalizer = new WeakReference<>(new Phoenix());
        WeakHashMap<Object, String> map = new WeakHashMap<>();
        map.put(strong, "kept");
        map.put(new Object(), "lost");
        Cleaner.create().register(new Object(), new Runnable() {
            public void run() { CLEANED.countDown(); }
        });

        System.gc();

        show("strongly held stays", kept.get() == strong && kept.refersTo(strong));
        show("weak is cleared", lost.get() == null);
        show("weak is queued", weakQueue.remove() == lost && weakQueue.poll() == null);
        show("soft stays", soft.get() != null && behindSoft.get() == soft.get());
        show("phantom is queued", phantomQueue.remove() == phantom && phantom.refersTo(null));
        CLEANED.await();
        FINALIZED.await();
        show("revived whole", revived.payload[0] == 42);
        show("weak is cleared before the finalizer", beforeFinalizer.get() == null);
        while (map.size() > 1) Thread.sleep(1);
        System.out.println(map.get(strong));
        show("queued by hand, once", kept.enqueue() && !kept.enqueue() && kept.get() == null && weakQueue.poll() == kept);
    }

    static void show(String claim, boolean holds) { System.out.println(claim.concat(holds ? ": yes" : ": no")); }
}

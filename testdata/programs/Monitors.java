/** Monitors in one thread: nesting, release by exception, and identity hashes of locked objects. */
public class Monitors extends Rounds {
    public static void main(String[] args) { new Monitors().run(1300); }

    final Object lock = new Object();

    synchronized long method(int divisor) { see(Thread.holdsLock(this)); return (1L << 40) / divisor; }
    static synchronized boolean onClass() { return Thread.holdsLock(Monitors.class); }

    int block(Object outer, Object inner, int divisor) {
        synchronized (outer) {
            synchronized (inner) { divisor = 10 / divisor; }
            see(Thread.holdsLock(outer)); see(Thread.holdsLock(inner));
            return divisor;
        }
    }

    int recursive(int depth) { synchronized (lock) { return depth == 0 ? 0 : 1 + recursive(depth - 1); } }

    void nothingHeld() { see(Thread.holdsLock(this)); see(Thread.holdsLock(lock)); see(Thread.holdsLock(Monitors.class)); }

    void round() {
        topic("held");
        see(method(2)); see(onClass()); see(block(this, lock, 2)); see(block(lock, lock, 5)); see(recursive(3));
        nothingHeld();
        topic("hash");
        Object fresh = new Object();
        int hash;
        synchronized (fresh) { hash = fresh.hashCode(); fresh.notifyAll(); }
        see(hash == System.identityHashCode(fresh));
    }

    void rareRound() {
        topic("released by exceptions");
        try { method(0); } catch (ArithmeticException e) { nothingHeld(); }
        try { block(this, lock, 0); } catch (ArithmeticException e) { nothingHeld(); }
        try { block(lock, null, 1); } catch (NullPointerException e) { nothingHeld(); }
        see(recursive(300)); nothingHeld();
        topic("not the owner");
        try { lock.notify(); } catch (IllegalMonitorStateException e) { see(e); }
        try { lock.wait(); } catch (IllegalMonitorStateException | InterruptedException e) { see(e); }
    }
}

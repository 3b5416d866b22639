/** wait and notify, and mutual exclusion among threads that are preempted inside a monitor. */
public class WaitNotify {
    static final Object LOCK = new Object();
    static int turn, tickets, served;
    static long counter;

    abstract static class Worker extends Thread {
        abstract void work() throws InterruptedException;
        public void run() { try { work(); } catch (InterruptedException e) { throw new AssertionError(e); } }
    }

    static class Player extends Worker {
        final int seat;
        Player(int seat) { this.seat = seat; }
        void work() throws InterruptedException {
            for (int n = 0; n < 500; n++) {
                synchronized (LOCK) {
                    synchronized (LOCK) { while (turn % 3 != seat) LOCK.wait(); } // wait gives up both holds
                    counter = counter * 31 + seat;
                    turn++;
                    LOCK.notifyAll();
                }
            }
        }
    }

    static class Adder extends Worker {
        static synchronized void add(int n) { long before = counter; if (n % 100 == 0) Thread.yield(); counter = before + 1; }
        void work() { for (int n = 0; n < 3000; n++) add(n); }
    }

    static class Customer extends Worker {
        void work() throws InterruptedException {
            synchronized (LOCK) { while (tickets == 0) LOCK.wait(); tickets--; served++; }
        }
    }

    static void startAll(Thread... threads) { for (Thread t : threads) t.start(); }
    static void joinAll(Thread... threads) throws InterruptedException { for (Thread t : threads) t.join(); }

    public static void main(String[] args) throws InterruptedException {
        Thread[] players = {new Player(2), new Player(1), new Player(0)};
        startAll(players); joinAll(players);
        System.out.println(counter);

        counter = 0;
        Thread[] adders = {new Adder(), new Adder(), new Adder()};
        startAll(adders); joinAll(adders);
        System.out.println(counter);

        Thread[] customers = {new Customer(), new Customer()};
        startAll(customers);
        for (Thread t : customers) while (t.getState() != Thread.State.WAITING) Thread.yield();
        for (Thread t : customers) synchronized (LOCK) { tickets++; LOCK.notify(); }
        joinAll(customers);
        System.out.println(served);

        synchronized (LOCK) {
            LOCK.wait(5);
            System.out.println(Thread.holdsLock(LOCK));
            try { LOCK.wait(-1); } catch (IllegalArgumentException e) { System.out.println(e); }
        }
    }
}

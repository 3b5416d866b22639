import java.util.concurrent.locks.*;

// A hundred threads write in two stages, each under its lock. The reader must come between the stages of all.
public class TwoStages {
    static final Lock firstLock = new ReentrantLock(), secondLock = new ReentrantLock();
    static int first, second;

    static void write() {
        firstLock.lock();
        first = 1;
        firstLock.unlock();
        secondLock.lock();
        second = first + 1;
        secondLock.unlock();
    }

    static void read() {
        firstLock.lock();
        int seenFirst = first;
        firstLock.unlock();
        secondLock.lock();
        int seenSecond = second;
        secondLock.unlock();
        if (seenFirst != 0 && seenSecond != seenFirst + 1) {
            throw new IllegalStateException("between the stages");
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) {
            new Thread(TwoStages::write).start();
        }
        new Thread(TwoStages::read, "reader").start();
    }
}

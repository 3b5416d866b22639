/** An operating system's scheduler: tasks of four kinds pass messages along linked queues. */
public class Scheduler {
    static final class Message {
        Message next;
        int destination, hops;
        final int[] payload = new int[4];
    }

    abstract static class Task {
        private Message first, last;
        private boolean blocked;
        int handled;

        boolean isBlocked() { return blocked; }
        boolean hasMail() { return first != null; }
        boolean isReady() { return !isBlocked() && hasMail(); }
        void setBlocked(boolean value) { blocked = value; }

        void post(Message m) {
            m.next = null;
            if (hasMail()) last.next = m; else first = m;
            last = m;
        }

        Message take() {
            Message m = first;
            first = m.next;
            handled++;
            return m;
        }

        abstract void handle(Scheduler s, Message m);
    }

    static final class Worker extends Task {
        private int letter;

        void handle(Scheduler s, Message m) {
            for (int i = 0; i < m.payload.length; i++) {
                letter = letter == 25 ? 0 : letter + 1;
                m.payload[i] = 'A' + letter;
            }
            s.send(m, 1);
        }
    }

    static final class Router extends Task {
        void handle(Scheduler s, Message m) { s.send(m, 2 + (m.payload[m.hops & 3] & 1)); }
    }

    static final class Device extends Task {
        void handle(Scheduler s, Message m) {
            s.checksum += m.payload[0];
            setBlocked((handled & 7) == 0);
            s.send(m, 4);
        }
    }

    static final class Timer extends Task {
        void handle(Scheduler s, Message m) {
            s.task(2).setBlocked(false);
            s.task(3).setBlocked(false);
            s.send(m, 0);
        }
    }

    private final Task[] tasks = {new Worker(), new Router(), new Device(), new Device(), new Timer()};
    long checksum;

    Task task(int id) { return tasks[id]; }

    void send(Message m, int destination) {
        m.destination = destination;
        m.hops++;
        task(destination).post(m);
    }

    void sweep() {
        for (Task t : tasks) {
            if (t.isReady()) t.handle(this, t.take());
        }
    }

    public static void main(String[] args) {
        Scheduler s = new Scheduler();
        for (int i = 0; i < 6; i++) s.send(new Message(), 0);
        for (int i = 0; i < 40_000; i++) s.sweep();
        System.out.println(s.checksum);
    }
}

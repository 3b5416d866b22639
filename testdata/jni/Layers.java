/** Layers LIBRARY CASE: C for the debugger to look into. */
public class Layers {
    static native int act(String which, Object argument);

    static final Object monitor = new Object();

    static int back(int x) {
        return x * 2;
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        if (args[1].equals("cycle")) {
            cycle();
        }
        int result = act(args[1], new int[] {7, 8});
        System.out.println("result " + result);
    }

    /** Main holds the monitor and wants the mutex; the other thread holds the mutex and wants the monitor. */
    static void cycle() throws Exception {
        synchronized (monitor) {
            Thread other = new Thread(() -> act("mutex, then monitor", monitor), "other");
            other.start();
            while (other.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            act("mutex", null);
        }
    }
}

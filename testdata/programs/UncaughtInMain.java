/** An exception that ends main gives exit code 1, after other threads and shutdown hooks have run. */
public class UncaughtInMain {
    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread() {
            public void run() { System.out.println("hook"); }
        });
        new Thread() {
            public void run() {
                try { main.join(); } catch (InterruptedException e) { throw new AssertionError(e); }
                System.out.println("worker");
            }
        }.start();
        System.setErr(System.out);
        throw new IllegalStateException("from main");
    }
}

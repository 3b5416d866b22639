/** System.exit in any thread runs the hooks but no finally block, and sets the exit code. */
public class ExitFromThread {
    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread() {
            public void run() { System.out.println("hook"); }
        });
        Thread leaving = new Thread() {
            public void run() { try { System.exit(256 + 42); } finally { System.out.println("finally"); } }
        };
        leaving.start();
        leaving.join();
        System.out.println("joined");
    }
}

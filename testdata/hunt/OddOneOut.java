// A hundred threads set two fields. The one that checks them must come after the first has set one, and
// before any has set the other.
public class OddOneOut {
    static int first, second;

    public static void main(String[] args) throws Exception {
        Thread[] all = new Thread[101];
        for (int i = 0; i < 100; i++) {
            all[i] = new Thread(() -> {
                first = 1;
                second = -1;
            });
        }
        all[100] = new Thread(() -> {
            if (!(first == 0 && second == 0 || first == 1 && second == -1)) {
                throw new IllegalStateException("half set");
            }
        }, "checker");
        for (Thread thread : all) {
            thread.start();
        }
        for (Thread thread : all) {
            thread.join();
        }
    }
}

// The thread is started before the field that it uses is set, and has much to do before it uses it.
public class EarlyStart {
    static int[] limits;

    public static void main(String[] args) throws InterruptedException {
        Thread checker = new Thread(() -> {
            int[] sums = new int[64];
            for (int i = 0; i < 20_000; i++) sums[i % 64] += i;
            System.out.println(sums[0] > limits[0]);
        }, "checker");
        checker.start();
        limits = new int[] {10};
        checker.join();
    }
}

// A sleep of 10 ms stands in for a join.
public class ShortNap {
    static volatile String result;

    public static void main(String[] args) throws InterruptedException {
        new Thread(() -> result = "ready", "loader").start();
        Thread.sleep(10);
        System.out.println(result.length());
    }
}

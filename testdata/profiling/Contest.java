/** Two threads race. With a seed, what it prints depends on every tick. */
public class Contest extends Thread {
    static int count;
    static long order;

    static synchronized void note(long id) { order = order * 3 + id; }

    @Override
    public void run() {
        for (int i = 0; i < 300; i++) {
            count++;
            note(getId());
        }
    }

    public static void main(String[] args) throws Exception {
        Contest a = new Contest(), b = new Contest();
        a.start();
        b.start();
        a.join();
        b.join();
        System.out.println(count);
        System.out.println(order);
        System.out.println(System.nanoTime());
    }
}

/** Prints where its threads were switched, which depends on every tick that they were charged. */
public class Race {
    static int last, steps;
    static final StringBuilder switches = new StringBuilder();

    static int depth(int n) {
        return n == 0 ? 0 : 1 + depth(n - 1);
    }

    static synchronized void step(int id) {
        steps++;
        if (last != id) switches.append(last = id).append('@').append(steps).append(' ');
    }

    static void work(int id) {
        int[] numbers = new int[5];
        Thread.yield(); // for a whole quantum
        for (int i = 0; i < 20_000; i++) {
            int k = i % 4;
            do {
                System.arraycopy(numbers, 0, numbers, 1, depth(k));
            } while (--k > 0);
            try {
                numbers[i % 500 == 0 ? 5 : 0] = Math.floorMod(i, 7);
            } catch (ArrayIndexOutOfBoundsException e) {
                continue;
            }
            step(id);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        work(0); // linking, like booting, takes a number of ticks that depends on the clock
        Thread other = new Thread(() -> work(1));
        other.start();
        work(2);
        other.join();
        System.out.println(switches);
    }
}

/** Frames far below the top keep their objects through collections, and so do those that run again in between. */
public class DeepRoots {
    static Object sink;

    static void churn() {
        for (int i = 0; i < 900; i++) sink = new byte[20_000];
    }

    static long descend(int depth, int[] above, boolean mayRepeat) {
        int[] mine = {depth, above[0]};
        if (depth == 0) {
            churn();
            if (!mayRepeat) throw new IllegalStateException();
            return 0;
        }
        long sum = descend(depth - 1, mine, mayRepeat) + mine[1];
        if (mayRepeat && depth % 700 == 0) {
            mine = new int[] {-depth, mine[1]};
            try {
                descend(1300, mine, false);
            } catch (IllegalStateException e) {
                above = new int[] {above[0] + 1};
            }
            churn();
        }
        return 31 * sum + mine[0] + above[0];
    }

    public static void main(String[] args) {
        System.out.println(descend(2500, new int[1], true));
    }
}

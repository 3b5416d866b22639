/** Loops over arrays: edit distance, heat flow, a knapsack and a histogram. */
public class Grids {
    static int editDistance(char[] a, char[] b) {
        int[][] cost = new int[a.length + 1][b.length + 1];
        for (int i = 0; i <= a.length; i++) cost[i][0] = i;
        for (int j = 0; j <= b.length; j++) cost[0][j] = j;
        for (int i = 1; i <= a.length; i++) {
            for (int j = 1; j <= b.length; j++) {
                int change = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
                cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
        }
        return cost[a.length][b.length];
    }

    static double heat(int size, int steps) {
        double[][] now = new double[size][size], next = new double[size][size];
        for (int step = 0; step < steps; step++) {
            now[size / 2][size / 2] = 1000;
            for (int y = 1; y < size - 1; y++) {
                for (int x = 1; x < size - 1; x++) next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) * 0.25;
            }
            double[][] old = now;
            now = next;
            next = old;
        }
        return now[size / 2 + 2][size / 2];
    }

    static int knapsack(char[] weights, int capacity) {
        int[] best = new int[capacity + 1];
        for (int item = 0; item < 100; item++) {
            int weight = weights[item], value = weight + item % 7;
            for (int room = capacity; room >= weight; room--) best[room] = Math.max(best[room], best[room - weight] + value);
        }
        return best[capacity];
    }

    static int commonest(char[] text) {
        int[] counts = new int[128];
        for (int round = 0; round < 300; round++) {
            for (char c : text) counts[c]++;
        }
        int most = 0;
        for (int count : counts) most = Math.max(most, count);
        return most;
    }

    static char[] text(int seed) {
        char[] text = new char[300];
        for (int i = 0; i < text.length; i++) {
            seed = seed * 1103515245 + 12345;
            text[i] = (char) ('a' + (seed >>> 28));
        }
        return text;
    }

    public static void main(String[] args) {
        System.out.println(editDistance(text(1), text(2)) + " " + (long) heat(64, 60) + " " + knapsack(text(3), 3000) + " " + commonest(text(4)));
    }
}

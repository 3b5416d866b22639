/** Searches for ever longer Collatz sequences, hot enough to be compiled at once. */
public class Collatz {
    public static void main(String[] args) {
        int longest = 0;
        for (long start = 1; ; start++) {
            int length = steps(start);
            if (length > longest) {
                longest = length;
                report(start, length);
            }
        }
    }

    static int steps(long n) {
        int count = 0;
        while (n != 1) {
            n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
            count++;
        }
        return count;
    }

    static void report(long start, int length) {
        System.out.println(start + " takes " + length + " steps");
    }
}

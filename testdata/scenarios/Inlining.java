/** A hot loop whose callees are inlined, and which calls a cold method twice. */
public class Inlining {
    static long reported;

    static void report(int grams) {
        for (int i = 0; i < 3; i++) {
            reported = reported * 31 + grams + i;
        }
    }

    static synchronized long weigh(int grams) {
        long unused = 2L * grams;
        double factor = 1.5;
        if (grams % 399_000 == 1000) {
            report(grams);
        }
        return (long) (grams * factor);
    }

    static long total(int round) {
        return 7 + weigh(round + 1);
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 500_000; round++) {
            sum += total(round);
        }
        System.out.println(sum);
    }
}

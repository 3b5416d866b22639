/** Hot loops whose callees keep changing their ways, so that optimised regions come and go. */
public class Phases {
    static int phase;

    static int weigh(int i) {
        return i % 8 == 1 ? 100 / i : i + phase;
    }

    static long round(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += weigh(i);
        return sum;
    }

    static void next() { phase++; }

    public static void main(String[] args) {
        for (int i = 0; i < 40; i++) {
            System.out.println(round(60_000));
            next();
        }
    }
}

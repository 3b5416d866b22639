/** Arithmetic and comparisons on doubles: NaN, signed zeros, infinities, subnormals and remainders. */
public class DoubleMath extends Rounds {
    public static void main(String[] args) { new DoubleMath().run(100); }

    static double add(double a, double b) { return a + b; }
    static double sub(double a, double b) { return a - b; }
    static double mul(double a, double b) { return a * b; }
    static double div(double a, double b) { return a / b; }
    static double rem(double a, double b) { return a % b; }

    /** Must round twice: a fused multiply-add gives another result. */
    static double mulAdd(double a, double b) { return a * b - 0.7d; }

    static int compare(double a, double b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0)
            | (a != b ? 32 : 0) | (!(a < b) ? 64 : 0) | (!(a <= b) ? 128 : 0) | (!(a > b) ? 256 : 0) | (!(a >= b) ? 512 : 0);
    }

    void round() {
        for (double a : DOUBLES) {
            topic("binary");
            for (double b : DOUBLES) {
                see(add(a, b)); see(sub(a, b)); see(mul(a, b)); see(div(a, b)); see(rem(a, b));
                see(mulAdd(a, b)); see(compare(a, b));
            }
            withConstants(a);
        }
    }

    /** Identities of real numbers that do not hold here. */
    void withConstants(double a) {
        topic("constants");
        see(-a); see(0d - a); see(a + 0d); see(a * 0d); see(a * 1d); see(a * 2d); see(a - a); see(a / a);
        see(a / 2d); see(a / 10d); see(a % 1d); see(a == a); see(a + 1e30d - 1e30d);
    }
}

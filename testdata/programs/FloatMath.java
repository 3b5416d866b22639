/** Arithmetic and comparisons on floats: NaN, signed zeros, infinities, subnormals and remainders. */
public class FloatMath extends Rounds {
    public static void main(String[] args) { new FloatMath().run(100); }

    static float add(float a, float b) { return a + b; }
    static float sub(float a, float b) { return a - b; }
    static float mul(float a, float b) { return a * b; }
    static float div(float a, float b) { return a / b; }
    static float rem(float a, float b) { return a % b; }

    /** Must round twice: a fused multiply-add gives another result. */
    static float mulAdd(float a, float b) { return a * b - 0.7f; }

    static int compare(float a, float b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0)
            | (a != b ? 32 : 0) | (!(a < b) ? 64 : 0) | (!(a <= b) ? 128 : 0) | (!(a > b) ? 256 : 0) | (!(a >= b) ? 512 : 0);
    }

    void round() {
        for (float a : FLOATS) {
            topic("binary");
            for (float b : FLOATS) {
                see(add(a, b)); see(sub(a, b)); see(mul(a, b)); see(div(a, b)); see(rem(a, b));
                see(mulAdd(a, b)); see(compare(a, b));
            }
            withConstants(a);
        }
    }

    /** Identities of real numbers that do not hold here. */
    void withConstants(float a) {
        topic("constants");
        see(-a); see(0f - a); see(a + 0f); see(a * 0f); see(a * 1f); see(a * 2f); see(a - a); see(a / a);
        see(a / 2f); see(a / 10f); see(a % 1f); see(a == a); see(a + 1e30f - 1e30f);
    }
}

/** Arithmetic on longs: overflow, MIN_VALUE / -1, shift counts, and the constants that compilers treat specially. */
public class LongMath extends Rounds {
    public static void main(String[] args) { new LongMath().run(90); }

    static long add(long a, long b) { return a + b; }
    static long sub(long a, long b) { return a - b; }
    static long mul(long a, long b) { return a * b; }
    static long div(long a, long b) { return a / b; }
    static long rem(long a, long b) { return a % b; }
    static long and(long a, long b) { return a & b; }
    static long or(long a, long b) { return a | b; }
    static long xor(long a, long b) { return a ^ b; }
    static long shl(long a, long b) { return a << (int) b; }
    static long shr(long a, long b) { return a >> (int) b; }
    static long ushr(long a, long b) { return a >>> (int) b; }

    void round() {
        for (long a : LONGS) {
            topic("binary");
            for (long b : LONGS) {
                see(add(a, b)); see(sub(a, b)); see(mul(a, b));
                see(and(a, b)); see(or(a, b)); see(xor(a, b));
                see(shl(a, b)); see(shr(a, b)); see(ushr(a, b));
                if (b != 0) { see(div(a, b)); see(rem(a, b)); }
            }
            withConstants(a);
        }
    }

    void withConstants(long a) {
        topic("constants");
        see(-a); see(~a); see(a - a); see(0 - a); see(a + Long.MIN_VALUE); see(a - Long.MIN_VALUE);
        see(a * 0); see(a * -1); see(a * 3); see(a * 8); see(a * Long.MIN_VALUE);
        see(a / 1); see(a / -1); see(a / 2); see(a / -8); see(a / 7); see(a / 10); see(a / Long.MIN_VALUE);
        see(a % 1); see(a % -1); see(a % 2); see(a % -8); see(a % 7); see(a % 10); see(a % Long.MIN_VALUE);
        see(a << 0); see(a << 33); see(a << 64); see(a >> 32); see(a >> -1); see(a >>> 32); see(a >>> -1);
        see(a & 0xffffffffL); see(a & -16L); see(a | 0x80000000L); see(a + 0x100000000L); see(a * 0x100000001L);
        see(a + 1 > a); see(a / 0x100000000L); see(a % 0x100000000L);
    }

    void rareRound() {
        topic("by zero");
        try { see(div(1, 0)); } catch (ArithmeticException e) { see(e); }
        try { see(rem(Long.MIN_VALUE, 0)); } catch (ArithmeticException e) { see(e); }
    }
}

/** Arithmetic on ints: overflow, MIN_VALUE / -1, shift counts, and the constants that compilers treat specially. */
public class IntMath extends Rounds {
    public static void main(String[] args) { new IntMath().run(90); }

    static int add(int a, int b) { return a + b; }
    static int sub(int a, int b) { return a - b; }
    static int mul(int a, int b) { return a * b; }
    static int div(int a, int b) { return a / b; }
    static int rem(int a, int b) { return a % b; }
    static int and(int a, int b) { return a & b; }
    static int or(int a, int b) { return a | b; }
    static int xor(int a, int b) { return a ^ b; }
    static int shl(int a, int b) { return a << b; }
    static int shr(int a, int b) { return a >> b; }
    static int ushr(int a, int b) { return a >>> b; }

    void round() {
        for (int a : INTS) {
            topic("binary");
            for (int b : INTS) {
                see(add(a, b)); see(sub(a, b)); see(mul(a, b));
                see(and(a, b)); see(or(a, b)); see(xor(a, b));
                see(shl(a, b)); see(shr(a, b)); see(ushr(a, b));
                if (b != 0) { see(div(a, b)); see(rem(a, b)); }
            }
            withConstants(a);
        }
    }

    void withConstants(int a) {
        topic("constants");
        see(-a); see(~a); see(a - a); see(0 - a); see(a + Integer.MIN_VALUE); see(a - Integer.MIN_VALUE);
        see(a * 0); see(a * -1); see(a * 3); see(a * 8); see(a * Integer.MIN_VALUE);
        see(a / 1); see(a / -1); see(a / 2); see(a / -8); see(a / 7); see(a / 10); see(a / Integer.MIN_VALUE);
        see(a % 1); see(a % -1); see(a % 2); see(a % -8); see(a % 7); see(a % 10); see(a % Integer.MIN_VALUE);
        see(a << 0); see(a << 33); see(a << 64); see(a >> 32); see(a >> -1); see(a >>> 32); see(a >>> -1);
        see(a & 0xff); see(a & -16); see(a | 128); see(a + 1 > a);
        a++; see(a); a -= 128; see(a); a += 32767; see(a); a -= 32768; see(a);
    }

    void rareRound() {
        topic("by zero");
        try { see(div(1, 0)); } catch (ArithmeticException e) { see(e); }
        try { see(rem(Integer.MIN_VALUE, 0)); } catch (ArithmeticException e) { see(e); }
    }
}

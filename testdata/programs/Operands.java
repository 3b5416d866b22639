/** The dup and pop forms that javac emits, and deep operand stacks that live across calls and exceptions. */
public class Operands extends Rounds {
    public static void main(String[] args) { new Operands().run(1500); }

    int count; long total; double mean; String name;
    final int[] ints = new int[2];
    final long[] longs = new long[2];
    final String[] names = new String[2];

    void duplicates(int i, long l) {
        int a, b; long c, d;
        see(a = b = i); see(c = d = l); see(a + b + c + d);
        see(count = i); see(count++); see(++count); see(name = "field");
        see(total = l); see(total--); see(mean = l); see(mean /= 4);
        see(ints[1] = i); see(ints[1]++); see(ints[1] *= 3); see(names[1] = "element");
        see(longs[1] = l); see(longs[1]++); see(longs[1] <<= 3);
        same(i); same(l); same(0.5);
    }

    /** A value that was loaded from a local keeps its old value when the local changes. */
    void staleLoads(int i, long l, double d) {
        see(i + i++ * ++i - (i = 5) + i);
        see(l - (l = 3) + l++ * l);
        see(d / (d = 4) + d);
        ints[i = 0] = i = 1;
        see(ints[0] + i);
        count = 1;
        see(count + bump() + count);
    }

    int bump() { return count += 10; }
    static int same(int v) { return v; }
    static long same(long v) { return v; }
    static double same(double v) { return v; }
    static int[] box(int v) { return new int[] {v}; }

    static long deepIntegers(int a, long b) {
        return a + 1 - (b * 2 - (a * 3 - (b * 4 - (a * 5 - (b * 6 - (a * 7 - (b * 8 - (a * 9 - (b * 10 - (a * 11
            - (b * 12 - (a * 13 - (b * 14 - (a * 15 - (b * 16 - (a * 17 - (same(b) / a << a) % 1000))))))))))))))));
    }

    static double deepFloats(float a, double b) {
        return a + 1 - (b * 2 - (a * 3 - (b * 4 - (a * 5 - (b * 6 - (a * 7 - (b * 8 - (a * 9 - (b * 10 - (a * 11
            - (b * 12 - (a * 13 - (b * 14 - (a * 15 - (b * 16 - (a * 17 - same(b) % a))))))))))))))));
    }

    record Link(int[] left, long middle, Link right) {
        long sum() { return left[0] + middle * (right == null ? 1 : right.sum()); }
    }

    /** Fresh and uninitialised objects wait on the stack, across branches, while others are allocated. */
    static Link pending(int n) {
        return new Link(box(n), 1L << 33, new Link(box(n + 1), n > 0 ? 3 : 4, new Link(box(n + 2), 5, n > 9 ? pending(0) : null)));
    }

    static long interrupted(int a, long b, int divisor) {
        int[] kept = box(a);
        try {
            return b + (a++ * (b++ - kept[0] / divisor));
        } catch (ArithmeticException e) {
            return a * 1000 + b + kept[0];
        }
    }

    void round() {
        topic("dup");
        duplicates(7, 1L << 40);
        topic("stale loads");
        staleLoads(7, 1L << 40, 10);
        topic("deep");
        see(deepIntegers(3, 1L << 35)); see(deepFloats(1.5f, 1e9)); see(pending(1).sum()); see(interrupted(3, 4, 1));
    }

    void rareRound() {
        topic("exception under operands");
        see(interrupted(3, 4, 0));
    }
}

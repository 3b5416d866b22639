/** Every form of load and store, wide locals, constants, and arguments of mixed sizes. */
public class Locals extends Rounds {
    public static void main(String[] args) { new Locals().run(1500); }

    static int ints(int a, int b, int c, int d) {
        int e = a; a = b; b = c; c = d; d = e;
        return ((a * 10 + b) * 10 + c) * 10 + d;
    }

    static float floats(float a, float b, float c, float d) {
        float e = a; a = b; b = c; c = d; d = e;
        return ((a * 10 + b) * 10 + c) * 10 + d;
    }

    static long evenLongs(long a, long b) { long c = a; a = b; b = c; return a * 10 - b; }

    static long oddLongs(int pad, long a, long b) { long c = a; a = b; b = c; return a * pad - b; }

    static double evenDoubles(double a, double b) { double c = a; a = b; b = c; return a * 10 - b; }

    static double oddDoubles(int pad, double a, double b) { double c = a; a = b; b = c; return a * pad - b; }

    static String references(String a, String b, String c, String d) {
        String e = a; a = b; b = c; c = d; d = e;
        return a == null ? b : c == null ? d : e;
    }

    /** One slot holds a long's half, a reference and a float in turn. */
    static double reused(int n) {
        double sum = 0;
        { long a = n * 0x100000001L; sum += a; }
        { int pad = n; int[] a = {pad}; sum += a[0]; }
        { float a = n / 3f; double b = a; sum += b; }
        return sum;
    }

    static double mixed(byte a, long b, float c, char d, double e, String f, short g, long h, boolean i, double j,
            int k, float l, long m, double n, int o, float p, double q, float r, double s, int t) {
        return a + 2 * b + 3 * c + 4 * d + 5 * e + f.length() + 7 * g + 8 * h + (i ? j : -j)
            + 11 * k + 12 * l + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r + 19 * s + 20 * t;
    }

    void wide(long seed) {
        // These fill the first 256 slots.
        long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15, p16, p17,
            p18, p19, p20, p21, p22, p23, p24, p25, p26, p27, p28, p29, p30, p31, p32, p33, p34, p35,
            p36, p37, p38, p39, p40, p41, p42, p43, p44, p45, p46, p47, p48, p49, p50, p51, p52, p53,
            p54, p55, p56, p57, p58, p59, p60, p61, p62, p63, p64, p65, p66, p67, p68, p69, p70, p71,
            p72, p73, p74, p75, p76, p77, p78, p79, p80, p81, p82, p83, p84, p85, p86, p87, p88, p89,
            p90, p91, p92, p93, p94, p95, p96, p97, p98, p99, p100, p101, p102, p103, p104, p105, p106, p107,
            p108, p109, p110, p111, p112, p113, p114, p115, p116, p117, p118, p119, p120, p121, p122, p123, p124, p125,
            p126;
        p0 = seed; p125 = seed + 1; p126 = seed + 2;
        int i = (int) seed; long l = seed << 33; float f = seed / 4f; double d = seed / 8d; String s = "wide";
        i++; i += 1000; i -= 30000;
        see(p0); see(p125); see(p126); see(i); see(l); see(f); see(d); see(s);
    }

    void constants() {
        int[] ints = {-1, 0, 1, 2, 3, 4, 5, 6, -128, 127, 128, -129, 32767, -32768, 32768, Integer.MIN_VALUE};
        for (int i : ints) see(i);
        see(0L); see(1L); see(-1L); see(0x8000000000000001L);
        see(0f); see(1f); see(2f); see(-0f); see(0d); see(1d); see(-0d); see(Math.PI);
        see((String) null); see(int[][].class.getName());
        String text = "text";
        see(text == Other.text());
    }

    static class Other {
        static String text() { return "text"; }
    }

    void round() {
        topic("slots");
        see(ints(1, 2, 3, 4)); see(floats(1, 2, 3, 4));
        see(evenLongs(1L << 40, 3)); see(oddLongs(7, 1L << 40, 3));
        see(evenDoubles(0.5, 3)); see(oddDoubles(7, 0.5, 3));
        see(references("a", "bb", "ccc", null)); see(references("a", null, "ccc", "dddd"));
        see(reused(5));
        topic("arguments");
        see(mixed((byte) -1, 1L << 35, 3, '\uffff', 5, "six", (short) -7, 8, false, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20));
        topic("wide");
        wide(9);
        topic("constants");
        constants();
    }
}

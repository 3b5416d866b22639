import java.util.Arrays;

/** Library methods that a VM is likely to replace with code of its own. */
public class Intrinsics extends Rounds {
    public static void main(String[] args) { new Intrinsics().run(100); }

    static final String[] TEXTS = {"", "a", "abcdefghijklmnopq", "abcdefghijklmnopr", "caf\u00e9", "\u20ac5 caf\u00e9"};

    void doubles(double a, double b) {
        see(Math.abs(a)); see(Math.sqrt(a)); see(Math.floor(a)); see(Math.ceil(a)); see(Math.rint(a)); see(Math.round(a));
        see(Math.min(a, b)); see(Math.max(a, b)); see(Math.min((float) b, (float) a)); see(Math.abs((float) a));
        see(Double.longBitsToDouble(Double.doubleToRawLongBits(a))); see(Float.intBitsToFloat(Float.floatToRawIntBits((float) a)));
    }

    void bits(int i, long l) {
        see(Math.abs(i)); see(Math.abs(l)); see(Math.min(i, 3)); see(Math.max(l, 3)); see(Math.multiplyHigh(l, -l));
        see(Integer.bitCount(i)); see(Integer.numberOfLeadingZeros(i)); see(Integer.numberOfTrailingZeros(i));
        see(Long.bitCount(l)); see(Long.numberOfLeadingZeros(l)); see(Long.numberOfTrailingZeros(l));
        see(Integer.reverseBytes(i)); see(Long.reverseBytes(l)); see(Integer.rotateLeft(i, i)); see(Long.rotateRight(l, i));
    }

    void strings(String a, String b) {
        see(a.equals(b)); see(a.compareTo(b)); see(a.indexOf('\u00e9')); see(a.indexOf(b)); see(a.hashCode());
    }

    void copy(Object from, int i, Object to, int j, int count) {
        try { System.arraycopy(from, i, to, j, count); see(true); } catch (RuntimeException e) { see(e); }
    }

    void round() {
        topic("floating point");
        for (int i = 0; i < DOUBLES.length; i++) doubles(DOUBLES[i], DOUBLES[i ^ 1]);
        topic("bits");
        for (int i = 0; i < INTS.length; i++) bits(INTS[i], LONGS[i]);
        topic("strings");
        for (int i = 0; i < TEXTS.length; i++) { strings(TEXTS[i], TEXTS[i ^ 1]); strings(TEXTS[i], TEXTS[i]); }
        topic("overlapping copies");
        long[] longs = LONGS.clone();
        for (int n = 0; n < 7; n++) { copy(longs, 0, longs, 2, n); copy(longs, 5, longs, 4, n); }
        see(Arrays.hashCode(longs)); see(Arrays.mismatch(longs, LONGS));
    }

    void rareRound() {
        topic("bad copies");
        copy(null, 0, INTS, 0, 0); copy("text", 0, INTS, 0, 0); copy(INTS, 0, LONGS, 0, 0); copy(INTS, 0, TEXTS, 0, 0);
        copy(INTS, -1, INTS, 0, 1); copy(INTS, 0, INTS, 13, 1); copy(INTS, 0, INTS, 0, -1); copy(INTS, 13, INTS, 13, 0);
        copy(TEXTS, 1, TEXTS, 1, Integer.MAX_VALUE);
        String[] partly = new String[3];
        copy(new Object[] {"copied", this, "not copied"}, 0, partly, 0, 3);
        see(partly[0]); see(partly[2]);
        topic("fused products");
        for (double a : DOUBLES) { see(Math.fma(a, 0.1, -a / 10)); see(Math.fma((float) a, 0.1f, (float) -a / 10)); see(Math.fma(a, a, Double.NEGATIVE_INFINITY)); }
        see(Math.fma(1 + 0x1p-12f, 1 + 0x1p-12f, 0x1p-80f)); see(Math.fma(1 + 0x1p-12f, 1 + 0x1p-12f, -0x1p-80f));
        for (java.lang.reflect.Method m : Math.class.getMethods()) if (m.getName().equals("fma")) see(m.getModifiers());
        topic("strict results");
        for (double a : DOUBLES) {
            see(StrictMath.sin(a)); see(StrictMath.log(a)); see(StrictMath.exp(a)); see(StrictMath.pow(a, 0.3)); see(StrictMath.atan2(a, -1));
        }
        try { Math.addExact(Integer.MAX_VALUE, 1); } catch (ArithmeticException e) { see(e); }
        try { Math.multiplyExact(Long.MIN_VALUE, -1L); } catch (ArithmeticException e) { see(e); }
    }
}

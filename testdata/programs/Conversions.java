/** Conversions between primitive types: saturation, rounding, and sign or zero extension. */
public class Conversions extends Rounds {
    public static void main(String[] args) { new Conversions().run(150); }

    static final double[] NEAR_LIMITS = {
        0.99999, -0.99999, 2147483520d, 2147483647.5, 2147483648d, -2147483648d, -2147483649d, 4294967296d,
        9223372036854774784d, 9223372036854775808d, -9223372036854775808d, -1e19, 16777217, 1e-46, 3.5e38
    };
    // Converting the first to a double and then to a float rounds twice, and gives another result.
    static final long[] HARD_TO_ROUND = {0x4000004000000001L, (1L << 53) + 1, (1L << 53) + 3, -16777217};

    void fromInt(int v) { see((long) v); see((float) v); see((double) v); see((byte) v); see((char) v); see((short) v); }
    void fromLong(long v) { see((int) v); see((float) v); see((double) v); see((long) (int) v >>> 1); see((byte) v); }
    void fromFloat(float v) { see((int) v); see((long) v); see((double) v); see((char) v); see((byte) v); }
    void fromDouble(double v) { see((int) v); see((long) v); see((float) v); see((short) v); }

    void compound(int v) {
        byte b = (byte) v; short s = (short) v; char c = (char) v;
        b >>>= 1; s *= 300; c -= 2; v += 0.75;
        see(b); see(s); see(c); see(v);
    }

    void round() {
        topic("int");
        for (int v : INTS) { fromInt(v); fromInt(v * 0x8081); compound(v); }
        topic("long");
        for (long v : LONGS) fromLong(v);
        for (long v : HARD_TO_ROUND) fromLong(v);
        topic("float");
        for (float v : FLOATS) fromFloat(v);
        for (double v : NEAR_LIMITS) fromFloat((float) v);
        topic("double");
        for (double v : DOUBLES) fromDouble(v);
        for (double v : NEAR_LIMITS) fromDouble(v);
    }
}

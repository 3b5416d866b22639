import java.util.Arrays;

/**
 * Repeats a round of work, so that its methods become hot and are compiled part-way. The first
 * round prints what it sees, a line for each topic; a later round that sees anything else says so
 * and fails. A program picks enough rounds to call each of its methods over a thousand times.
 */
abstract class Rounds {
    static final int[] INTS = {
        0, 1, -1, 2, -7, 31, 32, 33, 255, 65536, 0x12345678, Integer.MAX_VALUE, Integer.MIN_VALUE
    };
    static final long[] LONGS = {
        0, 1, -1, -7, 63, 64, 65, 0x80000000L, 0xffffffffL, 1L << 32, 0x123456789abcdef1L,
        Long.MAX_VALUE, Long.MIN_VALUE
    };
    static final float[] FLOATS = {
        0f, -0f, 1f, -1.5f, 0.1f, 7f, 1e20f, Float.MIN_VALUE, Float.MAX_VALUE, Float.NaN,
        Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY
    };
    static final double[] DOUBLES = {
        0d, -0d, 1d, -1.5, 0.1, 7d, 1e200, Double.MIN_VALUE, Double.MAX_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };

    private final StringBuilder line = new StringBuilder();
    private long[] first = new long[256];
    private String topic;
    private int round, position;

    abstract void round();

    /** Cases that throw or allocate much. They run in one round of 128, before and after compilation. */
    void rareRound() {}

    final void run(int rounds) {
        int common = 0, all = 0;
        for (round = 0; round < rounds; round++) {
            position = 0;
            round();
            if (round == 0) common = position;
            if (position != common) fail(position, common);
            if (round % 128 == 0 || round == rounds - 1) {
                rareRound();
                topic("end");
                if (round == 0) all = position;
                if (position != all) fail(position, all);
            }
        }
        System.out.println("all rounds agree");
    }

    final void topic(String name) {
        topic = name;
        if (round > 0) return;
        if (line.length() > 0) System.out.println(line);
        line.setLength(0);
        line.append(name).append(':');
    }

    final void see(long value) {
        if (round == 0) {
            line.append(' ').append(value);
            remember(value);
        } else if (first[position++] != value) {
            fail(value, first[position - 1]);
        }
    }

    final void see(boolean value) { see(value ? 1 : 0); }

    // Bits tell -0.0 from 0.0. These two methods give all NaNs the same bits, as the JVMS allows any.
    final void see(float value) { see(Float.floatToIntBits(value)); }

    final void see(double value) { see(Double.doubleToLongBits(value)); }

    final void see(String text) {
        long length = text == null ? -1 : text.length();
        if (round == 0) {
            line.append(" [").append(text).append(']');
            remember(length);
        } else {
            see(length);
        }
    }

    /** Leaves out the message of a NullPointerException, which is the topic of NullMessages. */
    final void see(Throwable thrown) {
        see(thrown.getClass().getName());
        if (!(thrown instanceof NullPointerException)) see(thrown.getMessage());
    }

    private void remember(long value) {
        if (position == first.length) first = Arrays.copyOf(first, 2 * position);
        first[position++] = value;
    }

    private void fail(long got, long want) {
        System.out.println(new StringBuilder("round ").append(round).append(", ").append(topic)
            .append(": got ").append(got).append(", but the first round ").append(want));
        System.exit(70);
    }
}

/** Arrays of every element type and shape, and what their instructions throw. */
public class ArrayAccess extends Rounds {
    public static void main(String[] args) { new ArrayAccess().run(1300); }

    static final int KINDS = 9;
    final Object[] samples = new Object[KINDS];

    static Object make(int kind, int n) {
        return switch (kind) {
            case 0 -> new boolean[n]; case 1 -> new byte[n]; case 2 -> new char[n]; case 3 -> new short[n];
            case 4 -> new int[n]; case 5 -> new long[n]; case 6 -> new float[n]; case 7 -> new double[n];
            default -> new String[n];
        };
    }

    void load(int kind, Object a, int i) {
        switch (kind) {
            case 0 -> see(((boolean[]) a)[i]); case 1 -> see(((byte[]) a)[i]); case 2 -> see(((char[]) a)[i]);
            case 3 -> see(((short[]) a)[i]); case 4 -> see(((int[]) a)[i]); case 5 -> see(((long[]) a)[i]);
            case 6 -> see(((float[]) a)[i]); case 7 -> see(((double[]) a)[i]); default -> see(((String[]) a)[i]);
        }
    }

    static void store(int kind, Object a, int i, long v) {
        switch (kind) {
            case 0 -> ((boolean[]) a)[i] = v != 0; case 1 -> ((byte[]) a)[i] = (byte) v; case 2 -> ((char[]) a)[i] = (char) v;
            case 3 -> ((short[]) a)[i] = (short) v; case 4 -> ((int[]) a)[i] = (int) v; case 5 -> ((long[]) a)[i] = v;
            case 6 -> ((float[]) a)[i] = v; case 7 -> ((double[]) a)[i] = v; default -> ((String[]) a)[i] = "stored";
        }
    }

    static void put(Object[] array, int i, Object value) { array[i] = value; }
    static int length(int[] array) { return array.length; }
    static long[][][] cube(int a, int b, int c) { return new long[a][b][c]; }
    static String[][][] ragged(int a, int b) { return new String[a][b][]; }

    void round() {
        topic("a store leaves its neighbours alone");
        for (int kind = 0; kind < KINDS; kind++) {
            if (samples[kind] == null) samples[kind] = make(kind, 3);
            store(kind, samples[kind], 1, 0x8182838485868788L);
            for (int i = 0; i < 3; i++) load(kind, samples[kind], i);
        }
        topic("covariant stores");
        Object[] numbers = new Comparable<?>[2];
        put(numbers, 0, "text"); put(numbers, 1, null);
        see(numbers[0] != null); see(length(INTS));
        topic("shapes");
        long[][][] cube = cube(2, 1, 3);
        cube[1][0][2] = -1;
        see(cube.length); see(cube[1].length); see(cube[1][0].length); see(cube[0][0][2]); see(cube[1][0][2]);
        see(ragged(1, 2)[0][1] == null);
    }

    void rareRound() {
        for (int kind = 0; kind < KINDS; kind++) {
            Object a = make(kind, 3);
            topic(a.getClass().getName());
            load(kind, a, 1);
            try { load(kind, a, 3); } catch (RuntimeException e) { see(e); }
            try { load(kind, a, Integer.MIN_VALUE); } catch (RuntimeException e) { see(e); }
            try { store(kind, a, -1, 1); } catch (RuntimeException e) { see(e); }
            try { store(kind, make(kind, 0), 0, 1); } catch (RuntimeException e) { see(e); }
            try { load(kind, null, -1); } catch (RuntimeException e) { see(e); }
            try { store(kind, null, 0, 1); } catch (RuntimeException e) { see(e); }
            try { make(kind, -5); } catch (RuntimeException e) { see(e); }
        }
        topic("bad stores");
        try { put(new String[1], 0, this); } catch (RuntimeException e) { see(e); }
        try { put(new String[1], 1, this); } catch (RuntimeException e) { see(e); }
        try { put(new Runnable[1], 0, "text"); } catch (RuntimeException e) { see(e); }
        try { put(new int[1][], 0, new long[0]); } catch (RuntimeException e) { see(e); }
        try { put(new String[1][], 0, new Object[0]); } catch (RuntimeException e) { see(e); }
        put(new Object[1][], 0, new int[0][]); put(new Cloneable[1], 0, INTS);
        try { length(null); } catch (RuntimeException e) { see(e); }
        topic("bad shapes");
        see(cube(2, 0, 5)[1].length); see(ragged(1, 1)[0].getClass().getName());
        try { cube(1, -2, 3); } catch (RuntimeException e) { see(e); }
        try { cube(0, 1, -3); } catch (RuntimeException e) { see(e); }
        try { make(5, Integer.MAX_VALUE); } catch (OutOfMemoryError e) { see(e); }
    }
}

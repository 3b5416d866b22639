import java.lang.annotation.*;
import java.util.*;
import java.util.function.*;

// The classes that are mutated. They name nothing that reaches outside the machine.

class Heap {
    /** Moves the young objects, which puts the maps of the callers' frames to use. */
    static native void collect();
}

class Arithmetic {
    static int ints(int a, int b) { return (a + b * 3 - (a >> 2)) / (b | 1) % 1000 ^ (a << b) & (b >>> 3) + (byte) a + (char) b + (short) -a; }
    static long longs(long a, int b) { long c = a * b - (a >>> b); return c > a ? c / b : c % 7 + (a << 3 | ~a & 77); }
    static double reals(float a, double b, long c) { float d = a * c - 2; return d < b ? d / b + (int) a : a >= 1 ? b % 3 + (long) b : -(float) b; }
    static boolean narrow(byte a, short b, char c, boolean d) { return d ? a < b : c == a; }
    static byte toByte(int a) { return (byte) (Math.abs(a) + Math.max(a, 3) + Integer.bitCount(a)); }
    static char calls(int a, long b) { return (char) (narrow(toByte(a), (short) b, 'x', a > 0) ? ints(a, 2) : longs(b, a)); }
}

class Loops {
    static int nested(int n, int m) {
        int sum = 0;
        Heap.collect();
        outer:
        for (int i = 0; i < (n & 7); i++) {
            for (long j = m & 3; j >= 0; j--) {
                if (i == j) continue outer;
                if (sum > 40) break outer;
                sum += i * j;
            }
        }
        return sum;
    }
    static int switches(int n, String s) {
        int r = 1;
        do {
            switch (n & 7) { case 0: r++; case 1: r *= 3; break; case 2: continue; case 4: return r; default: r ^= n; }
            switch (n) { case -1: r = 0; break; case 1000: r = 9; break; case 7: r--; }
        } while ((n >>>= 8) != 0);
        switch (s) { case "a": return r; case "text": return -r; default: return 0; }
    }
    static Object merges(int n, Object o) {
        Object p = n > 0 ? "s" : n < -5 ? new int[1] : null;
        for (int i = 0; i < 3; i++) { Object q = p; if (i == n) Heap.collect(); p = o; o = q; }
        return n == 2 ? p : o;
    }
    static int recursion(int n) { return (n &= 3) == 0 ? 1 : n * recursion(n - 1); }
}

class Elements {
    static long all(int n, long v) {
        byte[] b = new byte[4]; char[] c = new char[4]; short[] s = {1, 2, 3, 4}; boolean[] z = new boolean[3];
        long[] l = new long[n & 7]; float[] f = new float[4]; double[] d = new double[4];
        for (int i = 0; i < b.length; i++) { b[i] += v; c[i] = (char) b[i]; s[i]++; f[i] = c[i]; d[i] -= f[i]; }
        z[1] = n > 0;
        Heap.collect();
        return (l[n & 3] += v) + (z[1] ? s[2] : (long) d[3]);
    }
    static int[] shift(int[] a, int n) {
        int[] b = a.clone();
        for (int i = 1; i < a.length; i++) b[i - 1] = a[i] + a[i - 1]++;
        System.arraycopy(a, n & 1, b, 0, 1);
        return b;
    }
    static Object grid(int n, Object o) {
        Object[][] g = new String[2][n & 3];
        int[][][] h = new int[2][1][];
        h[1][0] = new int[] {n};
        Heap.collect();
        for (Object[] row : g) if (row.length > 0) row[0] = o;
        return o instanceof int[] ? (int[]) o : n > 0 ? g[1] : h;
    }
}

class Catching {
    static int count;
    static int nested(int a, int[] b) {
        int r = 0;
        try {
            try { r = 10 / a; r += b[a]; } catch (ArithmeticException | NullPointerException e) { r--; Heap.collect(); } finally { count++; }
            if (r == 3) throw new IllegalStateException("three");
        } catch (ArrayIndexOutOfBoundsException e) {
            return r + 1;
        } finally {
            count += r;
        }
        return count;
    }
    static long locks(Object o, long v) {
        synchronized (o) {
            synchronized (Catching.class) { if (v < 0) return v; }
            return locked(v) + ((String) o).length();
        }
    }
    static synchronized long locked(long v) { Heap.collect(); return 100 / v; }
}

interface Sized {
    int UNIT = 4;
    int size();
    default long twice(long more) { return more + 2L * size(); }
    static int of(Sized s) { return s == null ? 0 : s.size(); }
}

abstract class Base implements Sized, Cloneable {
    static final long BIG = 1L << 40;
    static final String NAME = "base";
    static double scale = 1.5;
    protected int width;
    volatile long total;
    Object link;
    Base(int width) { this.width = width; }
    public int size() { return width; }
    abstract float area(float by);
    protected synchronized Object relink(Object o) { Object old = link; link = o; Heap.collect(); total++; return old; }
    final Object copy() throws CloneNotSupportedException { return clone(); }
}

class Derived extends Base {
    byte b; char c; short s; boolean z; final double d;
    Derived next;
    Derived() { this(3, null); }
    Derived(int n, Derived next) { super(n > 0 ? n : -n); this.next = next; d = n * scale; }
    public int size() { return super.size() + (next == null ? UNIT : next.size()); }
    float area(float by) { b++; c += b; s -= c; z = !z; return z ? by * s : (float) d; }
    Object chain(int n, Object o) throws Exception {
        Base x = new Derived(n, n > 1 ? new Derived() : this);
        Sized y = (Sized) x.copy();
        total += y.twice(n) + x.area(n) + Sized.of(y);
        x.relink(o instanceof Base ? (Base) o : y);
        return relink(new StringBuilder(NAME).append(total).toString());
    }
}

@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE, ElementType.RECORD_COMPONENT})
@interface Note { int number() default 1; String[] words() default {"a"}; Class<?> type() default Base.class; Color color() default Color.RED; }

enum Color { RED, GREEN { int shade() { return 2; } }; int shade() { return ordinal(); } static Object next(int n) { return values()[n & 1].shade(); } }

sealed interface Figure permits Point {}

@Note(number = 2) record Point(@Note int x, List<@Note String> names) implements Figure {
    static Object describe(int n) { Point p = new Point(n, null); return p.toString() + p.hashCode() + p.equals(new Point(1, null)); }
}

@Note(words = {"b", "c"}, type = int[].class)
class Modern<T extends Comparable<T>> {
    @Note(color = Color.GREEN) private List<? super T> items;
    private int secret = 5;
    class Inner { Inner() { secret++; } private int peek() { return secret; } }
    @Note int nest(@Note(number = 3) int n) throws IllegalStateException {
        IntSupplier anonymous = new IntSupplier() { public int getAsInt() { return n + secret; } };
        return new Inner().peek() + anonymous.getAsInt();
    }
    String lambdas(int n, long v) {
        LongUnaryOperator add = w -> w + n + secret;
        Supplier<Derived> make = Derived::new;
        ToIntFunction<Sized> size = Sized::size;
        return "sum " + add.applyAsLong(v) + size.applyAsInt(make.get());
    }
}

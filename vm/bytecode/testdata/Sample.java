import java.io.*;
import java.util.*;

/** Uses most instructions, yet nothing that a version 49 class file lacks, and only the JDK's classes. */
public class Sample extends AbstractList<Object> {
    static double total;
    long count;
    int[] numbers = {1, 200, 70000};

    Sample(boolean wide) { this(wide ? 1L : 2L, null); }
    Sample(long count, Object unused) { this.count = count; }

    public int size() { return modCount; }
    public Object get(int i) { return new StringBuilder(i > 0 ? "a\n\"é\"" : "b").append(i); }

    static double arithmetic(int i, long l, float f, double d) {
        i += 1000;
        l = l * i >>> 3 ^ -l;
        f = f / 2 + 1.5f;
        return f < d || l > 5000000000L ? d % f : (byte) i + (char) l + (short) f;
    }

    long shuffles(long[] longs, byte[] bytes, Object[][] table) {
        table[0] = new String[bytes[0]++];
        table = new Object[2][numbers.length];
        total += longs[1]++;
        size();
        System.nanoTime();
        return count++ + numbers[0]-- + numbers.clone()[1] + (modCount = table.length);
    }

    static int switches(int key) {
        switch (key) { case 1: key++; case 2: break; case 4: return 0; default: key--; }
        switch (key) { case -100: return 1; case 100000: return 2; }
        return key;
    }

    static int merges(boolean flag, Object o) {
        AbstractCollection<String> c = flag ? new ArrayList<String>() : new HashSet<String>();
        Number[] n = flag ? new Integer[1] : new Long[1];
        for (String s : c) {
            if (o instanceof String && s != o) return ((String) o).length();
        }
        if (flag) { int i = 1; total = i; } else { String s = ""; o = s; }
        return n[0].intValue() + c.size();
    }

    int locks(Object a, Reader b) throws Exception {
        try {
            synchronized (a) {
                count = 1;
                synchronized (b) {
                    try { b.read(); } catch (IOException | IllegalStateException e) { e.getCause(); }
                }
                a.notify();
            }
        } catch (RuntimeException e) {
            throw new Error(e);
        } finally {
            super.clear();
        }
        return clone().hashCode();
    }
}

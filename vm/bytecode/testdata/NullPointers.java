import java.util.*;

/** Prints the method and the message for a NullPointerException of each shape. */
public class NullPointers {
    static NullPointers shared;
    static int[][] grid = new int[300][];
    NullPointers next;
    long count;
    Object[] items = new Object[2];
    int größe;

    static NullPointers none() { return null; }
    static int one() { return 1; }
    String text(Object o, String[] s, StringBuilder b, long n, List<String> l) { return null; }

    static void loadInt() { int[] a = null; int x = a[0]; }
    static void loadBoolean() { boolean[] a = null; boolean x = a[0]; }
    static void loadObject() { Object[] a = null; Object x = a[0]; }
    static void storeLong() { long[] a = null; a[0] = 1; }
    static void storeChar() { char[] a = null; a[0]++; }
    static void storeDouble() { double[] a = null; a[0] = a == null ? 1 : 2; }
    static void length() { float[] a = null; int x = a.length; }
    static void throwNull() { throw null; }
    static void lock() { synchronized (shared) { one(); } }
    static void readField() { long x = shared.count; }
    static void writeField() { none().count = 1; }
    static void unicode() { shared.größe++; }
    static void manyArguments() { shared.text(null, null, null, 1, null); }
    static void returned() { new NullPointers().text(null, null, null, 1, null).length(); }
    static void builder() { StringBuilder b = null; b.append("x"); }
    static void ofInterface() { List<String> l = null; l.add("x"); }
    static void arrayClone() { String[] a = null; a.clone(); }
    static void cast() { Object o = null; ((String) o).length(); }
    static void unbox() { int x = new HashMap<String, Integer>().get("x"); }
    static void either() { (one() > 0 ? shared : none()).count++; }
    static void constantIndex() { grid[299][0]++; }
    static void localIndex() { int i = 3; grid[i][0]++; }
    static void calledIndex() { grid[one()][0]++; }
    static void computedIndex() { grid[one() + 1][0]++; }
    static void nestedIndex() { int[] at = {2}; grid[at[0]][0]++; }
    static void freshArray() { (new int[1][])[0][0]++; }
    static void freshObject() { new NullPointers().next.count++; }
    static void fieldOfResult() { loop().items[1].hashCode(); }
    static void assigned() { String s; (s = null).length(); }
    static void explicit() { throw new NullPointerException(); }
    static void deepFields() { loop().next.next.next.next.next.next.items[0].hashCode(); }
    static void deepArrays() { Object[][][][][][] a = new Object[1][1][1][1][1][1]; a[0][0][0][0][0][0].hashCode(); }
    static void inHandler() { String s = null; try { throw new Error(); } catch (Error e) { s.length(); } }

    static NullPointers loop() { NullPointers n = new NullPointers(); return n.next = n; }

    void ofThis() { next.count++; }
    void parameter(long a, String s) { s.length(); }
    void overwritten(long a, String s) { s = null; s.length(); }
    void overwrittenLater(long a, String s) { s.length(); s = null; }
    void overwrittenInThen(long a, String s) { if (a > 0) s = null; else one(); s.length(); }
    void overwrittenInElse(long a, String s) { if (a > 0) one(); else s = null; s.length(); }
    void overwrittenInLoop(long a, String s) { while (a == 0) { s.length(); s = null; } }
    void overwrittenBeforeTry(long a, String s) { s = null; try { throw new Error(); } catch (Error e) { s.length(); } }
    static void staticParameter(long a, String s) { s.length(); }

    public static void main(String[] args) throws Exception {
        var out = new java.io.PrintStream(System.out, true, "UTF-8");
        for (var m : NullPointers.class.getDeclaredMethods()) {
            if (m.getReturnType() != void.class || m.getName().equals("main")) continue;
            try {
                m.invoke(new NullPointers(), m.getParameterCount() == 0 ? new Object[0] : new Object[] {0L, null});
            } catch (java.lang.reflect.InvocationTargetException e) {
                out.println(m.getName() + " " + Objects.toString(e.getCause().getMessage(), ""));
            }
        }
    }
}

/** Instance and static fields of every type: defaults, packing, hiding and volatile. */
public class Fields extends Rounds {
    public static void main(String[] args) { new Fields().run(1300); }

    interface Limits { int[] SHARED = {42}; }
    static class Base implements Limits { byte b; int hidden = 1; static int inherited; }
    static class All extends Base implements Cloneable {
        boolean z; long j; char c; String text; short s; double d; float f; int hidden; volatile long v; volatile byte last;

        All copy() {
            try { return (All) clone(); } catch (CloneNotSupportedException e) { throw new AssertionError(e); }
        }
    }

    static boolean z; static byte b; static char c; static short s; static int i; static long j;
    static float f; static double d; static String text; static volatile double v;

    void show(All o) {
        see(o.z); see(o.b); see(o.c); see(o.s); see(o.hidden); see(((Base) o).hidden);
        see(o.j); see(o.f); see(o.d); see(o.text); see(o.v); see(o.last);
    }

    static void fill(All o, long x) {
        o.last = (byte) x; o.v = x; o.text = "set"; o.d = x; o.f = x; o.j = x; o.hidden = (int) x;
        o.s = (short) x; o.c = (char) x; o.b = (byte) x; o.z = x < 0;
    }

    void statics(long x) {
        v = x; text = x < 0 ? "negative" : null; d = x; f = x; j = x; i = (int) x; s = (short) x; c = (char) x; b = (byte) x; z = x < 0;
        see(z); see(b); see(c); see(s); see(i); see(j); see(f); see(d); see(text); see(v);
    }

    /** The two may be one object, so the first load cannot be reused. */
    static long aliased(All p, All q) { long before = p.j; q.j = before + 1; return p.j - before; }

    void round() {
        All o = new All();
        topic("defaults"); show(o);
        fill(o, 0x8182838485868788L);
        All copy = o.copy();
        topic("filled"); show(copy);
        topic("aliases"); see(aliased(o, o)); see(aliased(o, copy));
        topic("statics"); statics(0x8182838485868788L); statics(0);
        All.inherited = 9;
        see(Base.inherited); see(All.SHARED[0]);
    }

    void rareRound() {
        topic("null");
        try { show(null); } catch (NullPointerException e) { see(e); }
        try { fill(null, 1); } catch (NullPointerException e) { see(e); }
    }
}

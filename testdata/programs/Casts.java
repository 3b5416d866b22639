import java.io.Serializable;

/** instanceof and checkcast over deep classes, interfaces and arrays. */
public class Casts extends Rounds {
    public static void main(String[] args) { new Casts().run(130); }

    interface Top {}
    interface Left extends Top {}
    interface Right extends Top {}
    static class C1 {}
    static class C2 extends C1 implements Left {}
    static class C3 extends C2 {}
    static class C4 extends C3 {}
    static class C5 extends C4 {}
    static class C6 extends C5 {}
    static class C7 extends C6 {}
    static class C8 extends C7 {}
    static class C9 extends C8 implements Right {}
    static class C10 extends C9 {}
    static final class Leaf extends C10 {}
    static class Sibling extends C9 {}
    static class NeverMade {}

    final Object[] values = {
        null, new Object(), "text", new C1(), new C2(), new C8(), new C10(), new Leaf(), new Sibling(),
        new int[0], new byte[0], new boolean[0], new int[0][], new Object[0], new C2[0], new Leaf[0][], new Left[0]
    };

    void test(Object o) {
        see(o instanceof Object); see(o instanceof C1); see(o instanceof C8); see(o instanceof C10); see(o instanceof Leaf);
        see(o instanceof Top); see(o instanceof Right); see(o instanceof NeverMade);
        see(o instanceof Cloneable); see(o instanceof Serializable);
        see(o instanceof int[]); see(o instanceof byte[]); see(o instanceof Object[]); see(o instanceof Object[][]);
        see(o instanceof C1[]); see(o instanceof Top[]); see(o instanceof Right[][]); see(o instanceof Cloneable[]);
    }

    static Object cast(int target, Object o) {
        return switch (target) {
            case 0 -> (C10) o; case 1 -> (Right) o; case 2 -> (Top[]) o; case 3 -> (int[]) o; case 4 -> (String) o;
            default -> (NeverMade) o;
        };
    }

    void round() {
        for (Object o : values) { topic("instanceof"); test(o); }
        topic("good casts");
        for (int target = 0; target < 6; target++) see(cast(target, null) == null);
        see(cast(0, values[7]) == values[7]); see(cast(1, values[8]) == values[8]); see(cast(2, values[14]) == values[14]);
        see(cast(3, values[9]) == values[9]); see(cast(4, values[2]) == values[2]);
    }

    void rareRound() {
        for (int target = 0; target < 6; target++) {
            topic("casts");
            for (Object o : values) {
                try { see(cast(target, o) == o); } catch (ClassCastException e) { see(e); }
            }
        }
    }
}

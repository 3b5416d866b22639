/** Virtual, interface, default, private, static and super calls, and a subclass that arrives late. */
public class Calls extends Rounds {
    public static void main(String[] args) {
        new Calls().run(1300);
        lateOverride();
    }

    interface Shape {
        int sides();
        default int id() { return secret() + sides(); }
        private int secret() { return 100; }
        static int unit() { return 1; }
    }
    interface Round extends Shape { default int id() { return 200; } }
    interface Solid extends Shape {}
    interface Named { default int id() { return 300; } }
    interface Source<T> { T get(); }

    abstract static class Base implements Shape {
        final int early = during();
        int during() { return -1; }
        private int own() { return 1; }
        int viaPrivate() { return own(); }
        static int hidden() { return 1; }
    }
    static class Triangle extends Base {
        int late = 7;
        public int sides() { return 3; }
        int during() { return late; }
        int own() { return 2; }
        static int hidden() { return 2; }
    }
    static class Middle extends Triangle {}
    static class Square extends Middle { public int sides() { return super.sides() + 1; } }
    static class Ball extends Base implements Solid, Round { public int sides() { return 0; } }
    static class Both extends Base implements Named, Round {
        public int sides() { return 2; }
        public int id() { return Named.super.id() + Round.super.id(); }
    }
    static class Plain { public int id() { return 600; } public int sides() { return 6; } }
    static class Inherits extends Plain implements Round, Source<String> { public String get() { return "bridged"; } }

    final Base[] bases = {new Triangle(), new Square(), new Ball(), new Both()};
    final Shape[] shapes = {bases[0], bases[1], bases[2], bases[3], new Inherits()};

    static int id(Shape s) { return s.id(); }
    static int sides(Base b) { return b.sides(); }
    static boolean even(int n) { return n == 0 || !even(n - 1); }
    static byte narrow(int n) { return (byte) n; }

    void round() {
        topic("interface");
        for (Shape s : shapes) { see(id(s)); see(s.sides()); see(s.equals(shapes[1])); }
        topic("virtual");
        for (Base b : bases) { see(sides(b)); see(b.id()); see(b.viaPrivate()); see(b.early); }
        topic("others");
        see(Shape.unit()); see(Base.hidden()); see(Square.hidden()); see(even(5)); see(narrow(200));
        see((String) ((Source<?>) shapes[4]).get()); see(INTS.equals(INTS));
    }

    void rareRound() {
        topic("null receivers");
        try { id(null); } catch (NullPointerException e) { see(e); }
        try { sides(null); } catch (NullPointerException e) { see(e); }
    }

    static class Only { int value() { return 1; } }
    static class Latecomer extends Only {
        int value() { return 1000; }
        static Object make() { return new Latecomer(); }
    }

    static Only next(Only current, int n) { return n == 19_990 ? (Only) Latecomer.make() : current; }

    /** A method has one implementation while the loop is compiled, and gains another under the running frame. */
    static void lateOverride() {
        Only only = new Only();
        int sum = 0;
        for (int n = 0; n < 20_000; n++) sum += (only = next(only, n)).value();
        System.out.println(sum);
    }
}

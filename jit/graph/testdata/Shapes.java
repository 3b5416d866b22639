import java.util.ArrayList;
import java.util.List;

/** Each method has one shape of code for the optimiser to find. Main runs them all, to fill their profiles. */
public class Shapes {
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Strip(int length) implements Shape { public int area() { return length; } }
    record Dot() implements Shape { public int area() { return 1; } }
    record Hole() implements Shape { public int area() { return -1; } }
    record Wedge(int side) implements Shape { public int area() { return side / 2; } }

    int scale = 3, count;
    int[] numbers = new int[50];
    static Object kept;

    static int rarely(int n) {
        if (n < 0) return String.valueOf(n).length();
        return n + 1;
    }

    static int twoTargets(Shape s) { return s.area(); }

    static int manyTargets(Shape s) { return s.area(); }

    static boolean isOdd(int n) { return (n & 1) != 0; }

    static int threaded(int n, int[] counts) {
        if (isOdd(n)) counts[0]++;
        return n;
    }

    static int larger(int a, int b) { return 1 + (a > b ? a : b); }

    int scaledSum(int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) sum += numbers[i + 1] * scale;
        return sum;
    }

    int aliased(Shapes other) {
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            sum += scale;
            other.scale = i;
        }
        return sum;
    }

    static int iterated(List<Integer> list) {
        int sum = 0;
        for (int n : list) sum += n;
        return sum;
    }

    static int temporary(int n) { return new Square(n).area() + new Strip(n).area(); }

    static int escaping(int n) {
        Square s = new Square(n);
        kept = s;
        return s.area();
    }

    record Framed(Shape inner) {}

    static int rebuilt(int n) {
        Framed f = new Framed(new Square(n));
        return 1000 / (n + 1) + f.inner().area();
    }

    static int apply(java.util.function.IntUnaryOperator f, int n) { return f.applyAsInt(n); }

    static int captured(int n) { return apply(x -> x + n, 1) + apply(x -> x * n, 2) + apply(x -> x - n, 3); }

    static void copied(int[] from, int[] to) { System.arraycopy(from, 1, to, 0, 5); }

    static void scaled(double[] to, double[] from, double k) {
        for (int i = 0; i < to.length; i++) to[i] = to[i] * k + from[i];
    }

    static void summed(int[] sums, int[] terms) {
        for (int i = 1; i < sums.length; i++) sums[i] = sums[i - 1] + terms[i];
    }

    static int lowestBit(long bits) { return Long.numberOfTrailingZeros(bits); }

    static int offHeap(java.nio.ByteBuffer buffer) { return buffer.get(3); }

    static Object reflected(java.lang.reflect.Field field, Object holder) throws Exception { return field.get(holder); }

    public static void main(String[] args) throws Exception {
        java.nio.ByteBuffer buffer = java.nio.ByteBuffer.allocateDirect(8);
        java.lang.reflect.Field field = Shapes.class.getDeclaredField("numbers");
        Shape[] shapes = {new Square(2), new Strip(3), new Dot(), new Hole(), new Wedge(8)};
        Shapes a = new Shapes(), b = new Shapes();
        List<Integer> list = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8));
        for (int i = 0; i < 1500; i++) {
            rarely(i);
            twoTargets(shapes[i % 2]);
            manyTargets(shapes[i % 5]);
            threaded(i, a.numbers);
            larger(i % 7, 3);
            a.scaledSum(i % 3, 40);
            a.aliased(b);
            iterated(list);
            temporary(i);
            escaping(i);
            rebuilt(i);
            captured(i);
            copied(a.numbers, b.numbers);
            scaled(new double[40], new double[40], i);
            summed(a.numbers, b.numbers);
            lowestBit(i);
            offHeap(buffer);
            reflected(field, a);
        }
    }
}

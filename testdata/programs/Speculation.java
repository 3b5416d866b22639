/** Each method runs one way until it has been optimised (under -Xcomp, all of them), and then in ways that its profile has never seen. */
public class Speculation {
    static final int WARM = 300;

    static class Box { int value; Box next; int get() { return value; } }
    static class Doubled extends Box { int get() { return 2 * value; } }
    static class Negated extends Box { int get() { return -value; } }
    record Point(long x, double y, byte z) {}

    static int sum(int[] a, int from, int to, int offset) {
        int sum = 0;
        for (int i = from; i < to; i++) sum += a[i + offset];
        return sum;
    }

    static int sumDown(int[] a, int from, int to, int offset) {
        int sum = 0;
        for (int i = from; i >= to; i -= 2) sum += a[i - offset];
        return sum;
    }

    /** The counter wraps around unless the loop's last index is far enough from the end of the ints. */
    static int sumInStrides(int[] a, int from, int last, int offset) {
        int sum = 0;
        for (int i = from; i <= last; i += 3) sum += a[i + offset];
        return sum;
    }

    /** The loads are invariant, but safe only after the test. */
    static int chain(Object o, int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) {
            if (o instanceof Box b) sum += b.next.next.value + i;
        }
        return sum;
    }

    static int aliased(Box a, Box b, int[] x, int[] y) {
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            b.value = y[1] = i;
            sum += a.value + x[1];
        }
        return sum;
    }

    static int divided(int n) {
        int natural = n & Integer.MAX_VALUE;
        return natural / 7 + 31 * (natural % 10) + natural / 1073741825 + natural % Integer.MAX_VALUE + (n >>> 1) % 16 + (n >>> 32) / 4 + (char) n / 3;
    }

    static int order(double a, double b) { return a < b ? 1 : a >= b ? 2 : 3; }

    static int choose(int key) {
        switch (key) {
            case 1: return 10;
            case 2: return 20;
            case 7: return 70;
            default: return -1;
        }
    }

    static int dispatch(Box b) { return b.get(); }

    static void store(Object[] array, Object element) { array[0] = element; }

    static String rebuilt(int n) {
        Point p = new Point(n * 3_000_000_000L, n / 4.0, (byte) -n);
        try {
            return 1000 / n < 0 ? p.toString() : "";
        } catch (ArithmeticException e) {
            return "caught with " + p;
        }
    }

    static void show(java.util.concurrent.Callable<Object> attempt) {
        try {
            System.out.println(attempt.call());
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        int[] a = java.util.stream.IntStream.range(0, 200).toArray(), other = new int[2];
        Box box = new Box(), second = new Box();
        box.next = box;
        box.value = 5;
        for (int i = 1; i < WARM; i++) {
            sum(a, 1, 190, 2);
            sumDown(a, 190, 4, 1);
            sumInStrides(a, 0, 190, 1);
            chain(box, 150);
            aliased(box, second, a, other);
            order(i, 1e9);
            divided(i);
            choose(1 + i % 2);
            dispatch(box);
            store(new Object[1], box);
            rebuilt(i);
        }
        final int max = Integer.MAX_VALUE, min = Integer.MIN_VALUE;
        int[][] ranges = {
            {0, 200, 0}, {0, 201, 0}, {-1, 5, 1}, {-2, 5, 1}, {5, 5, 900}, {max - 9, max, min + 20}, {max - 9, max, -max + 9},
            {min, min + 9, min}, {max - 190, max, 190 - max}, {199, 0, 0}, {199, -1, 0}, {min + 9, min, min}, {200, 1, 0},
        };
        for (int[] r : ranges) {
            show(() -> sum(a, r[0], r[1], r[2]));
            show(() -> sumDown(a, r[0], r[1], r[2]));
            show(() -> sumInStrides(a, r[0], r[1], r[2]));
        }
        for (int n : new int[] {max, max - 1, min, -1, -7, 1073741824, 1073741825}) show(() -> divided(n));
        show(() -> sum(null, 3, 3, 0));
        for (Object o : new Object[] {null, new int[] {7, 7}, 3, new Box(), box}) show(() -> chain(o, 9));
        show(() -> aliased(box, box, other, other));
        show(() -> order(Double.NaN, 1) + " " + order(2, 1) + " " + choose(7) + " " + choose(0));
        for (Box b : new Box[] {new Doubled(), new Negated(), null}) show(() -> dispatch(b) + 1);
        for (Object[] array : new Object[][] {new Box[1], new String[1], {}}) {
            show(() -> {
                store(array, box);
                return array.length;
            });
        }
        show(() -> rebuilt(0) + rebuilt(-7));
    }
}

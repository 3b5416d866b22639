/** Writes fields and elements of every width, and takes the rare paths of compiled code. */
public class Writes {
    interface Shape { double area(); }
    static class Late { static int value = 5; }

    static long total;
    int count;
    byte small;
    double ratio;
    Writes next;

    synchronized void bump(int by) { count += by; }

    static int pick(int i) {
        switch (i) {
            case 0: return 11;
            case 1: return 22;
            case 2: return 33;
            case 3: return 44;
            case 4: return 55;
            case 5: return 66;
            default: return -1;
        }
    }

    static void done(Writes w, int[] ints, char[] chars, Shape[] shapes) {}

    public static void main(String[] args) {
        Writes w = new Writes();
        int[] ints = new int[7];
        char[] chars = new char[2];
        Shape[] shapes = new Shape[1];
        for (int i = 0; i < ints.length; i++) {
            ints[i] = pick(i) * 1000 / (i + 1);
            w.bump(i);
            if (total < 100L) total += ints[i] % 7;
        }
        chars[1] = 'x';
        w.small = -3;
        w.ratio = (w.count + 0.5) % 4.0;
        w.next = w;
        shapes[0] = () -> w.ratio * 2;
        Late.value = 9;
        try {
            ints[9] = 1;
        } catch (ArrayIndexOutOfBoundsException e) {
            total += Late.value;
        }
        done(w, ints, chars, shapes);
        System.out.println(total + " " + w.count + " " + shapes[0].area() + " " + ints[6]);
    }
}

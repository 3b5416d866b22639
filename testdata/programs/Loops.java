/** Loops that grow hot in a method that is called once, so its frame is replaced while it runs. */
public class Loops {
    static volatile int sink;

    static void liveValuesOfEveryKind() {
        int i = 1; long l = 1L << 40; float f = 0.5f; double d = 0.25; String s = "kept"; int[] cell = {0};
        for (int n = 0; n < 30_000; n++) {
            i = i * 31 + n; l ^= (long) i << (n & 31); f += 0.25f; d += f;
            if (n % 1000 == 0) cell = new int[] {cell[0] + i};
        }
        System.out.println(i); System.out.println(l); System.out.println((long) f); System.out.println((long) d);
        System.out.println(s); System.out.println(cell[0]);
    }

    static long nested() {
        long sum = 0;
        outer:
        for (int i = 0; ; i++) {
            for (int j = i; j > 0; j--) {
                if (j % 97 == 0) continue outer;
                if (i > 700) break outer;
                sum += i ^ j;
            }
        }
        return sum;
    }

    /** The loop runs with a long and a reference waiting on the operand stack. */
    static long underOperands(long base, int[] out) {
        return base + (out[0] = switch (out.length) {
            case 1 -> { int sum = 0; for (int n = 0; n < 30_000; n++) sum += n % 7; yield sum; }
            default -> 0;
        });
    }

    static int rotating() {
        int a = 1, b = 2, c = 3;
        for (int n = 0; n < 30_001; n++) { int t = a; a = b; b = c; c = t; }
        return a * 100 + b * 10 + c;
    }

    static int counterOverflows() {
        int count = 0;
        for (int n = Integer.MAX_VALUE - 30_000; n > 0; n++) count++;
        return count;
    }

    static int runsOffTheEnd(byte[] data) {
        int n = 0;
        try {
            synchronized (data) { while (true) data[n++] = 1; }
        } catch (ArrayIndexOutOfBoundsException e) {
            return Thread.holdsLock(data) ? -1 : n + data[data.length - 1];
        }
    }

    static class Late { static int value = sink + 5; }

    /** Compiled code meets a class that is not initialised yet. */
    static int lateClass() {
        int sum = 0;
        for (int n = 0; n < 30_000; n++) { sink = n; if (n > 29_990) sum += Late.value; }
        return sum;
    }

    public static void main(String[] args) {
        liveValuesOfEveryKind();
        System.out.println(nested());
        System.out.println(underOperands(1L << 50, new int[1]));
        System.out.println(rotating());
        System.out.println(counterOverflows());
        System.out.println(runsOffTheEnd(new byte[30_000]));
        System.out.println(lateClass());
    }
}

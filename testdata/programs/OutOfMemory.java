// options: -Xmx16m

import java.lang.ref.SoftReference;

/** A program can catch OutOfMemoryError and go on, and soft references are cleared first. */
public class OutOfMemory {
    static Object[] chain;

    static int fill() {
        int links = 0;
        try {
            for (; ; links++) chain = new Object[] {chain, new long[32 << 10]};
        } catch (OutOfMemoryError e) {
            chain = null;
            System.out.println(e);
        }
        return links;
    }

    public static void main(String[] args) {
        try { System.out.println(new byte[64 << 20].length); } catch (OutOfMemoryError e) { System.out.println(e); }
        try { System.out.println(new long[1 << 29].length); } catch (OutOfMemoryError e) { System.out.println(e); }
        try { System.out.println(new int[64][1 << 20].length); } catch (OutOfMemoryError e) { System.out.println(e); }
        SoftReference<byte[]> soft = new SoftReference<>(new byte[1 << 20]);
        for (int i = 0; i < 3; i++) {
            int links = fill();
            System.out.println(links > 16 && links < 64);
        }
        System.out.println(soft.get() == null);
        System.out.println(new byte[4 << 20].length);
        System.out.println(Runtime.getRuntime().maxMemory() <= 16 << 20);
    }
}

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Library loops over arrays, at each length and place around the width of a vector. */
public class Texts {
    static long sum;

    static void see(long value) { sum = sum * 31 + value; }

    static void text(int length, int place, char odd) {
        char[] chars = new char[length];
        Arrays.fill(chars, 'a');
        String plain = new String(chars);
        chars[place] = odd;
        String marked = new String(chars);
        see(marked.hashCode());
        see(plain.equals(marked) ? 1 : 0);
        see(plain.compareTo(marked));
        see(marked.indexOf(odd));
        see(marked.toCharArray()[place]);
        byte[] bytes = marked.getBytes(StandardCharsets.UTF_8);
        see(new String(bytes, StandardCharsets.UTF_8).length() + bytes.length);
        Arrays.fill(bytes, place / 2, place, (byte) odd);
        see(Arrays.hashCode(bytes));
    }

    public static void main(String[] args) {
        for (int length = 1; length < 50; length++) {
            for (int place = 0; place < length; place++) {
                for (char odd : new char[] {'b', '\u00e9', '\u20ac'}) text(length, place, odd);
            }
            System.out.println(sum);
        }
    }
}

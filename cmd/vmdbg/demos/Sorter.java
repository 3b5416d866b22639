import java.util.Arrays;

/** Sorts in C, which asks Java to compare. The second sort has a bug that crashes. */
public class Sorter {
    static native void sort(String[] words, int count);

    static int compare(String a, String b) {
        return a.compareToIgnoreCase(b);
    }

    public static void main(String[] args) {
        System.load(args[0]);
        String[] words = {"pear", "Fig", "apple", "Quince"};
        sort(words, words.length);
        System.out.println(Arrays.toString(words));
        sort(words, 0);
    }
}

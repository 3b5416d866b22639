import java.util.HashMap;
import java.util.Map;

/** Text processing: builds lines, splits them into words, and counts those. */
public class Words {
    static final String[] STEMS = {"Walk", "talk", "JUMP", "open", "Read", "paint", "climb"};
    static final String[] ENDINGS = {"", "s", "ed", "ing", "er"};

    static String line(int number) {
        StringBuilder b = new StringBuilder();
        for (int i = 0; i < 10; i++) b.append(STEMS[(number + i * i) % STEMS.length]).append(ENDINGS[(number / 3 + i) % ENDINGS.length]).append(' ');
        return b.append(number).toString();
    }

    public static void main(String[] args) {
        Map<String, Integer> counts = new HashMap<>();
        long letters = 0;
        for (int number = 0; number < 1200; number++) {
            for (String word : line(number).split(" ")) {
                if (Character.isDigit(word.charAt(0))) letters += Integer.parseInt(word);
                else counts.merge(word.endsWith("ing") ? word.toLowerCase() + "!" : word.toLowerCase(), 1, Integer::sum);
            }
        }
        System.out.println(letters + counts.hashCode());
    }
}

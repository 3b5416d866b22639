import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A recursive-descent parser of JSON, which builds maps, lists and strings. */
public class Parser {
    static final String TEXT = document();

    static String document() {
        StringBuilder b = new StringBuilder("[");
        for (int i = 0; i < 1500; i++) {
            b.append("{\"id\": ").append(i * 7919).append(", \"name\": \"customer number ").append(i);
            b.append("\", \"active\": ").append(i % 3 == 0).append(", \"orders\": [").append(i % 11).append(", 20, {\"total\": null}]},\n");
        }
        return b.append("0]").toString();
    }

    private int position = -1;
    private char current;

    private void advance() { current = ++position < TEXT.length() ? TEXT.charAt(position) : 0; }
    private boolean isDigit() { return current >= '0' && current <= '9'; }
    private boolean isSpace() { return current == ' ' || current == '\n' || current == '\t'; }

    private boolean accept(char c) {
        while (isSpace()) advance();
        if (current != c) return false;
        advance();
        return true;
    }

    private void expect(char c) {
        if (!accept(c)) throw new IllegalStateException("expected " + c + " at " + position);
    }

    private Object word(String word, Object value) {
        for (int i = 0; i < word.length(); i++) expect(word.charAt(i));
        return value;
    }

    private String string() {
        expect('"');
        int start = position;
        while (current != '"') advance();
        String s = TEXT.substring(start, position);
        advance();
        return s;
    }

    private Object value() {
        if (accept('[')) {
            List<Object> list = new ArrayList<>();
            do list.add(value()); while (accept(','));
            expect(']');
            return list;
        }
        if (accept('{')) {
            Map<String, Object> map = new LinkedHashMap<>();
            do {
                String key = string();
                expect(':');
                map.put(key, value());
            } while (accept(','));
            expect('}');
            return map;
        }
        switch (current) {
            case '"': return string();
            case 't': return word("true", true);
            case 'f': return word("false", false);
            case 'n': return word("null", null);
            default:
                int number = 0;
                for (; isDigit(); advance()) number = 10 * number + current - '0';
                return number;
        }
    }

    public static void main(String[] args) {
        Parser parser = new Parser();
        parser.advance();
        System.out.println(parser.value().hashCode());
    }
}

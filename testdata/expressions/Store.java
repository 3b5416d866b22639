import static java.util.stream.Collectors.*;
import static java.lang.Math.PI;
import static java.lang.Math.max;

import java.math.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;
import java.util.regex.Pattern;
import java.util.stream.*;

public class Store {
    enum Kind { BOOK, FOOD, TOY }
    record Line(String sku, int qty, double price, Kind kind) { double total() { return qty * price; } }
    sealed interface Shape permits Circle, Box { }
    record Circle(double r) implements Shape { }
    record Box(Object content, int size) implements Shape { }
    private interface Rule { boolean holds(Line line, int limit); }
    private static class Secret {
        private int code = 42;
        private String reveal(int n) { return "s" + (code + n); }
    }
    class Till { final int number; Till(int number) { this.number = number + floor; } }

    private int floor = 2;
    private static final int LIMIT = 3;
    private boolean heavy(Line line) { return line.qty() > floor; }
    private static int twice(int n) { return 2 * n; }
    static String pick(Runnable r) { return "runnable"; }
    static String pick(Callable<?> c) { return "callable"; }
    static String arity(Supplier<?> s) { return "0"; }
    static String arity(Function<String, ?> f) { return "1"; }
    static String arity(BiFunction<String, String, ?> f) { return "2"; }
    static long count(List<Line> lines, Rule rule) { return lines.stream().filter(l -> rule.holds(l, 1)).count(); }
    static <T> T get(Supplier<T> s) { return s.get(); }

    static String describe(Object o) {
        String text = Arrays.deepToString(new Object[] {o});
        return (o == null ? "" : o.getClass().getSimpleName()) + text.replace("\n", "\\n");
    }
    static void show(Object o) { System.out.println(describe(o)); }
    static void stop() { }

    void run(int n, long big, String name, boolean go) throws Exception {
        List<Line> lines = List.of(new Line("tea", 2, 3.5, Kind.FOOD), new Line("atlas", 1, 20, Kind.BOOK),
            new Line("yoyo", 5, 1.25, Kind.TOY), new Line("jam", 3, 2, Kind.FOOD));
        List<String> words = new ArrayList<>(List.of("pear", "fig", "apple", "fig"));
        List<String> holes = Arrays.asList("a", null);
        Map<String, Integer> stock = new TreeMap<>(Map.of("tea", 7, "jam", 0, "yoyo", 200));
        int[] cells = {3, 1, 2};
        int[][] grid = {{1, 2}, {3}};
        Object thing = lines.get(0), none = null;
        Shape shape = new Box(new Circle(1.5), 4);
        Optional<String> nick = Optional.of("ada");
        Secret secret = new Secret();
        Kind kind = Kind.FOOD;
        char letter = 'q';
        class Ticket { int seat() { return n + 1; } }
        new Ticket();
        stop();
        if (go) { EXPRESSIONS }
    }

    public static void main(String[] args) throws Exception {
        new Store().run(5, 1L << 33, "Ada", args.length > 0);
    }
}

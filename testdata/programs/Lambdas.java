import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Lambdas, method references and streams. */
public class Lambdas {
    interface Marker {}
    interface Mixer { double mix(int a, long b, float c); }

    final int offset = 100;

    IntUnaryOperator shifted(long wide, double scale) { return n -> (int) (n * scale + wide) + offset; }
    Supplier<String> inherited() { return super::toString; }
    @Override public int hashCode() { return 0xabc; }
    static double sum(double a, double b, double c) { return a + b + c; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        IntUnaryOperator shifted = new Lambdas().shifted(5, 1.5);
        Mixer widening = Lambdas::sum;
        Function<Integer, Long> boxing = Long::valueOf;
        long total = 0;
        for (int n = 0; n < 2000; n++) total += shifted.applyAsInt(n) + (long) widening.mix(n, n, n) + boxing.apply(n);
        System.out.println(total);

        Function<String, Integer> unbound = String::length;
        Function<String, StringBuilder> constructor = StringBuilder::new;
        IntFunction<int[]> array = int[]::new;
        System.out.println(constructor.apply("abc").reverse().append(unbound.andThen(array::apply).apply("four").length));
        System.out.println(new Lambdas().inherited().get());
        Runnable marked = (Runnable & Marker) () -> {};
        System.out.println(marked instanceof Marker && marked.getClass().isHidden() && marked.getClass().isSynthetic());
        try { ((Function) unbound).apply(1); } catch (ClassCastException e) { System.out.println(e.getMessage()); }

        Map<Integer, List<String>> byLength = Stream.of("pear", "fig", "plum", "apple").sorted(Comparator.reverseOrder())
            .collect(Collectors.groupingBy(unbound, TreeMap::new, Collectors.toList()));
        System.out.println(byLength);
        System.out.println(IntStream.range(0, 2000).filter(n -> n % 3 == 0).asLongStream().sum());
    }
}

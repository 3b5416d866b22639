import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Business reports with iterators, lambdas, streams, boxing and sorting. */
public class Reports {
    record Sale(int id, String region, int quantity, long cents) {}

    static final String[] REGIONS = {"north", "south", "east", "west", "centre", "islands"};

    static long revenue(List<Sale> sales, int least) {
        long sum = 0;
        for (Sale s : sales) {
            if (s.quantity() >= least) sum += s.quantity() * s.cents();
        }
        return sum;
    }

    public static void main(String[] args) {
        List<Sale> sales = new ArrayList<>();
        for (int i = 0; i < 4000; i++) sales.add(new Sale(i, REGIONS[i * 7 % REGIONS.length], i * 31 % 17, i * 7919L % 10_007));
        long checksum = 0;
        for (int least = 0; least < 17; least++) checksum += revenue(sales, least);
        for (String region : REGIONS) {
            checksum += sales.stream().filter(s -> s.region().equals(region)).mapToLong(Sale::cents).sum();
        }
        Map<String, List<Sale>> byRegion = sales.stream().collect(Collectors.groupingBy(Sale::region));
        Map<Integer, Long> byQuantity = new TreeMap<>();
        byRegion.forEach((region, some) -> some.forEach(s -> byQuantity.merge(s.quantity(), s.cents(), Long::sum)));
        sales.sort(Comparator.comparingInt(Sale::quantity).thenComparingLong(Sale::cents));
        System.out.println(checksum + " " + byQuantity.hashCode() + " " + sales.get(2000).id());
    }
}

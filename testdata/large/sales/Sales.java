import java.util.*;
import java.util.stream.*;

/** A data-processing job: it parses some million records, keeps them, and groups and sorts them in several ways. */
public class Sales {
    record Sale(String customer, String product, int day, long cents) {
        static Sale parse(String line) {
            String[] fields = line.split(",");
            return new Sale(fields[0], fields[1], Integer.parseInt(fields[2]), Long.parseLong(fields[3]));
        }
    }

    public static void main(String[] args) {
        var random = new Random(1);
        var sales = new ArrayList<Sale>();
        for (int i = 0; i < 2_500_000; i++) {
            sales.add(Sale.parse("customer-" + random.nextInt(200_000) + ",product-" + random.nextInt(5000) + ","
                + random.nextInt(365) + "," + random.nextInt(100_000)));
        }
        for (int quarter = 1; quarter <= 4; quarter++) {
            int end = quarter * 92;
            Map<String, List<Sale>> byCustomer = sales.stream().filter(s -> s.day < end).collect(Collectors.groupingBy(Sale::customer));
            System.out.println(byCustomer.entrySet().stream()
                .map(e -> Map.entry(e.getKey(), e.getValue().stream().mapToLong(Sale::cents).sum()))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(3).toList());
        }
    }
}

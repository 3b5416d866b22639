import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/** Shortest paths and breadth-first search, on the JDK's collections. */
public class Routes {
    static final class Town {
        final int id;
        final List<Road> roads = new ArrayList<>();

        Town(int id) { this.id = id; }
        @Override public int hashCode() { return id; }
        @Override public boolean equals(Object o) { return o instanceof Town t && t.id == id; }
    }

    record Road(Town to, int length) {}

    record Visit(Town town, int distance) implements Comparable<Visit> {
        public int compareTo(Visit o) { return Integer.compare(distance, o.distance); }
    }

    static long distances(Town start) {
        Map<Town, Integer> best = new HashMap<>();
        PriorityQueue<Visit> queue = new PriorityQueue<>();
        queue.add(new Visit(start, 0));
        while (!queue.isEmpty()) {
            Visit v = queue.poll();
            if (best.putIfAbsent(v.town(), v.distance()) != null) continue;
            for (Road r : v.town().roads) {
                if (!best.containsKey(r.to())) queue.add(new Visit(r.to(), v.distance() + r.length()));
            }
        }
        long sum = 0;
        for (int distance : best.values()) sum += distance;
        return sum;
    }

    static int reachable(Town start, int longest) {
        Set<Town> seen = new HashSet<>();
        ArrayDeque<Town> todo = new ArrayDeque<>(List.of(start));
        while (!todo.isEmpty()) {
            for (Road r : todo.poll().roads) {
                if (r.length() <= longest && seen.add(r.to())) todo.add(r.to());
            }
        }
        return seen.size();
    }

    public static void main(String[] args) {
        List<Town> towns = new ArrayList<>();
        for (int i = 0; i < 2000; i++) towns.add(new Town(i));
        int seed = 1;
        for (Town t : towns) {
            for (int i = 0; i < 5; i++) {
                seed = seed * 1103515245 + 12345;
                t.roads.add(new Road(towns.get((seed >>> 8) % towns.size()), seed >>> 26));
            }
        }
        System.out.println(distances(towns.get(0)) * 31 + distances(towns.get(7)) + reachable(towns.get(1), 50));
    }
}

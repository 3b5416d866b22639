import java.util.*;

// Two threads fill a WeakHashMap, which loses an entry if one is inside its resize or its put.
public class WeakCache {
    public static void main(String[] args) throws Exception {
        Map<String, Integer> cache = new WeakHashMap<>(2);
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            keys.add("key" + i);
        }
        Thread other = new Thread(() -> keys.subList(0, 20).forEach(key -> cache.put(key, 1)));
        other.start();
        keys.subList(20, 40).forEach(key -> cache.put(key, 2));
        other.join();
        if (!cache.keySet().containsAll(keys)) {
            throw new IllegalStateException("an entry is lost");
        }
    }
}

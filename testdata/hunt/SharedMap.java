// Two threads fill one HashMap, so an entry can be lost inside the JDK.
import java.util.*;

public class SharedMap {
    public static void main(String[] args) throws InterruptedException {
        Map<Integer, String> names = new HashMap<>();
        names.put(0, "zero");
        Thread odd = new Thread(() -> names.put(1, "one"), "odd"), even = new Thread(() -> names.put(2, "two"), "even");
        odd.start();
        even.start();
        odd.join();
        even.join();
        if (names.size() != 3) throw new AssertionError("size " + names.size());
    }
}

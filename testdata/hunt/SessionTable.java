// Checks and then acts on a ConcurrentHashMap, in a pool: two tasks can each open a session.
import java.util.*;
import java.util.concurrent.*;

public class SessionTable {
    static final Map<String, Object> sessions = new ConcurrentHashMap<>();

    static Object sessionOf(String user) {
        if (!sessions.containsKey(user)) sessions.put(user, new Object());
        return sessions.get(user);
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        List<Future<Object>> opened = new ArrayList<>();
        for (String user : List.of("ann", "bob", "cy", "dee", "eve", "ann")) opened.add(pool.submit(() -> sessionOf(user)));
        boolean same = opened.get(0).get() == opened.get(5).get();
        pool.shutdown();
        if (!same) System.exit(3);
    }
}

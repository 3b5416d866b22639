import java.util.HashMap;
import java.util.Map;

/**
 * Makes garbage around one object that lives on. With "map" it puts three keys in a map, and has
 * classes loaded and linked in between. With "chatter" it prints until its reader has left.
 */
public class Churn {
    static class Kept {
        final byte[] ballast = new byte[100];

        void touch() {}
    }

    public static void main(String[] args) {
        switch (args.length == 0 ? "" : args[0]) {
            case "map" -> fill(new HashMap<>());
            case "chatter" -> {
                while (!System.out.checkError()) {
                    System.out.println("anyone there?");
                }
            }
            default -> churn();
        }
    }

    static void fill(Map<String, Object> map) {
        map.put("before", null);
        Runnable linked = () -> map.put("in a lambda", "joined " + map.size());
        linked.run();
        map.put("after", new Kept());
    }

    static void churn() {
        Kept kept = new Kept();
        for (int i = 0; i < 30_000; i++) {
            Kept passing = new Kept();
            if (i % 3 == 0) {
                kept.touch();
                passing.touch();
            }
            if (i == 20_000) {
                System.gc();
            }
        }
    }
}

import java.io.FileOutputStream;
import java.nio.file.*;
import java.util.*;

/** Neighbours LIBRARY CASE…: what C finds in the process that it shares with Java. */
public class Neighbours {
    static native int act(String which, Object argument);

    static native String platformString();

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        for (String which : List.of(args).subList(1, args.length)) {
            System.out.println(which + ": " + run(which));
        }
    }

    static Object run(String which) throws Exception {
        switch (which) {
            case "fd" -> {
                List<Path> paths = new ArrayList<>();
                List<FileOutputStream> files = new ArrayList<>();
                for (int i = 0; i < 12; i++) {
                    paths.add(Files.createTempFile("neighbours", ""));
                    files.add(new FileOutputStream(paths.get(i).toFile()));
                }
                act(which, files.get(11).getFD());
                List<Long> sizes = new ArrayList<>();
                for (Path path : paths) {
                    sizes.add(Files.size(path));
                    Files.delete(path);
                }
                return sizes;
            }
            case "handler" -> {
                act(which, null);
                long sum = 0;
                while (act("ticks", null) < 40) {
                    sum = 0;
                    var map = new HashMap<Integer, String>();
                    for (int i = 0; i < 100_000; i++) {
                        map.put(i & 0xfff, "v" + i);
                        sum += map.get(i & 0xfff).length();
                    }
                }
                return sum + " " + act("quiet", null);
            }
            case "scratch", "abort", "commit", "commit twice" -> {
                int[] cells = {1, 2};
                return act(which, cells) + " " + Arrays.toString(cells);
            }
            case "setenv" -> {
                act(which, null);
                return new ProcessBuilder("sh", "-c", "echo [$FROM_C]").inheritIO().start().waitFor();
            }
            case "destructor" -> {
                Thread thread = new Thread(() -> act("set key", null));
                thread.start();
                thread.join();
                return act("await destructor", null);
            }
            case "libjava" -> {
                return platformString().chars().boxed().toList();
            }
            default -> {
                return act(which, null);
            }
        }
    }
}

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Usage: java Warmed SECONDS MAIN [ARGS]. Calls MAIN again and again in one JVM, and fails unless every round prints
 * the same. It prints that output, and then the median nanoseconds of the rounds in the last third of the time.
 */
public class Warmed {
    public static void main(String[] args) throws Exception {
        long duration = (long) (Double.parseDouble(args[0]) * 1e9);
        Method main = Class.forName(args[1]).getMethod("main", String[].class);
        PrintStream console = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output));
        byte[] first = null;
        List<Long> times = new ArrayList<>();
        for (long begin = System.nanoTime(), end = begin; end - begin < duration; ) {
            long start = System.nanoTime();
            main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
            end = System.nanoTime();
            if (end - begin >= duration * 2 / 3) times.add(end - start);
            if (first == null) first = output.toByteArray();
            if (!Arrays.equals(first, output.toByteArray())) throw new Error("a round printed something else: " + output);
            output.reset();
        }
        Collections.sort(times);
        console.write(first);
        console.println(times.get(times.size() / 2));
        System.exit(0);
    }
}

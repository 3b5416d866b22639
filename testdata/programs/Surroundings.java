import java.time.*;
import java.util.*;

/** What a program learns of where it runs: its input, environment and time zone. */
public class Surroundings {
    public static void main(String[] args) throws Exception {
        System.out.println(System.in.available() + " " + System.in.read() + " " + System.inheritedChannel());
        System.out.println(System.console() == null || Runtime.version().feature() > 21);
        System.out.println(System.getenv("LC_ALL") + " " + System.getenv().containsKey("PATH") + " " + System.getenv("NO SUCH"));
        System.out.println(TimeZone.getDefault().getID());
        System.out.println(Instant.ofEpochSecond(1_700_000_000).atZone(ZoneId.of("Asia/Kolkata")));
        System.out.println(StrictMath.sin(1e22) + " " + StrictMath.log1p(0.3) + " " + StrictMath.atan2(1, -3) + " " + StrictMath.IEEEremainder(7, 2));
    }
}

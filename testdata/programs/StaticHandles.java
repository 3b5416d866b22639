import java.lang.invoke.MethodHandles;

/** A handle of a static field can describe itself. */
public class StaticHandles {
    static long count;
    static String name;

    public static void main(String[] args) throws Exception {
        var lookup = MethodHandles.lookup();
        System.out.println(lookup.findStaticVarHandle(StaticHandles.class, "count", long.class).describeConstable().get());
        System.out.println(lookup.findStaticVarHandle(StaticHandles.class, "name", String.class).describeConstable().get());
    }
}

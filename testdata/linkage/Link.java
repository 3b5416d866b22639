import java.lang.reflect.InvocationTargetException;

/** Runs the cases of cmd/vmdbg/linkage_test.go, each twice, since some failures stay and some do not. */
public class Link {
    static Object outcome(String name) {
        try { return Class.forName(name.concat(".Main")).getMethod("run").invoke(null); }
        catch (InvocationTargetException e) { return e.getCause().getClass(); }
        catch (ReflectiveOperationException | LinkageError e) { return e.getClass(); }
    }

    public static void main(String[] cases) {
        for (String name : cases) System.out.println(java.util.List.of(name, outcome(name), outcome(name)));
    }
}

import java.lang.reflect.*;
import java.util.*;

/** What classes say about themselves, and reflective access to their members. */
public class Reflective {
    interface Action { Object run() throws Exception; }

    abstract static class Box<T extends Comparable<T>> extends AbstractList<T> implements Cloneable {
        protected Map<String, ? super T[]> index;
        private static volatile long count;
        @SafeVarargs Box(int size, T... items) throws java.io.IOException {}
        abstract <E extends Exception> T pick(List<? extends T> from) throws E;
    }

    static class Target {
        private short small = 3;
        static final Object FIXED = "fixed";
        private Target(long value) { if (value < 0) throw new IllegalStateException("negative"); }
        static double mix(byte a, long b, double c, char d) { return a + b + c + d; }
        int divide(int by) { return 12 / by; }
    }
    static class Subtarget extends Target { Subtarget() { super(0); } int divide(int by) { return -1; } }

    static void show(Action action) {
        try { System.out.println(action.run()); }
        catch (InvocationTargetException e) { System.out.println(e.getCause()); }
        catch (Exception e) { System.out.println(e.getClass()); }
    }

    static void describe(Class<?> c) {
        System.out.println(Arrays.asList(c.getName(), c.getSimpleName(), c.getCanonicalName(), Modifier.toString(c.getModifiers()),
            c.getGenericSuperclass(), Arrays.asList(c.getInterfaces()), c.getComponentType(), c.getDeclaringClass(),
            c.getEnclosingMethod(), c.getNestHost(), c.getModule().getName(), c.isInterface(), c.isPrimitive(), c.isAnonymousClass()));
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> c : List.of(Box.class, Action.class, Local.class, new Object() {}.getClass(), int.class, void.class,
                long[].class, Box[][].class, Map.Entry.class)) describe(c);
        TreeSet<String> members = new TreeSet<>();
        for (Field f : Box.class.getDeclaredFields()) members.add(f.toGenericString());
        for (Method m : Box.class.getDeclaredMethods()) members.add(m.toGenericString());
        for (Constructor<?> c : Box.class.getDeclaredConstructors()) members.add(c.toGenericString());
        for (Class<?> c : Reflective.class.getDeclaredClasses()) members.add(c.toString());
        for (String member : members) System.out.println(member);

        Constructor<Target> constructor = Target.class.getDeclaredConstructor(long.class);
        Target target = constructor.newInstance(1);
        Method mix = Target.class.getDeclaredMethod("mix", byte.class, long.class, double.class, char.class);
        Method divide = Target.class.getDeclaredMethod("divide", int.class);
        Field small = Target.class.getDeclaredField("small");
        show(() -> mix.invoke(null, (byte) -1, 'a', 0.5f, 'b'));
        show(() -> divide.invoke(new Subtarget(), 1));
        show(() -> divide.invoke(target, 0));
        show(() -> divide.invoke(target, 1L));
        show(() -> divide.invoke(target));
        show(() -> divide.invoke("wrong receiver", 1));
        show(() -> divide.invoke(null, 1));
        show(() -> constructor.newInstance(-1));
        show(() -> Box.class.getDeclaredConstructors()[0].newInstance(1, null));
        show(() -> { small.set(target, (byte) -2); return small.getDouble(target); });
        show(() -> { Target.class.getDeclaredField("FIXED").set(null, ""); return "changed"; });
        show(() -> String.class.getDeclaredField("value").trySetAccessible());
        show(() -> Class.forName("[[LReflective;"));
        show(() -> Class.forName("java/lang/String"));
        show(() -> Arrays.deepToString((Object[]) Array.newInstance(char.class, 2, 0)));
        show(() -> { long[] a = new long[1]; Array.setInt(a, 0, -5); return Array.get(a, 0); });
        show(() -> Array.getInt(new long[1], 0));
        show(() -> { Array.setInt(new String[0], 0, 1); return null; });

        // After some calls the JDK generates a class to make them.
        int sum = 0;
        for (int n = 1; n < 1200; n++) sum += (Integer) divide.invoke(target, n);
        System.out.println(sum);
    }
}

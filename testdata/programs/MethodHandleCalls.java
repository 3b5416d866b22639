import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.List;

/** Method handles of every kind, their combinators, and call sites that change. */
public class MethodHandleCalls {
    static class Base { String name() { return "base"; } }
    static class Cell extends Base {
        static long total;
        private double value;
        Cell(double value) { this.value = value; }
        @Override String name() { return "cell"; }
        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    static long add(int a, long b) { return a + b; }
    static long divide(int a, long b) { return b / a; }

    static final MutableCallSite SITE = new MutableCallSite(methodType(long.class, int.class, long.class));
    static final MethodHandle CURRENT = SITE.dynamicInvoker();

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = Cell.lookup();
        MethodHandle add = lookup.findStatic(MethodHandleCalls.class, "add", SITE.type());
        MethodHandle divide = lookup.findStatic(MethodHandleCalls.class, "divide", SITE.type());
        Cell cell = (Cell) lookup.findConstructor(Cell.class, methodType(void.class, double.class)).invokeExact(2.5);
        System.out.println((String) lookup.findVirtual(Base.class, "name", methodType(String.class)).invokeExact((Base) cell));
        System.out.println((String) lookup.findSpecial(Base.class, "name", methodType(String.class), Cell.class).invokeExact(cell));
        System.out.println((int) lookup.findVirtual(List.class, "size", methodType(int.class)).invokeExact(List.of(1, 2)));
        System.out.println((double) lookup.findGetter(Cell.class, "value", double.class).invokeExact(cell));
        lookup.findStaticSetter(Cell.class, "total", long.class).invokeExact(1L << 40);
        System.out.println(Cell.total);
        System.out.println(add.invoke(Integer.valueOf(1), (short) 2));
        System.out.println((long) MethodHandles.insertArguments(add, 0, 40).invokeExact(2L));
        MethodHandle fallback = MethodHandles.dropArguments(add, 0, ArithmeticException.class);
        System.out.println((long) MethodHandles.catchException(divide, ArithmeticException.class, fallback).invokeExact(0, 7L));
        System.out.println(lookup.revealDirect(add));

        SITE.setTarget(add);
        long sum = 0;
        for (int n = 1; n < 3000; n++) {
            if (n == 2500) SITE.setTarget(divide);
            sum += (long) CURRENT.invokeExact(n, 1_000_000L);
        }
        System.out.println(sum);

        try { add.invokeExact(1, 2); } catch (WrongMethodTypeException e) { System.out.println(e.getClass()); }
        try { lookup.findStatic(Cell.class, "absent", SITE.type()); } catch (NoSuchMethodException e) { System.out.println(e); }
        try { lookup.findStatic(Base.class, "name", methodType(String.class)); } catch (IllegalAccessException e) { System.out.println(e); }
        try { lookup.findGetter(Cell.class, "value", int.class); } catch (NoSuchFieldException e) { System.out.println(e); }
    }
}

import java.lang.reflect.RecordComponent;
import java.util.*;

/** Records, sealed types and enums. */
public class Records {
    sealed interface Expr permits Num, Sum {}
    record Num(double value) implements Expr {}
    record Sum(List<Expr> terms, int scale) implements Expr {
        Sum { if (scale == 0) throw new IllegalArgumentException("no scale"); }
    }
    enum Level { LOW, HIGH { @Override public String toString() { return "high!"; } } }

    public static void main(String[] args) throws Exception {
        Sum sum = new Sum(List.of(new Num(1.5), new Num(-0.0)), 2);
        System.out.println(sum);
        System.out.println(sum.hashCode());
        System.out.println(new Num(Double.NaN).equals(new Num(Double.NaN)));
        System.out.println(new Num(0.0).equals(new Num(-0.0)));
        try { new Sum(null, 0); } catch (IllegalArgumentException e) { System.out.println(e); }
        for (RecordComponent component : Sum.class.getRecordComponents()) {
            System.out.println(component.getName());
            System.out.println(component.getGenericType());
            System.out.println(component.getAccessor().invoke(sum));
        }
        System.out.println(Sum.class.isRecord() && !Expr.class.isRecord() && Expr.class.isSealed() && !Sum.class.isSealed());
        System.out.println(Arrays.toString(Expr.class.getPermittedSubclasses()));
        var field = Sum.class.getDeclaredField("scale");
        field.setAccessible(true);
        try { field.setInt(sum, 3); } catch (IllegalAccessException e) { System.out.println(e); }
        System.out.println(EnumSet.allOf(Level.class));
        System.out.println(Level.valueOf("HIGH").getDeclaringClass());
    }
}

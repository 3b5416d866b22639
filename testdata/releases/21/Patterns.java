import java.lang.reflect.AccessFlag;
import java.util.List;

/** Switches that the JDK links at run time, and the reflection that came with them. */
public class Patterns {
    sealed interface Shape permits Circle, Group, Unit {}
    record Circle(double radius) implements Shape {}
    record Group(Shape first, Shape second) implements Shape {}
    enum Unit implements Shape { POINT, SQUARE }

    static String describe(Shape shape) {
        return switch (shape) {
            case null -> "nothing";
            case Circle(double radius) when radius > 1 -> "large circle";
            case Circle circle -> "small " + circle;
            case Group(Shape first, Shape second) -> describe(first) + " and " + describe(second);
            case Unit.POINT -> "point";
            case Unit.SQUARE -> "square";
        };
    }

    public static void main(String[] args) {
        System.out.println(describe(new Group(new Circle(2), new Group(Unit.SQUARE, new Group(new Circle(0.5), null)))));
        for (Class<?> type : List.of(Patterns.class, Shape.class, Circle.class, int[].class)) {
            System.out.println(type.accessFlags().stream().sorted().map(AccessFlag::name).toList());
        }
    }
}

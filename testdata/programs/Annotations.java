import java.lang.annotation.*;
import java.lang.reflect.Method;
import java.util.*;

/** Annotations on classes, members, parameters and types, with values of every kind. */
public class Annotations {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface Info {
        byte b() default -1; char c() default 'c'; int i(); long j() default 1L << 40; float f() default 0.5f; double d() default -0.0;
        String[] names() default {"a", "\u00e9"}; Class<?> type() default int[].class;
        ElementType kind() default ElementType.FIELD; Tag tag() default @Tag("inner");
    }
    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Tags.class) @interface Tag { String value(); }
    @Retention(RetentionPolicy.RUNTIME) @interface Tags { Tag[] value(); }
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE) @interface Checked {}
    @interface Invisible {}

    @Info(i = 7, type = void.class) @Invisible
    static class Parent {
        @Tag("field") List<@Checked String> names;
        @Tag("one") @Tag("two") @Checked int method(int plain, @Tag("parameter") long marked) { return 0; }
    }
    static class Child extends Parent {}

    public static void main(String[] args) throws Exception {
        Info info = Child.class.getAnnotation(Info.class);
        System.out.println(List.of(info.b(), info.c(), info.i(), info.j(), info.f(), info.d(), List.of(info.names()),
            info.type(), info.kind(), info.tag().value()));
        System.out.println(List.of(Parent.class.getAnnotations().length, Child.class.getDeclaredAnnotations().length));
        System.out.println(Info.class.getMethod("type").getDefaultValue());
        Method method = Parent.class.getDeclaredMethod("method", int.class, long.class);
        System.out.println(Arrays.toString(method.getAnnotationsByType(Tag.class)));
        System.out.println(Arrays.deepToString(method.getParameterAnnotations()));
        System.out.println(method.getAnnotatedReturnType());
        System.out.println(Parent.class.getDeclaredField("names").getAnnotation(Tag.class));
        System.out.println(Parent.class.getDeclaredField("names").getAnnotatedType());
    }
}

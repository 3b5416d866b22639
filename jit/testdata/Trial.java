import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

/** Loads one mutant among the unchanged subjects, and does all that a program can do with a class. */
public class Trial extends ClassLoader {
    static final Map<String, byte[]> subjects = new HashMap<>();
    static final int[] NUMBERS = {1, 0, 2, -1, 7, 1000, 3, Integer.MIN_VALUE, -9, 65, 4};
    static Class<?> mutant;
    static Method[] methods;

    final String name;
    final byte[] file;

    Trial(String name, byte[] file) { this.name = name; this.file = file; }

    @Override protected Class<?> loadClass(String wanted, boolean resolve) throws ClassNotFoundException {
        byte[] b = wanted.equals(name) ? file : subjects.get(wanted);
        if (b == null) return super.loadClass(wanted, resolve);
        Class<?> loaded = findLoadedClass(wanted);
        return loaded != null ? loaded : defineClass(wanted, b, 0, b.length);
    }

    /** Reads the subjects from a folder. Given a folder of mutants too, prints whether each one links. */
    public static void main(String[] args) throws Exception {
        for (String file : new java.io.File(args[0]).list()) subjects.put(file.replace(".class", ""), Files.readAllBytes(Path.of(args[0], file)));
        if (args.length == 1) return;
        for (String file : new TreeSet<>(List.of(new java.io.File(args[1]).list())))
            System.out.println(link(file.substring(file.indexOf('-') + 1), Files.readAllBytes(Path.of(args[1], file))).replace('\n', ' '));
    }

    /** Returns the number of methods, or the error. */
    static String link(String name, byte[] file) {
        try {
            mutant = new Trial(name, file).loadClass(name);
            methods = mutant.getDeclaredMethods();
            return Integer.toString(methods.length);
        } catch (Throwable e) {
            return e.toString();
        }
    }

    static String reflect() {
        StringBuilder out = new StringBuilder();
        for (int question = 0; question < 14 + methods.length; question++) {
            try {
                out.append(show(ask(mutant, question), 0));
            } catch (Throwable e) {
                out.append(e.getClass().getName());
            }
        }
        return out.toString();
    }

    static Object ask(Class<?> c, int question) throws Exception {
        switch (question) {
            case 0: return new Object[] {c.getModifiers(), c.isRecord(), c.isEnum(), c.getInterfaces(), c.getSuperclass()};
            case 1: return c.getAnnotations();
            case 2: return new Object[] {c.getTypeParameters(), c.getGenericInterfaces(), c.getAnnotatedSuperclass()};
            case 3: return c.getDeclaredClasses();
            case 4: return c.getDeclaringClass();
            case 5: return new Object[] {c.getEnclosingMethod(), c.getEnclosingConstructor(), c.getEnclosingClass()};
            case 6: return c.getSimpleName();
            case 7: return c.getNestMembers();
            case 8: return c.getPermittedSubclasses();
            case 9: return c.getRecordComponents();
            case 10: return c.getDeclaredConstructors();
            case 11: return c.getEnumConstants();
            case 12: return Array.newInstance(c, 1).getClass().getModifiers();
            case 13:
                List<Object> all = new ArrayList<>();
                for (Field f : c.getDeclaredFields()) {
                    f.setAccessible(true);
                    Collections.addAll(all, f.getAnnotations(), f.getAnnotatedType(), Modifier.isStatic(f.getModifiers()) ? f.get(null) : null);
                }
                return all.toArray();
        }
        Method m = methods[question - 14];
        return new Object[] {m.getAnnotations(), m.getParameterAnnotations(), m.getParameters(), m.getDefaultValue(), m.getGenericExceptionTypes()};
    }

    /** Calls a method often enough for both compilers, and sums up what it returns and throws. */
    static String call(int index) {
        Method m = methods[index];
        m.setAccessible(true);
        Class<?>[] types = m.getParameterTypes();
        Object receiver = null;
        int sum = 0;
        for (int round = 0; round < 90; round++) {
            String outcome;
            try {
                if (receiver == null && !Modifier.isStatic(m.getModifiers())) receiver = instance();
                Object[] args = new Object[types.length];
                for (int i = 0; i < args.length; i++) args[i] = argument(types[i], NUMBERS[(round + i * (round / 11)) % NUMBERS.length]);
                outcome = show(m.invoke(receiver, args), 0);
            } catch (Throwable e) {
                Throwable cause = e.getCause() == null ? e : e.getCause();
                if (cause.getClass() == Error.class || cause instanceof VirtualMachineError) return cause.toString().concat(Integer.toString(sum));
                if (cause instanceof LinkageError && round > 11) return cause.toString().concat(Integer.toString(sum));
                outcome = cause.toString();
            }
            sum = sum * 31 + outcome.hashCode();
        }
        return Integer.toString(sum);
    }

    static Object instance() throws Exception {
        Class<?> c = Modifier.isAbstract(mutant.getModifiers()) ? mutant.getClassLoader().loadClass("Derived") : mutant;
        Constructor<?> constructor = c.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    static Object argument(Class<?> type, int n) {
        if (type == boolean.class) return n > 0;
        if (type == byte.class) return (byte) n;
        if (type == short.class) return (short) n;
        if (type == char.class) return (char) n;
        if (type == long.class) return n * 3_000_000_001L;
        if (type == float.class || type == double.class) return n == 7 ? Float.NaN : n / 2f;
        if (type == int.class) return n;
        if (n == 7) return null;
        return type == int[].class || type == Object.class && n < 0 ? new int[] {n, 2, 3} : type.isInstance("") ? "text" : null;
    }

    static String show(Object o, int depth) {
        if (o == null || o instanceof Number || o instanceof String || o instanceof Character || o instanceof Boolean) return String.valueOf(o);
        if (o instanceof Class<?> c) return c.getName();
        if (!o.getClass().isArray() || depth > 2) return o.getClass().getSuperclass() == Proxy.class ? o.toString() : o.getClass().getName();
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < Math.min(Array.getLength(o), 8); i++) out.append(show(Array.get(o, i), depth + 1)).append(',');
        return out.toString();
    }
}

import static org.objectweb.asm.Opcodes.*;

import java.lang.instrument.*;
import java.lang.invoke.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/** Uses each part of java.lang.instrument. */
public class Instrumenting {
    static final Instrumentation tool = Agent.instrumentation;

    public static class Greeter {
        @Deprecated(since = "early") public int count;

        public String greet() { return "one"; }

        public static int weight(int x) { return x * 1000003; }

        public static String slowly(Runnable meanwhile) {
            long sum = 0;
            for (int i = 0; i < 100_000; i++) {
                sum += weight(1);
                if (i == 90_000) meanwhile.run();
            }
            return "one " + sum;
        }
    }

    public static class Late {
        public static String text() { return "one"; }
    }

    static byte[] fileOf(Class<?> c) {
        try (var in = c.getResourceAsStream("/" + c.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    static byte[] edited(byte[] file, Consumer<ClassNode> edit) {
        var node = new ClassNode();
        new ClassReader(file).accept(node, 0);
        edit.accept(node);
        var writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.newUTF8("so that every constant has another index");
        node.accept(writer);
        return writer.toByteArray();
    }

    static byte[] withConstants(byte[] file, UnaryOperator<Object> change) {
        return edited(file, node -> node.methods.forEach(m -> m.instructions.forEach(in -> {
            if (in instanceof LdcInsnNode ldc) ldc.cst = change.apply(ldc.cst);
            if (in instanceof InvokeDynamicInsnNode indy && indy.name.startsWith("makeConcat")) indy.bsmArgs[0] = change.apply(indy.bsmArgs[0]);
        })));
    }

    static ClassFileTransformer appending(String name, String suffix) {
        return new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String found, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (!name.equals(found)) return null;
                System.out.println("  " + suffix + " sees " + found + (old == null ? " loading" : " again") + (loader == null ? " in boot" : ""));
                return withConstants(file, c -> c instanceof String s ? s + suffix : c);
            }
        };
    }

    static void redefine(Class<?> c, byte[] file) {
        try {
            tool.redefineClasses(new ClassDefinition(c, file));
        } catch (ClassNotFoundException | UnmodifiableClassException e) {
            throw new AssertionError(e);
        }
    }

    static void refused(String what, byte[] file) {
        try {
            tool.redefineClasses(new ClassDefinition(Late.class, withConstants(fileOf(Late.class), c -> "changed")), new ClassDefinition(Greeter.class, file));
            System.out.println(what + ": accepted");
        } catch (UnsupportedOperationException | NoClassDefFoundError e) {
            System.out.println(what + ": " + e);
        } catch (Throwable e) {
            System.out.println(what + ": " + e.getClass().getName());
        }
    }

    static void transformers() throws Exception {
        var plain = appending("Instrumenting$Late", "+plain");
        var capable = appending("Instrumenting$Late", "+capable");
        var inBoot = appending("java/util/zip/Adler32", "");
        tool.addTransformer(capable, true);
        tool.addTransformer(plain);
        tool.addTransformer(inBoot);
        tool.addTransformer(new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                throw new IllegalStateException("which is ignored");
            }
        });
        System.out.println(Late.text());
        new java.util.zip.Adler32();
        tool.retransformClasses(Late.class);
        System.out.println(Late.text());
        tool.removeTransformer(capable);
        tool.retransformClasses(Late.class);
        System.out.println(Late.text());
        redefine(Late.class, withConstants(fileOf(Late.class), c -> "two"));
        System.out.println(Late.text());
        tool.removeTransformer(plain);
    }

    static void redefinitions() throws Throwable {
        byte[] file = fileOf(Greeter.class);
        var greeter = new Greeter();
        Supplier<String> reference = greeter::greet;
        var reflected = Greeter.class.getMethod("greet");
        var handle = MethodHandles.lookup().unreflect(reflected);
        var entered = new Semaphore(0);
        var released = new Semaphore(0);
        var elsewhere = CompletableFuture.supplyAsync(() -> Greeter.slowly(() -> {
            entered.release();
            released.acquireUninterruptibly();
        }));
        entered.acquire();
        byte[] changed = withConstants(file, c -> c instanceof String s ? s.replace("one", "two") : c.equals(1000003) ? 2000003 : c);
        System.out.println(Greeter.slowly(() -> redefine(Greeter.class, changed)));
        released.release();
        System.out.println(elsewhere.get());
        System.gc();
        System.out.println(Greeter.slowly(() -> {}));
        System.out.println(greeter.greet() + reference.get() + reflected.invoke(greeter) + (String) handle.invokeExact(greeter));
        System.out.println(Greeter.class.getField("count").getAnnotation(Deprecated.class).since());

        refused("field", edited(file, c -> c.fields.add(new FieldNode(ACC_STATIC, "more", "I", null, null))));
        refused("method", edited(file, c -> c.methods.add(new MethodNode(ACC_PUBLIC | ACC_NATIVE, "more", "()V", null, null))));
        refused("removed", edited(file, c -> c.methods.removeIf(m -> m.name.equals("greet"))));
        refused("modifiers", edited(file, c -> c.methods.get(1).access |= ACC_FINAL));
        refused("final", edited(file, c -> c.access |= ACC_FINAL));
        refused("interface", edited(file, c -> c.interfaces.add("java/io/Serializable")));
        refused("nest", edited(file, c -> c.nestHostClass = null));
        refused("name", fileOf(Late.class));
        refused("cut off", Arrays.copyOf(file, 100));
        refused("version", edited(file, c -> c.version = 99));
        refused("verify", withConstants(file, c -> c instanceof String ? (Object) 5 : c));
        System.out.println(Late.text() + " " + greeter.greet());
    }

    /** Object.toString gets another body, and then its own again. */
    static void object() throws Exception {
        var transformer = new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                file[7] = V17;
                return edited(file, node -> node.methods.stream().filter(m -> m.name.equals("toString")).forEach(m -> {
                    m.instructions.clear();
                    m.localVariables = null;
                    m.visitLdcInsn("an object");
                    m.visitInsn(ARETURN);
                }));
            }
        };
        tool.addTransformer(transformer, true);
        tool.retransformClasses(Object.class);
        System.out.println(new Object());
        tool.removeTransformer(transformer);
        tool.retransformClasses(Object.class);
        System.out.println(new Object().toString().startsWith("java.lang.Object@"));
    }

    static void queries() throws Exception {
        Runnable lambda = () -> {};
        for (Class<?> c : List.of(String.class, int.class, int[].class, lambda.getClass())) System.out.print(tool.isModifiableClass(c) + " ");
        try {
            tool.retransformClasses(int[].class);
        } catch (UnmodifiableClassException e) {
            System.out.println("unmodifiable");
        }
        System.out.println(tool.getObjectSize(new long[10]) + " " + tool.getObjectSize(new Object()));
        var all = List.of(tool.getAllLoadedClasses());
        System.out.println(all.contains(Greeter.class) + " " + all.contains(int.class) + " " + all.contains(String[].class));
        System.out.println(List.of(tool.getInitiatedClasses(Greeter.class.getClassLoader())).contains(Greeter.class));
        tool.redefineModule(String.class.getModule(), Set.of(), Map.of(), Map.of("java.lang", Set.of(Greeter.class.getModule())), Set.of(), Map.of());
        System.out.println(String.class.getDeclaredField("value").trySetAccessible());
    }

    static void paths(String folder) throws Exception {
        System.out.println(Class.forName("boot.FromManifest").getClassLoader());
        tool.appendToBootstrapClassLoaderSearch(new java.util.jar.JarFile(folder + "/boot-later.jar"));
        System.out.println(Class.forName("bootlater.Added").getClassLoader());
        tool.appendToSystemClassLoaderSearch(new java.util.jar.JarFile(folder + "/system-later.jar"));
        System.out.println(Class.forName("systemlater.Added").getClassLoader().getName());
    }

    /** A native method of Deflater is wrapped by one that negates its result. */
    static void prefixes() {
        var transformer = new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (!name.equals("java/util/zip/Deflater")) return null;
                file[7] = V17;
                return edited(file, node -> {
                    var wrapped = node.methods.stream().filter(m -> m.name.equals("getAdler") && (m.access & ACC_NATIVE) != 0).findAny().get();
                    var wrapper = node.visitMethod(wrapped.access & ~ACC_NATIVE, wrapped.name, wrapped.desc, null, null);
                    wrapped.name = "wrapped_" + wrapped.name;
                    wrapper.visitVarInsn(LLOAD, 0);
                    wrapper.visitMethodInsn(INVOKESTATIC, name, wrapped.name, wrapped.desc, false);
                    wrapper.visitInsn(INEG);
                    wrapper.visitInsn(IRETURN);
                });
            }
        };
        tool.addTransformer(transformer);
        tool.setNativeMethodPrefix(transformer, "wrapped_");
        System.out.println(new java.util.zip.Deflater().getAdler());
    }

    public static void main(String[] args) throws Throwable {
        System.out.println(tool.isRedefineClassesSupported() + " " + tool.isRetransformClassesSupported() + " " + tool.isNativeMethodPrefixSupported());
        withConstants(fileOf(Greeter.class), c -> c); // so that no transformer has to load ASM
        transformers();
        redefinitions();
        object();
        queries();
        paths(args[0]);
        prefixes();
    }
}

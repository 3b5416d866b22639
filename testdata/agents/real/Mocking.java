import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.*;
import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.jar.*;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.ClassFileLocator;

/** Does what Mockito's inline mocks do: it attaches, puts a dispatcher in the boot loader, and retransforms a final class and Object. */
public class Mocking {
    static class Stub {
        @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
        static boolean enter(@Advice.This Object self) {
            return self == mocking.Dispatcher.mock;
        }

        @Advice.OnMethodExit
        static void exit(@Advice.Enter boolean mocked, @Advice.Origin("#m") String method, @Advice.Return(readOnly = false) String result) {
            if (mocked) result = mocking.Dispatcher.answer(method);
        }
    }

    public static void main(String[] args) throws Exception {
        Instrumentation tool = ByteBuddyAgent.install();
        File jar = File.createTempFile("dispatcher", ".jar");
        jar.deleteOnExit();
        try (var out = new JarOutputStream(new FileOutputStream(jar)); var in = Mocking.class.getResourceAsStream("/mocking/Dispatcher.class")) {
            out.putNextEntry(new JarEntry("mocking/Dispatcher.class"));
            in.transferTo(out);
        }
        tool.appendToBootstrapClassLoaderSearch(new JarFile(jar));
        System.out.println(mocking.Dispatcher.class.getClassLoader());

        tool.addTransformer(new ClassFileTransformer() {
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (old == null) return null;
                return new ByteBuddy().redefine(old, ClassFileLocator.Simple.of(old.getName(), file))
                    .visit(Advice.to(Stub.class).on(named("name").or(named("toString")))).make().getBytes();
            }
        }, true);
        Shop mock = new Shop();
        mocking.Dispatcher.mock = mock;
        tool.retransformClasses(Shop.class, Object.class);
        System.out.println(mock.name() + ", " + mock + ", " + new Shop().name() + ", " + new Shop().toString().startsWith("Shop@"));
    }
}

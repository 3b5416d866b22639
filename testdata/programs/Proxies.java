import java.lang.reflect.*;
import java.util.*;

/** Dynamic proxies. */
public class Proxies {
    public interface Service {
        long add(int a, double b);
        int missing();
        void fail();
        default String greet(String name) { return name.concat(toString()); }
    }

    static class Handler implements InvocationHandler {
        public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
            if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, args);
            return switch (method.getName()) {
                case "add" -> (long) ((Integer) args[0] + (Double) args[1]);
                case "toString" -> " by proxy";
                case "fail" -> throw new Exception("checked");
                default -> null;
            };
        }
    }

    public static void main(String[] args) {
        Class<?>[] interfaces = {Service.class, Runnable.class};
        Service service = (Service) Proxy.newProxyInstance(Proxies.class.getClassLoader(), interfaces, new Handler());
        long sum = 0;
        for (int n = 0; n < 1200; n++) sum += service.add(n, 1.5);
        System.out.println(sum);
        System.out.println(service.greet("hello"));
        ((Runnable) service).run();
        try { service.fail(); } catch (UndeclaredThrowableException e) { System.out.println(e.getCause()); }
        try { service.missing(); } catch (NullPointerException e) { System.out.println(e.getClass()); }
        System.out.println(List.of(Proxy.isProxyClass(service.getClass()), service.getClass().getModule().isNamed()));
        System.out.println(Arrays.toString(service.getClass().getInterfaces()));
    }
}

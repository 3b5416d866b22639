import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.*;

/** An aspect for the load-time weaver. */
@Aspect
public class Tracing {
    @Around("execution(* Shop.price(..))")
    public Object around(ProceedingJoinPoint call) throws Throwable {
        Object result = call.proceed();
        System.out.println(call.getSignature() + " of " + call.getArgs()[0] + " is " + result);
        return result;
    }
}

import java.lang.instrument.Instrumentation;

/** Keeps the Instrumentation for the programs beside it. */
public class Agent {
    public static volatile Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options);
        if ("fail".equals(options)) throw new IllegalStateException("as asked");
        instrumentation = given;
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println("agentmain " + options);
        if ("fail".equals(options)) throw new IllegalStateException("as asked");
        instrumentation = given;
    }
}

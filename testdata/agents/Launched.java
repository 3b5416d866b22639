/** The main class of a jar that names a Launcher-Agent-Class. */
public class Launched {
    public static void main(String[] args) {
        System.out.println(Agent.instrumentation.getObjectSize(new byte[8]));
    }
}

/** When classes are initialised and in what order; failure, recursion, and two threads at once (JVMS 5.5). */
public class Initialisation {
    static int say(String text) { System.out.println(text); return 1; }

    interface Bare { int MARK = say("Bare"); }
    interface Defaults { int MARK = say("Defaults"); default void method() {} }
    interface Derived extends Defaults { int MARK = say("Derived"); }
    static class Parent { static int inherited = say("Parent"); { say("Parent fields"); } Parent() { say("Parent()"); } }
    static class Child extends Parent implements Bare, Derived {
        static final String CONSTANT = "constant";
        static { say("Child"); }
        { say("Child fields"); }
        Child(int argument) { say("Child()"); }
    }
    static class ByCall { static { say("ByCall"); } static void call(int argument) {} }
    static class ByStore { static int field = say("ByStore"); }
    static class ByName { static { say("ByName"); } }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Failing { static int value = 1 / (say("Failing") - 1); }
    static class FailingChild extends Failing { static int own = say("never"); }
    static class Fatal { static int value; static { if (value == 0) throw new AssertionError("not wrapped"); } }

    /** Its method grows hot while the class is still being initialised, yet other threads must wait. */
    static class Slow {
        static int value;
        static final Thread OTHER = new Reader();
        static int read() { return value; }
        static {
            for (int n = 0; n < 3000; n++) value = read() + 1;
            OTHER.start();
            try { Thread.sleep(20); } catch (InterruptedException e) { throw new AssertionError(e); }
            value = -1;
        }
    }
    static class Reader extends Thread { public void run() { System.out.println(Slow.read()); } }

    public static void main(String[] args) throws Exception {
        say(Child.CONSTANT); say(Child.class.getName()); say(new Child[1].getClass().getName());
        System.out.println((Object) args instanceof Child);
        System.out.println(Child.inherited);
        new Child(say("argument of new"));
        System.out.println(Derived.MARK + Bare.MARK);
        ByCall.call(say("argument of a call"));
        ByStore.field = say("value to store") + 1;
        System.out.println(ByStore.field);
        Class.forName("Initialisation$ByName", false, Initialisation.class.getClassLoader());
        say("loaded");
        Class.forName("Initialisation$ByName");
        System.out.println(Ping.value); System.out.println(Pong.value);
        for (int attempt = 0; attempt < 2; attempt++) {
            try { System.out.println(Failing.value); } catch (Error e) { System.out.println(e); say(e.getCause().getClass().getName()); }
            try { System.out.println(FailingChild.own); } catch (Error e) { System.out.println(e); }
            try { System.out.println(Fatal.value); } catch (Error e) { System.out.println(e); }
        }
        Slow.OTHER.join();
    }
}

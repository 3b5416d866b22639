import java.lang.invoke.*;
import java.util.concurrent.atomic.*;

/** Writes fields without naming them in an instruction. */
public class Indirect {
    static final AtomicLong tickets = new AtomicLong();
    static String owner;
    volatile int level;

    public static void main(String[] args) throws Exception {
        Indirect it = new Indirect();
        Indirect.class.getDeclaredField("owner").set(null, "reflection");
        VarHandle level = MethodHandles.lookup().findVarHandle(Indirect.class, "level", int.class);
        level.compareAndSet(it, 5, 6);
        level.compareAndSet(it, 0, 7);
        for (int i = 0; i < 100_000; i++) {
            tickets.addAndGet(1L << 32);
        }
    }
}

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CountDownLatch;

/** Closing a shared arena stops a thread that is using its memory. */
public class Arenas {
    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 20; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(1 << 20);
            var started = new CountDownLatch(1);
            Thread user = Thread.ofPlatform().start(() -> {
                try {
                    for (long n = 0; ; n++) {
                        segment.set(ValueLayout.JAVA_LONG, 8, n);
                        started.countDown();
                    }
                } catch (IllegalStateException e) {
                    System.out.println("closed");
                }
            });
            started.await();
            arena.close();
            user.join();
        }
    }
}

// A synchronized list is iterated without its lock.
import java.util.*;

public class Listeners {
    public static void main(String[] args) throws InterruptedException {
        List<Runnable> listeners = Collections.synchronizedList(new ArrayList<>());
        listeners.add(() -> {});
        Thread firing = new Thread(() -> {
            for (Runnable listener : listeners) listener.run();
        }, "firing");
        firing.start();
        listeners.add(() -> {});
        firing.join();
    }
}

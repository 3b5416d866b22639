// Two buyers can both see the last item.
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

public class StockTest {
    private int stock = 1;

    private void buy() {
        if (stock > 0) stock--;
    }

    @Test
    void neverOversells() throws InterruptedException {
        Thread ann = new Thread(this::buy, "ann"), bob = new Thread(this::buy, "bob");
        ann.start();
        bob.start();
        ann.join();
        bob.join();
        assertEquals(0, stock);
    }
}

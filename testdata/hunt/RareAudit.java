// One transfer in 500 takes the locks in the other order.
public class RareAudit {
    static final Object ledger = new Object(), journal = new Object();
    static int posted;

    static void post() {
        synchronized (ledger) {
            synchronized (journal) { posted++; }
        }
    }

    static void audit() {
        synchronized (journal) {
            synchronized (ledger) { posted--; }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread teller = new Thread(() -> { for (int i = 0; i < 500; i++) post(); }, "teller");
        Thread auditor = new Thread(() -> {
            for (int i = 0; i < 500; i++) {
                if (i == 377) audit(); else post();
            }
        }, "auditor");
        teller.start();
        auditor.start();
        teller.join();
        auditor.join();
    }
}

import java.util.concurrent.CountDownLatch;

/** Two transfers lock the same two accounts in opposite orders. */
public class Transfers {
    static final CountDownLatch bothStarted = new CountDownLatch(2);

    static class Account {
        final String owner;
        int balance = 100;

        Account(String owner) {
            this.owner = owner;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Account shop = new Account("shop");
        Account buyer = new Account("buyer");
        Thread payment = new Thread(() -> transfer(buyer, shop, 30), "payment");
        Thread refund = new Thread(() -> transfer(shop, buyer, 10), "refund");
        payment.start();
        refund.start();
        payment.join();
        refund.join();
        System.out.println("Both transfers are done");
    }

    static void transfer(Account from, Account to, int amount) {
        synchronized (from) {
            meet();
            System.out.println("Locked " + from.owner + ", now for " + to.owner);
            synchronized (to) {
                from.balance -= amount;
                to.balance += amount;
            }
        }
    }

    /** Makes the unlucky timing certain. */
    static void meet() {
        bothStarted.countDown();
        try {
            bothStarted.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}

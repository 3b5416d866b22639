package bank;

public class Bank {
    private int balance;

    public void deposit(int amount) {
        balance += amount;
    }

    /** Charges a fee that nobody has asked for. */
    public void withdraw(int amount) {
        balance -= amount + 1;
    }

    public int balance() {
        return balance;
    }
}

package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.*;

class BankTest {
    private final Bank bank = new Bank();

    @BeforeEach
    void open() {
        bank.deposit(100);
    }

    @Test
    void withdraws() {
        bank.withdraw(30);
        assertEquals(70, bank.balance());
    }
}

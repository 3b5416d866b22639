package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.annotation.*;
import org.junit.jupiter.api.Test;

class DepositTest {
    @Test
    @Retention(RetentionPolicy.RUNTIME)
    @interface Quick {}

    @Quick
    void deposits() {
        Bank bank = new Bank();
        bank.deposit(5);
        System.out.println("deposited " + bank.balance());
        assertEquals(5, bank.balance());
    }
}

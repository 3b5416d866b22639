import java.util.ArrayList;
import java.util.List;

/** A first look: lines, bytecodes, frames and values. */
public class Orders {
    static final int FEE = 5;

    record Item(String name, int quantity, int unitPrice) {}

    public static void main(String[] args) {
        int deposit = price(3, 40);
        List<Item> basket = new ArrayList<>();
        basket.add(new Item("kettle", 1, 40));
        basket.add(new Item("teacup", 6, 7));
        basket.add(new Item("sencha", 3, 12));
        int total = total(basket);
        System.out.println("Total: " + total + ", deposit: " + deposit);
    }

    static int total(List<Item> items) {
        int sum = 0;
        for (Item item : items) {
            sum += price(item.quantity(), item.unitPrice());
        }
        return sum;
    }

    static int price(int quantity, int unit) {
        return quantity * unit + FEE;
    }
}

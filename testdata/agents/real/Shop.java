/** What the real agents are tried on. */
public final class Shop {
    public static int price(int count) {
        if (count < 0) throw new IllegalArgumentException("negative");
        return count > 10 ? count * 9 : count * 10;
    }

    public String name() {
        return "corner shop";
    }

    public static void main(String[] args) {
        long total = 0;
        for (int i = 0; i < 60_000; i++) total += i % 20_000 == 0 ? price(i) : 1;
        System.out.println(new Shop().name() + " " + total);
    }
}

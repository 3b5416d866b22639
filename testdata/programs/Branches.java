/** Conditional branches and both kinds of switch. */
public class Branches extends Rounds {
    public static void main(String[] args) { new Branches().run(130); }

    enum Suit { CLUBS, HEARTS, SPADES }

    static int ints(int a, int b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0) | (a != b ? 32 : 0);
    }

    static int longs(long a, long b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0) | (a != b ? 32 : 0);
    }

    static int sign(int a) {
        return (a < 0 ? 1 : 0) | (a <= 0 ? 2 : 0) | (a > 0 ? 4 : 0) | (a >= 0 ? 8 : 0) | (a == 0 ? 16 : 0) | (a != 0 ? 32 : 0);
    }

    static int references(Object a, Object b) {
        return (a == b ? 1 : 0) | (a != b ? 2 : 0) | (a == null ? 4 : 0) | (b != null ? 8 : 0);
    }

    static int dense(int key) {
        int result = 0;
        switch (key) {
            case -2: return 20;
            case -1: result += 1; // falls through
            case 0: result += 10; break;
            case 2: return 22;
            default: result = 100; // falls through
            case 3: result++;
        }
        return result;
    }

    // Subtracting the lowest case from the key overflows in these two.
    static int atTop(int key) {
        return switch (key) { case 0x7ffffffd -> 1; case 0x7ffffffe -> 2; case 0x7fffffff -> 3; default -> 0; };
    }

    static int atBottom(int key) {
        return switch (key) { case 0x80000000 -> 1; case 0x80000001 -> 2; case 0x80000002 -> 3; default -> 0; };
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1; case -7 -> 2; case 0 -> 3; case 32, 255 -> 4; case 65536 -> 5;
            case 1000000 -> 6; case 0x12345677 -> 7; case Integer.MAX_VALUE -> 8; default -> 0;
        };
    }

    static int onlyDefault(int key) { switch (key) { default: return key; } }

    /** "Aa" and "BB" have the same hash code. */
    static int text(String key) { return switch (key) { case "Aa" -> 1; case "BB" -> 2; case "" -> 3; default -> 0; }; }

    static int suit(Suit key) { return switch (key) { case CLUBS -> 1; case SPADES -> 3; default -> 0; }; }

    void round() {
        for (int i = 0; i < INTS.length; i++) {
            topic("comparisons");
            for (int j = 0; j < INTS.length; j++) { see(ints(INTS[i], INTS[j])); see(longs(LONGS[i], LONGS[j])); }
            see(sign(INTS[i]));
            see(references(i % 2 == 0 ? null : this, i % 3 == 0 ? null : i % 3 == 1 ? this : INTS));
            topic("switches");
            for (int step = -1; step <= 1; step++) {
                int key = INTS[i] + step;
                see(dense(key)); see(atTop(key)); see(atBottom(key)); see(sparse(key)); see(onlyDefault(key));
            }
        }
        topic("strings and enums");
        for (int i = 0; i < 3; i++) {
            see(text("Aa")); see(text("BB")); see(text("C#")); see(text(""));
            see(suit(Suit.CLUBS)); see(suit(Suit.HEARTS)); see(suit(Suit.SPADES));
        }
    }
}

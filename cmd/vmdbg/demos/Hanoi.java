/** Recursion, for frames and frame pops. */
public class Hanoi {
    public static void main(String[] args) {
        int moves = move(5, 'A', 'C', 'B');
        System.out.println("Done in " + moves + " moves");
    }

    static int move(int discs, char from, char to, char spare) {
        if (discs == 0) {
            return 0;
        }
        int before = move(discs - 1, from, spare, to);
        show(discs, from, to);
        int after = move(discs - 1, spare, to, from);
        return before + 1 + after;
    }

    static void show(int disc, char from, char to) {
        System.out.println("Disc " + disc + " from " + from + " to " + to);
    }
}

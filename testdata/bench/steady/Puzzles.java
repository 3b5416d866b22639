/** Recursive search: queens, permutations and the towers of Hanoi, with their state in fields. */
public class Puzzles {
    private final boolean[] columns = new boolean[8], rising = new boolean[16], falling = new boolean[16];
    private final int[] order = {1, 2, 3, 4, 5, 6, 7, 8};
    private final Disk[] piles = new Disk[3];
    private long count;

    static final class Disk {
        final int size;
        Disk below;

        Disk(int size) { this.size = size; }
    }

    boolean isFree(int row, int column) { return !columns[column] && !rising[row + column] && !falling[row - column + 7]; }

    void occupy(int row, int column, boolean taken) { columns[column] = rising[row + column] = falling[row - column + 7] = taken; }

    void queens(int row) {
        for (int column = 0; column < 8; column++) {
            if (!isFree(row, column)) continue;
            occupy(row, column, true);
            if (row == 7) count++; else queens(row + 1);
            occupy(row, column, false);
        }
    }

    void swap(int i, int j) {
        int kept = order[i];
        order[i] = order[j];
        order[j] = kept;
    }

    void permute(int n) {
        if (n == 0) count += order[0];
        for (int i = 0; i < n; i++) {
            swap(i, n - 1);
            permute(n - 1);
            swap(i, n - 1);
        }
    }

    void push(Disk disk, int pile) {
        Disk top = piles[pile];
        if (top != null && top.size <= disk.size) throw new IllegalStateException("a disk is too large");
        disk.below = top;
        piles[pile] = disk;
    }

    Disk pop(int pile) {
        Disk top = piles[pile];
        piles[pile] = top.below;
        top.below = null;
        return top;
    }

    void hanoi(int disks, int from, int to) {
        if (disks == 0) return;
        hanoi(disks - 1, from, 3 - from - to);
        push(pop(from), to);
        count++;
        hanoi(disks - 1, 3 - from - to, to);
    }

    public static void main(String[] args) {
        Puzzles p = new Puzzles();
        for (int i = 0; i < 4; i++) p.queens(0);
        p.permute(8);
        for (int size = 16; size > 0; size--) p.push(new Disk(size), 0);
        p.hanoi(16, 0, 1);
        System.out.println(p.count);
    }
}

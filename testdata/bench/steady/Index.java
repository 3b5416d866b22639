/** A balanced search tree with generic keys, built, searched and walked. */
public class Index<K extends Comparable<K>, V> {
    static final class Node<K, V> {
        final K key;
        V value;
        Node<K, V> left, right;
        int height = 1;

        Node(K key, V value) {
            this.key = key;
            this.value = value;
        }
    }

    record Cell(int x, int y) implements Comparable<Cell> {
        public int compareTo(Cell o) { return x != o.x ? Integer.compare(x, o.x) : Integer.compare(y, o.y); }
    }

    private Node<K, V> root;

    private static int height(Node<?, ?> n) { return n == null ? 0 : n.height; }
    private static int tilt(Node<?, ?> n) { return height(n.left) - height(n.right); }

    private Node<K, V> measured(Node<K, V> n) {
        n.height = 1 + Math.max(height(n.left), height(n.right));
        return n;
    }

    private Node<K, V> rotateRight(Node<K, V> n) {
        Node<K, V> top = n.left;
        n.left = top.right;
        top.right = measured(n);
        return measured(top);
    }

    private Node<K, V> rotateLeft(Node<K, V> n) {
        Node<K, V> top = n.right;
        n.right = top.left;
        top.left = measured(n);
        return measured(top);
    }

    private Node<K, V> insert(Node<K, V> n, K key, V value) {
        if (n == null) return new Node<>(key, value);
        int order = key.compareTo(n.key);
        if (order < 0) n.left = insert(n.left, key, value);
        else if (order > 0) n.right = insert(n.right, key, value);
        else n.value = value;
        if (tilt(n) > 1) {
            if (tilt(n.left) < 0) n.left = rotateLeft(n.left);
            return rotateRight(n);
        }
        if (tilt(n) < -1) {
            if (tilt(n.right) > 0) n.right = rotateRight(n.right);
            return rotateLeft(n);
        }
        return measured(n);
    }

    void put(K key, V value) { root = insert(root, key, value); }

    V get(K key) {
        Node<K, V> n = root;
        while (n != null) {
            int order = key.compareTo(n.key);
            if (order == 0) return n.value;
            n = order < 0 ? n.left : n.right;
        }
        return null;
    }

    public static void main(String[] args) {
        Index<Cell, Integer> index = new Index<>();
        for (int i = 0; i < 4000; i++) index.put(new Cell(i * 37 % 101, i * 11 % 97), i);
        long checksum = 0;
        for (int x = 0; x < 101; x++) {
            for (int y = 0; y < 97; y++) {
                Integer found = index.get(new Cell(x, y));
                checksum = checksum * 3 + (found == null ? -1 : found);
            }
        }
        System.out.println(checksum);
    }
}

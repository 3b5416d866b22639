// options: -Xmx16m

import java.util.IdentityHashMap;

/** Allocates several times the heap while old objects point at new ones, and checks what survives. */
public class Garbage {
    static class Node {
        Node left, right; long value; byte[] padding;
    }

    static Node tree(int depth, long value) {
        Node node = new Node();
        node.value = value;
        if (depth > 0) { node.left = tree(depth - 1, 2 * value); node.right = tree(depth - 1, 2 * value + 1); }
        return node;
    }

    static long sum(Node node) { return node == null ? 0 : node.value + 3 * sum(node.left) + 5 * sum(node.right); }

    static Node inStatic;

    public static void main(String[] args) {
        Node old = tree(6, 1);
        Node[] stored = new Node[64], copied = new Node[64];
        IdentityHashMap<Object, Node> byIdentity = new IdentityHashMap<>();
        Node list = null;
        int dirty = 0;
        System.gc();
        synchronized (old) {
            for (int n = 0; n < 1500; n++) {
                Node young = tree(1, n);
                young.padding = new byte[40_000];
                dirty += young.padding[n];
                young.padding[n + 1] = 1;
                switch (n % 4) {
                    case 0 -> old.left.right = young;
                    case 1 -> stored[n % 64] = young;
                    case 2 -> System.arraycopy(new Node[] {young}, 0, copied, n % 64, 1);
                    default -> inStatic = young;
                }
                if (n % 50 == 0) byIdentity.put(young.left, young.right);
                Node link = new Node();
                link.left = list;
                list = link;
            }
            System.out.println(Thread.holdsLock(old));
        }
        long total = sum(old) + sum(inStatic);
        for (int i = 0; i < 64; i++) total = 31 * total + sum(stored[i]) + sum(copied[i]);
        for (Object key : byIdentity.keySet().toArray()) total += byIdentity.get(key).value;
        for (; list != null; list = list.left) total++;
        System.out.println(total);
        System.out.println(dirty);
    }
}

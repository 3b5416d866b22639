/** The messages that say what was null. */
public class NullMessages {
    static class Node { Node next; int value; long[][] grid; Node next() { return next; } void take(int a, String[] b, Object c) {} }

    static Node root;
    Node head = new Node();

    void provoke(int way, Node node, int[] ints, Object[] objects) throws Exception {
        int index = 0;
        switch (way) {
            case 0 -> index = node.value;
            case 1 -> head.next.value = 1;
            case 2 -> root.take(1, null, null);
            case 3 -> head.next().next();
            case 4 -> index = ints.length;
            case 5 -> index = ints[0];
            case 6 -> objects[index] = "text";
            case 7 -> { head.grid = new long[2][]; head.grid[1][0] = 5; }
            case 8 -> { Node[] nodes = new Node[1]; index = nodes[index].value; }
            case 9 -> { synchronized (node) { index++; } }
            case 10 -> { Exception nothing = null; throw nothing; }
            case 11 -> { Integer boxed = null; index = boxed; }
            case 12 -> { Runnable task = null; task.run(); }
            case 13 -> index = (way > 0 ? node : root).value;
            case 14 -> index = ((Node) null).value;
            case 15 -> "text".concat(null);
            case 16 -> throw new NullPointerException();
            case 17 -> System.arraycopy(null, 0, ints, 0, 0);
            default -> { }
        }
    }

    public static void main(String[] args) throws Exception {
        NullMessages messages = new NullMessages();
        for (int pass = 0; pass < 2; pass++) {
            for (int way = 0; way < 18; way++) {
                try { messages.provoke(way, null, null, null); } catch (NullPointerException e) { System.out.println(e.getMessage()); }
            }
            for (int n = 0; n < 3000; n++) messages.provoke(-1, null, null, null);
        }
    }
}

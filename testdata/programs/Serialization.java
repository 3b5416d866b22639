import java.io.*;
import java.util.*;
import java.util.function.IntSupplier;

/** Object streams: the exact bytes, cycles, hooks, records and lambdas. */
public class Serialization {
    static class Plain { int fromConstructor = 5; }

    /** Its serialVersionUID is computed, from its members and from having a static initialiser. */
    static class Node extends Plain implements Serializable {
        static final Object UNRELATED = new Object();
        final long id;
        double[] weights = {0.5, -0.0};
        Thread.State state = Thread.State.BLOCKED;
        transient String note = "not written";
        Node next;

        Node(long id) { this.id = id; fromConstructor = 6; }

        private void writeObject(ObjectOutputStream out) throws IOException { out.defaultWriteObject(); out.writeFloat(1.5f); }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            note = String.valueOf(in.readFloat());
        }
    }

    record Point(int x, String label) implements Serializable {}

    static byte[] write(Object o) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(o); }
        return bytes.toByteArray();
    }

    static Object copy(Object o) throws Exception { return new ObjectInputStream(new ByteArrayInputStream(write(o))).readObject(); }

    public static void main(String[] args) throws Exception {
        Node node = new Node(1L << 40);
        node.next = node;
        System.out.println(HexFormat.of().formatHex(write(node)));
        Node read = (Node) copy(node);
        System.out.println(List.of(read.id, read.fromConstructor, read.note, read.state, read.next == read, read.weights[1]));
        System.out.println(copy(new TreeMap<>(Map.of("a", 1, "b", 2))));
        System.out.println(((Point) copy(new Point(3, "record"))).label());
        int captured = args.length + 42;
        System.out.println(((IntSupplier) copy((IntSupplier & Serializable) () -> captured)).getAsInt());
        try { write(new Plain()); } catch (NotSerializableException e) { System.out.println(e); }
    }
}

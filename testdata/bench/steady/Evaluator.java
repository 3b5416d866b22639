/** An interpreter that walks a syntax tree, with polymorphic calls and boxed values. */
public class Evaluator {
    interface Node { Object evaluate(Object[] frame); }

    record Literal(Object value) implements Node {
        public Object evaluate(Object[] frame) { return value; }
    }

    record Read(int slot) implements Node {
        public Object evaluate(Object[] frame) { return frame[slot]; }
    }

    record Write(int slot, Node value) implements Node {
        public Object evaluate(Object[] frame) { return frame[slot] = value.evaluate(frame); }
    }

    enum Operator { PLUS, TIMES, MODULO, LESS }

    record Binary(Operator operator, Node left, Node right) implements Node {
        public Object evaluate(Object[] frame) {
            Object a = left.evaluate(frame), b = right.evaluate(frame);
            if (!(a instanceof Long x && b instanceof Long y)) throw new IllegalArgumentException("not numbers");
            switch (operator) {
                case PLUS: return x + y;
                case TIMES: return x * y;
                case MODULO: return x % y;
                default: return x < y;
            }
        }
    }

    record While(Node condition, Node... body) implements Node {
        public Object evaluate(Object[] frame) {
            while ((Boolean) condition.evaluate(frame)) {
                for (Node statement : body) statement.evaluate(frame);
            }
            return null;
        }
    }

    static Node number(long n) { return new Literal(n); }

    public static void main(String[] args) {
        Node i = new Read(0), hash = new Read(1);
        Node mixed = new Binary(Operator.PLUS, new Binary(Operator.TIMES, hash, number(31)), i);
        Node program = new While(new Binary(Operator.LESS, i, number(25_000)),
                new Write(1, new Binary(Operator.MODULO, mixed, number(1_000_003))),
                new Write(0, new Binary(Operator.PLUS, i, number(1))));
        Object[] frame = {0L, 0L};
        program.evaluate(frame);
        System.out.println(frame[1]);
    }
}

import java.util.function.Consumer;
import java.util.function.Predicate;

/** A one-way constraint solver that plans and runs its updates, on a small collection class that takes lambdas. */
public class Constraints {
    static final class Bag<T> {
        private Object[] items = new Object[2];
        private int first, end;

        boolean isEmpty() { return first == end; }
        @SuppressWarnings("unchecked") T at(int i) { return (T) items[i]; }
        T removeFirst() { return at(first++); }

        void add(T item) {
            if (end == items.length) items = java.util.Arrays.copyOf(items, 2 * end);
            items[end++] = item;
        }

        void forEach(Consumer<T> action) {
            for (int i = first; i < end; i++) action.accept(at(i));
        }

        boolean all(Predicate<T> test) {
            for (int i = first; i < end; i++) {
                if (!test.test(at(i))) return false;
            }
            return true;
        }
    }

    static final class Variable {
        final Bag<Rule> readers = new Bag<>();
        int value, mark;
    }

    abstract static class Rule {
        final Bag<Variable> inputs = new Bag<>();
        final Variable output = new Variable();

        Rule(Variable... from) {
            for (Variable v : from) {
                inputs.add(v);
                v.readers.add(this);
            }
        }

        boolean isReady(int mark) { return output.mark != mark && inputs.all(v -> v.mark == mark); }
        abstract void execute();
    }

    static final class Equal extends Rule {
        Equal(Variable v) { super(v); }
        void execute() { output.value = inputs.at(0).value; }
    }

    static final class Scale extends Rule {
        Scale(Variable v, Variable factor) { super(v, factor); }
        void execute() { output.value = inputs.at(0).value * inputs.at(1).value + 1; }
    }

    static Bag<Rule> plan(Bag<Variable> sources, int mark) {
        Bag<Rule> plan = new Bag<>(), todo = new Bag<>();
        sources.forEach(v -> {
            v.mark = mark;
            v.readers.forEach(todo::add);
        });
        while (!todo.isEmpty()) {
            Rule rule = todo.removeFirst();
            if (rule.isReady(mark)) {
                plan.add(rule);
                rule.output.mark = mark;
                rule.output.readers.forEach(todo::add);
            }
        }
        return plan;
    }

    public static void main(String[] args) {
        Variable head = new Variable(), factor = new Variable(), tail = head;
        for (int i = 0; i < 600; i++) tail = (i % 4 == 0 ? new Scale(tail, factor) : new Equal(tail)).output;
        Bag<Variable> sources = new Bag<>();
        sources.add(head);
        sources.add(factor);
        long checksum = 0;
        for (int mark = 1; mark <= 30; mark++) {
            Bag<Rule> plan = plan(sources, mark);
            factor.value = 2 * mark + 1;
            for (int edit = 0; edit < 6; edit++) {
                head.value = edit;
                plan.forEach(Rule::execute);
                checksum = checksum * 31 + tail.value;
            }
        }
        System.out.println(checksum);
    }
}

/** Overflows the stack in a native method that compiled code does not really call. */
public class Deep {
    static int before, after;

    static void down(Object o) {
        before++;
        o.getClass();
        after++;
        down(o);
    }

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            try {
                down(args);
            } catch (StackOverflowError e) {
                System.out.println(before);
                System.out.println(after);
                System.out.println(e.getStackTrace()[0].getMethodName());
            }
        }
    }
}

/** Crossings LIBRARY KIND: many calls between Java and C that do next to nothing. */
public class Crossings {
    static native int add(int a, int b);

    static native int addThroughJava(int a, int b);

    static int sum(int a, int b) {
        return a + b;
    }

    public static void main(String[] args) {
        System.load(args[0]);
        int total = 0;
        for (int i = 0; i < 200_000; i++) {
            total = args[1].equals("call") ? add(total, 1) : addThroughJava(total, 1);
        }
        System.out.println(total);
    }
}

/** String concatenation through invokedynamic, and the strings that class files hold. */
public class Concatenation {
    static String label(int n, long wide) { return "#" + n + '/' + wide; }

    public static void main(String[] args) {
        byte b = -1; char c = '\u20ac'; float f = 0.1f; double d = -1e-7; boolean z = true; Object nothing = null;
        System.out.println(b + "," + c + "," + z + "," + nothing);
        System.out.println(f + "\u0001 and \u0002 are the recipe's own marks " + d);
        Object silent = new Object() { public String toString() { return null; } };
        System.out.println("<" + silent + ">");
        int hash = 0;
        for (int n = 0; n < 1200; n++) hash += label(-n, Long.MIN_VALUE + n).length();
        System.out.println(hash);

        String awkward = "nul \0, pair \ud83d\ude00, lone \ud800";
        System.out.println(awkward.length() + "/" + awkward.hashCode());
        String built = label(1, 2);
        System.out.println(built == "#1/2");
        System.out.println(built.intern() == "#1/2");
        String fresh = label(3, 4);
        System.out.println(fresh.intern() == fresh && fresh == "#3/4");
    }
}

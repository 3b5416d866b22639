package jit

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

type generator struct{ *rand.Rand }

var (
	wideTypes = []string{"int", "long", "float", "double"}
	allTypes  = append([]string{"byte", "char", "short"}, wideTypes...)
	constants = map[string][]string{
		"int":    {"0", "1", "(-1)", "2", "3", "7", "(-8)", "33", "255", "65536", "(-1000003)", "Integer.MIN_VALUE", "Integer.MAX_VALUE"},
		"long":   {"0L", "1L", "(-1L)", "2L", "10L", "(-7L)", "4294967295L", "(1L << 40)", "(-987654321987L)", "Long.MIN_VALUE", "Long.MAX_VALUE"},
		"float":  {"0f", "(-0f)", "1f", "(-2.5f)", "3e9f", "(-1e30f)", "Float.NaN", "Float.POSITIVE_INFINITY"},
		"double": {"0d", "(-0d)", "1d", "0.1", "(-3e9)", "1e19", "Double.NaN", "Double.NEGATIVE_INFINITY"},
	}
)

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// common is what all random programs have. Its nodes are for the collector to move, and its run prints
// the results of each method and then, if it has an argument, their ticks.
const common = `
long sum; Random next = this; boolean[] flags = new boolean[LENGTH];
void see(long v) { sum = sum * 31 + v; }
void see(double v) { see(Double.doubleToLongBits(v)); }
interface Weighty { int weight(); }
static class Node implements Weighty {
	int value; Node link;
	Node(int value, Node link) { this.value = value; this.link = link; }
	public int weight() { return value; }
	synchronized Node grown(int by) { return new Node(value + by, this); }
}
static class Heavy extends Node {
	Heavy(int value, Node link) { super(value, link); }
	public int weight() { return 2 * value + link.value; }
}
static final class Light extends Node {
	boolean seen; byte small; char letter;
	Light(int value, Node link) { super(value, link); }
	public int weight() { seen = !seen; small += value; letter -= value; return (seen ? small : letter); }
}
static class Plain extends Node { Plain(int value, Node link) { super(value, link); } }
static class Odd extends Heavy {
	Odd(int value, Node link) { super(value, link); }
	public int weight() { return value > 0 ? -value : super.weight(); }
}
static final class Cursor {
	final int[] elements; int next;
	Cursor(int[] elements) { this.elements = elements; }
	boolean hasNext() { return next < elements.length; }
	int take() { return elements[next++]; }
}
static final class Pair {
	long wide; double real; byte small = -3; char letter = 60000; Pair other;
	Pair(long wide, double real, Pair other) { this.wide = wide; this.real = real; this.other = other; }
	long sum() { return wide + (long) real + small + letter + (other == null ? 0 : other.wide + other.small); }
}
static boolean hasEnded(int v) { return true; }
static boolean isSmall(int v) { return v >= 0 && v < 7; }
static boolean isEither(int v, Node n) { return isSmall(v) || n instanceof Heavy; }
static Node orNull(Node n, int v) { return isSmall(v) ? new Plain(v, n) : null; }
Node nodeField = new Node(1, null); Node[] nodes = {nodeField, new Heavy(2, nodeField), null, nodeField};
Node[] crowd = {nodeField, nodes[1], new Light(3, null), new Plain(4, nodeField), new Odd(-5, nodeField), new Light(6, null)};
Object[] heavies = new Heavy[2]; Object thing = intArray;
static Node elsewhere(Node node, int depth) { return depth > 0 ? elsewhere(node, depth - 1) : new Node(depth, node); }
Node through(Node a, Node b) { Node c = elsewhere(a, 2); c.value += b.value; return c; }
void seeArrays() {
	for (int i = 0; i < LENGTH; i++) {
		see(byteArray[i] + 3L * charArray[i] + 5L * shortArray[i] + 7L * intArray[i] + longArray[i] + (flags[i] ? 1 : 0));
		see(floatArray[i] + doubleArray[i]);
	}
}
static final int LENGTH = 45;
static final byte[] BYTES = "a text of some length, and a few odd \u00e9\u0080 bytes".getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
static final char[] CHARS = "a text of some length, and one odd \u00ff\u0100 char \uffff.".toCharArray();
{ System.arraycopy(BYTES, 0, byteArray, 0, 33); System.arraycopy(CHARS, 0, charArray, 0, 40); }
static boolean again;
static boolean wantsAnother(int method) { return again; }
static void run(int methods, boolean countsTicks) {
	int[] ints = {0, 1, -1, 2, 6, -77777, Integer.MIN_VALUE, Integer.MAX_VALUE};
	long[] longs = {3, -1, 0, Long.MIN_VALUE, 1234567890123L};
	double[] doubles = {1.5, Double.NaN, -0.0, -1e300, 12345.678, 4e9, -3};
	long[][] sums = new long[methods][40];
	long[] ticks = new long[methods];
	for (int m = 0; m < methods; m++) {
		for (int cycle = 0; wantsAnother(m) || cycle < 4; cycle++) {
			for (int i = 0; i < 40; i++) {
				Random r = new Random();
				long start = System.nanoTime();
				r.call(m, i % 3 * 2, ints[i % 8], longs[i % 5], (float) doubles[i / 3 % 7], doubles[i % 7]);
				long spent = System.nanoTime() - start;
				if (cycle > 0 && sums[m][i] != r.sum) throw new Error("m" + m + " changes in cycle " + cycle);
				sums[m][i] = r.sum;
				ticks[m] = 31 * ticks[m] + spent;
			}
		}
		System.out.println(java.util.Arrays.hashCode(sums[m]));
	}
	for (int m = 0; m < methods && countsTicks; m++) System.out.println(ticks[m]);
}
`

func (g generator) program(methods int) string {
	var b strings.Builder
	b.WriteString("public class Random {\n")
	for _, t := range allTypes {
		fmt.Fprintf(&b, "%s %[1]sField; static %[1]s %[1]sStatic; { %[1]sStatic = 0; } %[1]s[] %[1]sArray = new %[1]s[LENGTH];\n", t)
		b.WriteString(strings.ReplaceAll("T TCall(T a, long b) { sum = sum * 3 + b; return a; }\n", "T", t))
	}
	b.WriteString(common)
	const parameters = "int first, int int0, long long0, float float0, double double0"
	calls := ""
	for i := range methods {
		calls += fmt.Sprintf("case %d: m%[1]d(first, int0, long0, float0, double0); break;\n", i)
		fmt.Fprintf(&b, "void m%d(%s) {\n", i, parameters)
		b.WriteString("int int1 = 5, int2 = ~int0; long long1 = -9, long2 = long0 * 77; float float1 = 2, float2 = -float0; double double1 = 7, double2 = 1 / double0;\n")
		b.WriteString("Random other = int0 == 2 ? null : this; Node node0 = nodeField, node1 = new Node(int0, node0);\n")
		for n := range 6 { // Optimised code ends at the first exception, so some calls start further on.
			fmt.Fprintf(&b, "if (first <= %d) try { %s } catch (RuntimeException e) { see(e.getClass().getName().length()); }\n", n, g.statement(2))
		}
		for _, t := range wideTypes {
			b.WriteString(strings.ReplaceAll("see(T0); see(T1); see(T2);", "T", t))
		}
		b.WriteString("see(node0 == null ? 0 : node0.value); see(node1 == null ? 0 : node1.value);\n}\n")
	}
	fmt.Fprintf(&b, "void call(int m, %s) { switch (m) {\n%s} seeArrays(); }\n", parameters, calls)
	fmt.Fprintf(&b, "public static void main(String[] args) { run(%d, args.length > 0); }\n}\n", methods)
	return b.String()
}

func (g generator) node(depth int) string {
	if depth <= 0 {
		return g.pick("node0", "node1", "node1", "nodeField")
	}
	inner := func() string { return g.node(depth - 1) }
	switch g.IntN(10) {
	case 7:
		return fmt.Sprintf("crowd[(int0 & 15) %% %d]", 2+g.IntN(5))
	case 0, 1:
		return fmt.Sprintf("((Node) new %s(%s, %s))", g.pick("Node", "Heavy", "Light"), g.expression("int", depth-1), inner())
	case 2:
		return fmt.Sprintf("%s.grown(%s)", inner(), g.expression("int", depth-1))
	case 3:
		return fmt.Sprintf("through(%s, %s)", inner(), inner())
	case 4:
		return fmt.Sprintf("(%s = %s)", g.pick("node0", "node1", "nodeField", "nodes[int1 & 3]", "node1.link"), inner())
	case 5:
		return fmt.Sprintf("(%s instanceof %s ? %s : %s)", inner(), g.pick("Heavy", "Light", "Weighty"), inner(), inner())
	case 6:
		return g.pick("nodes[int0 & 3]", "node1.link", "((Node) (Heavy) nodes[int2 & 1])", "((Node) (heavies[int0 & 1] = nodes[int2 & 1]))")
	}
	return inner()
}

// arrayLoop has the shapes that are done with vectors, and some that nearly are.
func (g generator) arrayLoop() string {
	index := func() string { return g.pick("i", "i", "i", "j", "i + 1", "i + from", "i - 2", "2 * i") }
	test := func() string {
		return g.pick(
			"byteArray[@] != BYTES[@]", "charArray[@] != CHARS[@]", "(byteArray[@] & 255) != (BYTES[@] & 255)", "(byteArray[@] & 255) != BYTES[@]",
			"intArray[@] != intArray[@]", "BYTES[@] == key", "(BYTES[@] & 255) == key", "key == CHARS[@]", "shortArray[@] == key", "intArray[@] == key",
			"BYTES[@] < 0", "byteArray[@] >= 0", "CHARS[@] > 255", "CHARS[@] >= 120", "charArray[@] > 40000", "j == 30", "j < from")
	}
	work := func() string {
		t := g.pick(allTypes...)
		return g.pick(
			fmt.Sprintf("%sArray[@] = (%[1]s) %s;", t, g.pick("key", "key", "long0", "double0", "i")), "flags[@] = true;",
			"charArray[@] = (char) (BYTES[@] & 255);", "shortArray[@] = (short) (byteArray[@] & 255);", "charArray[@] = (char) BYTES[@];",
			"byteArray[@] = (byte) CHARS[@];", "byteArray[@] = (byte) charArray[@];", "byteArray[@] = byteArray[@];",
			"h = 31 * h + BYTES[@];", "h = h * 31 + (byteArray[@] & 255);", "h = 31 * h + Byte.toUnsignedInt(BYTES[@]);", "h = 31 * h + CHARS[@];", "h = 33 * h + BYTES[@];")
	}
	body := g.pick("if ("+test()+") break;", work(), "if ("+test()+") break; "+work(), work()+" if ("+test()+") break;", work()+work())
	for strings.Contains(body, "@") {
		body = strings.Replace(body, "@", index(), 1)
	}
	return fmt.Sprintf("{ int from = %s, to = %s, key = %s, h = int2, i = from, j = %s; try { for (; i < 99 && i %s to; i++, j++) { %s } } finally { see(h); see(i); see(j); } }",
		g.pick("0", "2", "int0 & 3"), g.pick("LENGTH", "40", "int0 & 63", "(int) long0 & 31", "20 + int0"), g.pick("int0", "'f'", "233", "-23", "256", "'f' + 256", "0"),
		g.pick("0", "1", "7"), g.pick("<", "<", "<=", "!="), body)
}

// elementwiseLoop stores a formula of elements. Its arrays may be one, with a source just behind or ahead of the target.
func (g generator) elementwiseLoop() string {
	t := g.pick(allTypes...)
	var formula func(depth int) string
	formula = func(depth int) string {
		if depth == 0 {
			return g.pick("x[i]", "x[i]", "y[i]", "y[i]", "y[i - 1]", "y[i + 1]", "y[i - 3]", "z[i]", "z[i + by]", "k", "3")
		}
		left := formula(depth - 1)
		switch {
		case t != "float" && t != "double" && g.IntN(4) == 0:
			return fmt.Sprintf("(%s %s %s)", left, g.pick("<<", ">>", ">>>"), g.pick("1", "7", "33"))
		case t != "float" && t != "double":
			return fmt.Sprintf("(%s %s %s)", left, g.pick("+", "-", "*", "&", "|", "^"), formula(g.IntN(depth)))
		case t == "double" && g.IntN(6) == 0:
			return "Math.sqrt(" + left + ")"
		}
		return fmt.Sprintf("(%s %s %s)", left, g.pick("+", "-", "*", "/"), formula(g.IntN(depth)))
	}
	const loop = `{ T[] x = TArray; T k = (T) (long0 + 5); int by = int0 & 1, i = 0;
		for (; i < LENGTH; i++) x[i] += (T) (i * 1234567L - 77 * long0);
		T[] y = %s, z = x.clone();
		try { for (i = 3; i < %s; i++) x[i] = (T) %s; } finally { see(i); } }`
	return fmt.Sprintf(strings.NewReplacer("LENGTH", "LENGTH", "T", t).Replace(loop),
		g.pick("x", "x.clone()", "int0 > 0 ? x : x.clone()"), g.pick("44", "LENGTH", "30 + (int0 & 15)"), formula(1+g.IntN(4)))
}

// countedLoop has invariants to hoist and bounds to check ahead, and stores, casts and rare calls that
// must keep some of them in the loop. Some of its arguments make it fail halfway, or run no round.
func (g generator) countedLoop(depth int) string {
	index := func() string {
		return g.pick("k", "k", "k + 1", "k - 1", "k + int1", "k - int1", "int1 + k - 3", "3", "int0 & 63")
	}
	work := func() string {
		switch g.IntN(8) {
		case 0:
			return fmt.Sprintf("%s = %s;", g.pick("node0.value", "node1.value", "nodeField.value", "intField", "next.intField", "intStatic"), g.pick("k", "t", "t + 1"))
		case 1:
			return "t += " + g.pick("node0.value", "node1.value", "node1.link.value", "other.intField", "intField", "intStatic", "node1.weight()", "crowd[(k & 63) % 3].weight()") + ";"
		case 2:
			return fmt.Sprintf("%s[%s] += t;", g.pick("intArray", "longArray", "floatArray", "byteArray", "charArray"), index())
		case 3:
			return fmt.Sprintf("t = t * 3 + (int) %s[%s];", g.pick("intArray", "longArray", "floatArray", "BYTES", "shortArray"), index())
		case 4:
			return g.pick("t = Math.max(t, k * 5 % 7);", "t ^= (k & 1) == 0 ? int0 : k;", "t = Integer.rotateLeft(t, 5) + k;",
				"t += (t >>> 1) / 7 + (t >>> 32) % 8 + (t & 0x7fffffff) % 2147483647 + (t >>> 1) / 1073741825 + (char) t % 16 + k / 4 + k % 10;", "t += (int) Long.rotateRight(long0 + t, 17);")
		case 5:
			return g.pick("if (k == 9) node0 = through(node0, nodeField);", "if (t == int0) break;", "if ((k & 3) == 1) continue;", "node0 = new Plain(k, node0);", "if (double0 < k) t++;")
		case 6:
			return g.pick("thing = int0 > 1 ? node0 : intArray;", "if (thing instanceof Node n) t += n.link.value;", "if (thing instanceof int[] a) t += a[k];", "if (other != null) t += other.next.intField;")
		}
		return g.pick("if (c.hasNext()) t += c.take();", "for (Cursor d = new Cursor(intArray); d.hasNext() && d.next < 5; ) t += d.take();", "for (int n = 0; n < 6; n++) t += intArray[n + k] * intField;")
	}
	body := work() + work() + work()
	if g.IntN(3) == 0 {
		body += g.statement(0)
	}
	if g.IntN(3) == 0 { // Once it is inlined, this loop is seen to have no second round.
		body += "for (int n = 0; isSmall(6 + n * 7); n = 1) { if (hasEnded(++t)) break; } intStatic++; for (int n = 0; n < 9; n++) t += next.intField + intArray[n];"
	}
	head := g.pick("k = 5; k < 35; k++", "k = 5; k <= 30 + int0 % 16; k += 2", "k = int0 % 8; k < intArray.length - 5; k++", "k = 38; k >= 5; k--",
		"k = 39 + int0 % 8; k > 4; k -= 3", "k = 5; k < (int0 & 63); k++", "k = 6; int0 > k && k < 60 && k > 0; k += 1 << 30")
	return fmt.Sprintf("{ int k = 0, t = %d; Cursor c = new Cursor(intArray); try { for (%s) { %s } } finally { see(t); see(k); see(c.next); } }", depth, head, body)
}

// temporaries makes objects that mostly do not escape, and reads them after what may leave the code.
func (g generator) temporaries() string {
	change := func() string {
		return g.pick("p.wide += long0;", "q.real = p.real * 2;", "p.small++;", "p.other = q;", "q.other = null;", "if (int0 > 0) p.wide = 3;",
			"q.letter ^= int1;", "p.other = p;", "p.wide /= int0;", "q.small += intArray[int0 & 63];", "if (int0 == 6) thing = q;", "sum += q.wide;")
	}
	return fmt.Sprintf("{ Pair p = new Pair(%s, double0, null), q = new Pair(long1, %s, p); try { %s } finally { sum += p.sum() + 3 * q.sum(); } }",
		g.expression("long", 1), g.expression("double", 1), change()+change()+change()+change())
}

// arraycopy may overlap, be out of bounds or meet an element of the wrong class. The loads around it must not be shared.
func (g generator) arraycopy() string {
	pair := strings.Fields(g.pick("intArray intArray", "BYTES byteArray", "CHARS charArray", "longArray longArray", "crowd nodes", "nodes heavies", "thing intArray"))
	number := func() string { return g.pick("0", "1", "int0 & 3", "int0 % 32", "(int) long0") }
	const look = "see(intArray[2] + byteArray[1] + charArray[1] + longArray[2] + (nodes[1] == crowd[1] ? 1 : 0));"
	return fmt.Sprintf("{ intArray[1] += int0; longArray[1]++; %s System.arraycopy(%s, %s, %s, %s, %s); %[1]s }", look, pair[0], number(), pair[1], number(), number())
}

func (g generator) statement(depth int) string {
	inner := func() string { return g.statement(depth-1) + g.statement(depth-1) }
	choice := g.IntN(20)
	switch {
	case depth == 0 || choice < 3:
		return fmt.Sprintf("see(%s);\n", g.expression(g.pick(wideTypes...), 4))
	case choice < 5:
		t := g.pick(wideTypes...)
		return fmt.Sprintf("%s %s %s;\n", g.variable(t, 1), g.pick("+=", "-="), g.expression(t, 3))
	case choice == 5:
		return fmt.Sprintf("if (%s) { %s } else { %s }", g.condition(2), inner(), inner())
	case choice > 17:
		return g.elementwiseLoop()
	case choice > 15:
		return g.temporaries()
	case choice == 15:
		return g.arraycopy()
	case choice > 11:
		return g.countedLoop(depth)
	case choice > 8:
		return g.arrayLoop()
	case choice == 8:
		return fmt.Sprintf("synchronized (%s) { %s }", g.node(2), inner())
	case choice == 6:
		return fmt.Sprintf("{ int n%d = 0; do { %s } while (++n%[1]d < 3 && %[3]s); }", depth, inner(), g.condition(1))
	}
	text, key := "switch ("+g.expression("int", 1)+") {", -g.IntN(5)
	for range g.IntN(12) {
		text += fmt.Sprintf("case %d: see(%[1]d); %s", key, g.pick("", "break;"))
		key += []int{1, 1, 1, 2, 5, 65536}[g.IntN(6)]
	}
	return text + "default: " + inner() + "}"
}

func (g generator) condition(depth int) string {
	if g.IntN(4) == 0 {
		return fmt.Sprintf(g.pick("isSmall(%s)", "!isEither(%s, node1)", "orNull(node0, %s) != null", "Integer.compare(%s, int1) > 0"), g.expression("int", depth))
	}
	t := g.pick(wideTypes...)
	return fmt.Sprintf("%s(%s %s %s)", g.pick("", "!"), g.expression(t, depth), g.pick("==", "!=", "<", "<=", ">", ">="), g.expression(t, depth))
}

func (g generator) variable(t string, depth int) string {
	choice := g.IntN(10)
	if choice < 6 {
		return t + g.pick("0", "1", "2")
	}
	if t == "int" {
		t = g.pick("int", "byte", "char", "short")
	}
	switch choice {
	case 6:
		return t + "Static"
	case 7:
		return g.pick("", "next.", "other.") + t + "Field"
	}
	return fmt.Sprintf("%sArray[%s]", t, g.pick("3", "7", "int1 & 7", "int0 & 64", g.expression("int", depth-1)+" & 7"))
}

func (g generator) operator(t string) string {
	if t == "int" || t == "long" {
		return g.pick("+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "^", "<<", ">>", ">>>")
	}
	return g.pick("+", "+", "-", "-", "*", "*", "/", "%")
}

func (g generator) expression(t string, depth int) string {
	if depth <= 0 {
		return g.pick(t+"0", t+"1", t+"2", g.pick(constants[t]...))
	}
	inner := func() string { return g.expression(t, depth-1) }
	switch g.IntN(18) {
	case 17:
		class, argument := "Integer", g.expression("int", depth-1)
		if g.IntN(2) == 0 {
			class, argument = "Long", g.expression("long", depth-1)
		}
		method := g.pick("bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros", "reverseBytes")
		return fmt.Sprintf(g.pick("((%s) %s.%s(%s))", "((%s) Math.multiplyHigh(long2, %s.%s(%s)))"), t, class, method, argument)
	case 16:
		return fmt.Sprintf(g.pick("((%s) %s.weight())", "((%s) ((Weighty) %s).weight())", "((%s) %s.value)"), t, g.node(depth))
	case 0:
		return fmt.Sprintf("((%s) (%s) %s)", t, g.pick(allTypes...), g.expression(g.pick(wideTypes...), depth-1))
	case 1:
		return fmt.Sprintf("((%s) %s)", t, g.expression(g.pick(wideTypes...), depth-1))
	case 2:
		return fmt.Sprintf("(%s ? %s : %s)", g.condition(depth-2), inner(), inner())
	case 3:
		return fmt.Sprintf("((%s) (%s %s= %s))", t, g.variable(t, depth), g.operator(t), inner())
	case 4:
		return fmt.Sprintf("(%s%d = %s)", t, g.IntN(3), inner())
	case 5:
		return fmt.Sprintf("((%s) (%s%s))", t, g.variable(t, depth), g.pick("++", "--"))
	case 6, 7:
		return fmt.Sprintf("((%s) %s)", t, g.variable(t, depth))
	case 8:
		return fmt.Sprintf("%s%sCall(%s, %s)", g.pick("", "", "other."), t, inner(), g.expression("long", depth-2))
	case 9:
		return "(- " + inner() + ")"
	case 10:
		return fmt.Sprintf("(%s %s %s)", inner(), g.pick("/", "%", "*"), g.pick(constants[t][1:]...))
	case 11: // leans to the right, so that all its left operands wait in registers
		text := inner()
		for range g.IntN(20) {
			text = fmt.Sprintf("((%s - %s%d) %s %s)", g.expression(t, 0), t, g.IntN(3), g.pick("+", "-"), text)
		}
		return text
	}
	return fmt.Sprintf("(%s %s %s)", inner(), g.operator(t), inner())
}

package jit

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/javatest"
)

var randomPrograms = flag.Int("programs", 1, "how many random programs to compare with java")

// Hand-written programs seldom run out of registers, or change a local while its old value is on the
// operand stack, or throw with much else there. These do little else.
func TestRandomProgramsMatchJava(t *testing.T) {
	t.Parallel()
	for seed := range *randomPrograms {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { compareRandomProgram(t, seed) })
	}
}

func compareRandomProgram(t *testing.T, seed int) {
	g := generator{rand.New(rand.NewPCG(uint64(seed), 0))}
	classes := javatest.CompileText(t, "Random.java", g.program())
	want := javatest.Java(t, "-Xint", "-cp", classes, "Random")
	// A seed ends quanta at random accesses, and the stressed collector at most allocations: each
	// is an exit from optimised code.
	got := start(t, CacheSize, "-Xcomp", "-cp", classes, "Random").finish()
	stressed := start(t, CacheSize, "-Xcomp", "--seed", fmt.Sprint(seed), "-cp", classes, "Random")
	stressed.machine.Hooks.MainClass = func(*vm.Class) { stressed.machine.Heap.Stress() }
	stressed.machine.Hooks.TurnEnded = func(*vm.Thread, int64) { stressed.machine.Collect(heap.Minor) }
	if other := stressed.finish(); other != got {
		t.Errorf("seed %d, in %s: the output changes with forced exits and collections", seed, classes)
	}
	wantLines, gotLines := strings.Split(want.Stdout, "\n"), strings.Split(got, "\n")
	if want.ExitCode != 0 || len(wantLines) != randomMethods+1 || len(gotLines) != len(wantLines) {
		t.Fatalf("seed %d, in %s:\nvmdbg: %+v\njava: %+v", seed, classes, got, want)
	}
	for i := range wantLines {
		if gotLines[i] != wantLines[i] {
			t.Errorf("seed %d, in %s: method m%d gives %s, and with java %s", seed, classes, i, gotLines[i], wantLines[i])
		}
	}
}

const randomMethods = 120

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

func (g generator) program() string {
	var b strings.Builder
	b.WriteString("public class Random {\nlong sum; Random next = this;\n")
	for _, t := range allTypes {
		b.WriteString(strings.ReplaceAll("T TField; static T TStatic; T[] TArray = new T[8]; T TCall(T a, long b) { sum = sum * 3 + b; return a; }\n", "T", t))
	}
	b.WriteString("void see(long v) { sum = sum * 31 + v; }\nvoid see(double v) { see(Double.doubleToLongBits(v)); }\n")
	for i := range randomMethods {
		fmt.Fprintf(&b, "void m%d(int int0, long long0, float float0, double double0) {\n", i)
		b.WriteString("int int1 = 5, int2 = ~int0; long long1 = -9, long2 = long0 * 77; float float1 = 2, float2 = -float0; double double1 = 7, double2 = 1 / double0;\n")
		b.WriteString("Random other = int0 == 2 ? null : this;\n")
		for range 6 {
			fmt.Fprintf(&b, "try { %s } catch (RuntimeException e) { see(e.getClass().getName().length()); }\n", g.statement(2))
		}
		for _, t := range wideTypes {
			b.WriteString(strings.ReplaceAll("see(T0); see(T1); see(T2);", "T", t))
		}
		b.WriteString("}\n")
	}
	b.WriteString(`public static void main(String[] args) {
		int[] ints = {0, 1, -1, 2, 6, -77777, Integer.MIN_VALUE, Integer.MAX_VALUE};
		long[] longs = {3, -1, 0, Long.MIN_VALUE, 1234567890123L};
		double[] doubles = {1.5, Double.NaN, -0.0, -1e300, 12345.678, 4e9, -3};
		Random r = new Random();
	`)
	for i := range randomMethods {
		fmt.Fprintf(&b, "for (int i = 0; i < 200; i++) r.m%d(ints[i %% 8], longs[i %% 5], (float) doubles[i / 3 %% 7], doubles[i %% 7]);\n", i)
		b.WriteString("System.out.println(r.sum); r = new Random();\n")
	}
	return b.String() + "}}\n"
}

func (g generator) statement(depth int) string {
	inner := func() string { return g.statement(depth-1) + g.statement(depth-1) }
	switch choice := g.IntN(8); {
	case depth == 0 || choice < 3:
		return fmt.Sprintf("see(%s);\n", g.expression(g.pick(wideTypes...), 4))
	case choice < 5:
		t := g.pick(wideTypes...)
		return fmt.Sprintf("%s %s %s;\n", g.variable(t, 1), g.pick("+=", "-="), g.expression(t, 3))
	case choice == 5:
		return fmt.Sprintf("if (%s) { %s } else { %s }", g.condition(2), inner(), inner())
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
	return fmt.Sprintf("%sArray[%s]", t, g.pick("3", "7", "int1 & 7", "int0 & 8", g.expression("int", depth-1)+" & 7"))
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
	switch g.IntN(16) {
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

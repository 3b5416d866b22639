package debugger_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func (d driver) eval(depth int, expression string) debugger.Value {
	d.t.Helper()
	value, err := d.Evaluate(d.t.Context(), d.at(depth), expression)
	d.ok(err)
	return value
}

// A composer makes random expressions that javac accepts.
type composer struct{ *rand.Rand }

func (c composer) pick(words string) string {
	all := strings.Fields(words)
	return all[c.IntN(len(all))]
}

func (c composer) integral(depth int) string {
	switch c.IntN(7) * min(depth, 1) {
	case 0, 1:
		return c.pick("b s c i j boxed cells[1] 'a' 0x7fffffff 017 0b11 1_000L 33 Long.MIN_VALUE cells.length")
	case 2:
		return c.pick("- ~ +") + "(" + c.integral(depth-1) + ")"
	case 3:
		return "(" + c.pick("byte short char int long") + ") (0 + " + c.number(depth-1) + ")"
	case 4:
		return "(" + c.truth(depth-1) + " ? " + c.integral(depth-1) + " : " + c.integral(depth-1) + ")"
	case 5:
		return c.integral(depth-1) + " " + c.pick("/ %") + " " + c.pick("b i j -1")
	}
	return "(" + c.integral(depth-1) + " " + c.pick("+ - * & | ^ << >> >>>") + " " + c.integral(depth-1) + ")"
}

func (c composer) number(depth int) string {
	switch c.IntN(5) * min(depth, 1) {
	case 0:
		return c.pick("f d 1e20 .5f 0x1p-2 Double.NaN 0.0 i")
	case 1:
		return c.integral(depth)
	case 2:
		return "Math." + c.pick("min max") + "(" + c.number(depth-1) + ", " + c.number(depth-1) + ")"
	case 3:
		return "(" + c.truth(depth-1) + " ? " + c.number(depth-1) + " : " + c.number(depth-1) + ")"
	}
	return c.number(depth-1) + " " + c.pick("+ - *") + " " + c.number(depth-1) + " " + c.pick("/ %") + " " + c.pick("f d 0f")
}

func (c composer) truth(depth int) string {
	switch c.IntN(3) * min(depth, 1) {
	case 0:
		return c.pick("true z !z")
	case 1:
		return c.truth(depth-1) + " " + c.pick("&& || ^ & |") + " " + c.truth(depth-1)
	}
	return "0 + " + c.number(depth-1) + " " + c.pick("< <= > >= == !=") + " " + c.number(depth-1)
}

const typingProgram = `import java.util.*;
public class Typing {
    static String f(Object o) { return "Object"; }
    static String f(String s) { return "String"; }
    static String f(long n) { return "long"; }
    static String f(int... n) { return "ints" + n.length; }
    static void show(Object o) {
        Object bits = o instanceof Float x ? (Object) Float.floatToIntBits(x) : o instanceof Double x ? (Object) Double.doubleToLongBits(x) : o instanceof Character x ? (Object) (int) x : o;
        System.out.println(o.getClass().getSimpleName().toLowerCase().substring(0, 3) + " " + bits);
    }
    public static void main(String[] args) {
        byte b = -7; short s = 300; char c = 65000; int i = -123456789; long j = 1L << 40; float f = 0.1f; double d = -2.5;
        boolean z = false; Integer boxed = 9; int[] cells = {4, 5}; Object text = "t"; String none = null; List<String> list = List.of("a");
        Thread.yield();
        %s
    }
}`

func TestExpressionsAgreeWithJava(t *testing.T) {
	t.Parallel()
	expressions := []string{
		`f(text)`, `f((String) text)`, `f(list.get(0))`, `f(b)`, `f(boxed)`, `f(1.5)`, `f(1, 2)`, `f()`, `f(none)`, `f(cells)`,
		`1 + 2 + "x" + 1 + 2 + 'c' + none + z + f + boxed + list`, `text instanceof Comparable`, `none instanceof String`,
		`cells instanceof Object`, `(int) (Object) boxed`, `(long) boxed`, `-2147483648 / -1`, `"\101\s\u0042".length()`,
		`String.join("-", "a", "b")`, `new StringBuilder("a").append(c > 0).append(1.0f).toString()`, `Map.Entry.class.getName()`,
		`z ? 'a' : 98`, `(i) - 1`, `i < j == z`,
	}
	for c := (composer{rand.New(rand.NewPCG(1, 2))}); len(expressions) < 400; {
		expressions = append(expressions, c.integral(3), c.number(3), c.truth(3))
	}
	classes := javatest.CompileText(t, "Typing.java", fmt.Sprintf(typingProgram, "show("+strings.Join(expressions, ");\nshow(")+");"))
	want := strings.Split(javatest.Java(t, "-cp", classes, "Typing").Stdout, "\n")
	d := start(t, "-Xint", "-cp", classes, "Typing")
	d.runTo("Typing.java:14")
	for i, expression := range expressions {
		v := d.eval(0, expression)
		if bits := map[string]string{"float": "Float.floatToIntBits", "double": "Double.doubleToLongBits", "char": "(int) "}[v.Type]; bits != "" {
			v.Text = d.eval(0, bits+"("+expression+")").Text
		}
		if v.Summary != "" { // a box
			v.Text = v.Summary
		}
		if got := strings.ToLower(strings.TrimPrefix(v.Type, "java.lang."))[:3] + " " + v.Text; got != want[i] {
			t.Errorf("%s is %s, want %s", expression, got, want[i])
		}
	}

	// Nonsense must give errors, never a panic.
	c, failures := composer{rand.New(rand.NewPCG(3, 4))}, 0
	for range 20_000 {
		var text string
		for range 1 + c.IntN(4) {
			text += c.pick(`i z none null text cells list args boxed "s" this super Typing String $0 #1 f(null) f() nothing() int[] 1.5 Thread.yield()`) +
				c.pick(`+ . .length+ [0]. ? : == && || = += ?null: ?z: (int) &&(String) &&!`) + " "
		}
		text += c.pick(`i z none null text cells class length toString() value "s"`)
		_, err := d.Evaluate(t.Context(), d.at(0), text)
		if _, alsoErr := d.Assign(t.Context(), d.at(0), text); err != nil && alsoErr != nil {
			failures++
		}
		d.CompleteExpression(d.at(0), text)
	}
	if failures == 0 || failures == 20_000 {
		t.Errorf("%d of the random expressions failed", failures)
	}
}

const hotProgram = `public class Hot {
    static volatile int turns;
    static void rare() { }
    static String sum(int step, String label) {
        long total = 0;
        for (int i = 0; i < 200_000; i++) { if (i == 150_000) rare(); total += step; }
        return label + total;
    }
    static void spin() { for (;;) { } }
    static int busy() { int n = 0; for (int i = 0; i < 100_000; i++) n += i; return n; }
    public static void main(String[] args) throws Exception {
        StringBuffer order = new StringBuffer();
        Thread other = new Thread(() -> { for (int i = 0; i < 3000; i++) if (++turns % 100 == 0) order.append('b'); });
        other.start();
        for (int i = 0; i < 3000; i++) if (++turns % 100 == 0) order.append('a');
        other.join();
        String result = sum(1, "old"), schedule = order + " " + System.nanoTime();
        rare();
    }
}`

func startHot(t *testing.T, options ...string) driver {
	return start(t, append(options, "-cp", javatest.CompileText(t, "Hot.java", hotProgram), "Hot")...)
}

func TestSetInACompiledCaller(t *testing.T) {
	t.Parallel()
	d := startHot(t)
	d.compiles = runtime.GOARCH == "amd64"
	d.runTo("Hot.rare")
	d.equal(d.eval(1, "total + i").Text, 300_000)
	d.wantMachineCode(1)
	for _, assignment := range []string{"step = 3", `label = new String("new")`} {
		_, err := d.Assign(t.Context(), d.at(1), assignment)
		d.ok(err)
	}
	d.equal(d.frames()[1].Kind, debugger.Interpreted)
	d.eval(0, "System.gc()")
	d.runTo("Hot.java:18")
	d.equal(d.eval(0, "result").Text, "new300000")
}

func TestCallsLeaveTheScheduleAndTheClock(t *testing.T) {
	t.Parallel()
	var schedules []string
	for _, condition := range []string{"", "busy() == 0"} {
		d := startHot(t, "--seed", "7")
		if condition != "" {
			d.set(debugger.BreakpointRequest{Location: "StringBuffer.append(char)", Trigger: debugger.Trigger{Condition: "Hot." + condition}})
		}
		d.runTo("Hot.java:18")
		schedules = append(schedules, d.eval(0, "schedule").Text)
	}
	if schedules[0] != schedules[1] {
		t.Errorf("the schedules differ: %q", schedules)
	}
}

func TestCallCanBeInterruptedAndCanEndTheProgram(t *testing.T) {
	t.Parallel()
	d := startHot(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := d.Evaluate(ctx, d.at(0), "spin()")
	d.refuses(err, "was interrupted")
	_, err = d.Evaluate(t.Context(), d.at(0), "System.in.read()")
	d.refuses(err, "would block")
	d.ok(d.Input("x"))
	d.equal(d.eval(0, "(char) System.in.read()").Text, "x")
	d.equal(slices.Contains(d.CompleteExpression(d.at(0), "1+Hot.tu"), "1+Hot.turns"), true)
	_, err = d.Evaluate(t.Context(), d.at(0), "Runtime.getRuntime().halt(3)")
	d.refuses(err, "the program has ended")
	d.equal(d.Status().State, debugger.Exited)
}

func TestWatchTouchesOnlyTheMethodsThatAccessItsField(t *testing.T) {
	t.Parallel()
	d := startHot(t, "-Xcomp")
	d.runTo("Hot.rare")
	before := d.Regions()
	d.set(debugger.BreakpointRequest{Kind: debugger.Watch, Location: "Hot.turns"})
	var dropped []string
	for i, r := range d.Regions()[:len(before)] {
		if r.Dropped != before[i].Dropped {
			dropped = append(dropped, r.Method.Short())
		}
	}
	slices.Sort(dropped)
	if runtime.GOARCH == "amd64" {
		d.equal(slices.Compact(dropped), "[Hot.lambda$main$0 Hot.main]")
	}
}

package debugger_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func (d driver) back(kind debugger.StepKind, count int) *debugger.Stop {
	d.t.Helper()
	return d.run(func(ctx context.Context) (*debugger.Stop, error) { return d.StepBack(ctx, kind, count) })
}

func (d driver) backTo(want string) *debugger.Stop {
	d.t.Helper()
	stop := d.run(d.ContinueBack)
	d.equal(show(stop), want)
	return stop
}

func (d driver) textOf(expression string) string {
	d.t.Helper()
	value, err := d.Evaluate(d.t.Context(), d.Selected(), expression)
	d.ok(err)
	return value.Text
}

func (d driver) change(assignment string) {
	d.t.Helper()
	_, err := d.Assign(d.t.Context(), d.Selected(), assignment)
	d.ok(err)
}

func place(stop *debugger.Stop) string {
	return fmt.Sprintf("%s %s:%d@%d", stop.Thread, stop.Frame.Method.Name, stop.Frame.Line, stop.Frame.BCI)
}

// wholeState spells every thread's frames, and the objects that they and some expressions lead to.
// Objects are named by their numbers, which must therefore come back too.
func (d driver) wholeState(roots ...string) string {
	var text strings.Builder
	seen := map[debugger.ObjectID]bool{}
	var spell func(v debugger.Value, depth int)
	spell = func(v debugger.Value, depth int) {
		fmt.Fprintf(&text, " %s=%s", v.Name, v.Text)
		if v.Children == 0 || depth == 0 || seen[v.Object] {
			return
		}
		seen[v.Object] = true
		children, err := d.Children(v.Object, 0, 8)
		d.ok(err)
		for _, child := range children {
			spell(child, depth-1)
		}
	}
	for _, t := range d.Threads() {
		stack, err := d.Stack(t.ID, 0, -1)
		d.ok(err)
		fmt.Fprintf(&text, "\n%s %s", t.Name, t.State)
		for _, f := range stack.Frames {
			id := debugger.FrameID{Thread: t.ID, Depth: f.Depth}
			locals, _ := d.Locals(id) // a native frame has none
			operands, _ := d.Operands(id)
			fmt.Fprintf(&text, "\n  %s@%d", f.Method.Name, f.BCI)
			for _, v := range slices.Concat(locals, operands) {
				spell(v, 2)
			}
		}
	}
	for _, root := range roots {
		v, err := d.Evaluate(d.t.Context(), d.Selected(), root)
		d.ok(err)
		spell(v, 4)
	}
	return fmt.Sprintln(text.String(), d.Status().HeapUsed, d.Status().Classes)
}

func TestStepsBackUndoStepsForward(t *testing.T) {
	roots := []string{"Workshop.bench", "Workshop.done", "Workshop.orders", "Workshop.racy", "Workshop.shavings"}
	for i, options := range []string{"-Xint", "-Xmixed", "-Xcomp", "--seed 5", "--seed 8 -Xcomp"} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			d := start(t, append(strings.Fields(options), "-Xmx8m", "-cp", scenario(t, "Workshop"), "Workshop", "1000000")...)
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for round := range 10 {
				at := []string{"Workshop.fill", "Workshop.inspect", "Workshop.grind"}[random.IntN(3)]
				d.set(debugger.BreakpointRequest{Location: at, Temporary: true, Trigger: debugger.Trigger{HitCount: fmt.Sprint(1 + random.IntN(200))}})
				d.run(d.Continue)
				d.step(debugger.StepInstruction, 1+random.IntN(100))
				before, count := d.wholeState(roots...), 1+random.IntN(1<<(2*round))
				d.step(debugger.StepInstruction, count)
				after := d.wholeState(roots...)
				d.equal(d.back(debugger.StepInstruction, count).Reason, debugger.ReasonStep)
				d.equal(d.wholeState(roots...), before)
				d.step(debugger.StepInstruction, count)
				d.equal(d.wholeState(roots...), after)
			}
		})
	}
}

func TestEachKindOfStepRetracesItsPath(t *testing.T) {
	inEveryMode(t, "Steps", func(d driver) {
		for _, kind := range []debugger.StepKind{debugger.StepInstruction, debugger.NextInstruction, debugger.StepLine, debugger.NextLine} {
			path := []string{place(d.Status().LatestStop)}
			for len(path) < 15 {
				path = append(path, place(d.step(kind, 1)))
			}
			for i := len(path) - 2; i >= 0; i-- {
				d.equal(place(d.back(kind, 1)), path[i])
			}
			d.equal(show(d.back(kind, 1)), "start main")
			d.step(kind, 9)
			d.equal(place(d.back(kind, 4)), path[5])
			d.backTo("start main")
		}
	})
}

func TestStepOutBackwardsComesToTheCall(t *testing.T) {
	inEveryMode(t, "Workshop 300", func(d driver) {
		d.set(debugger.BreakpointRequest{Location: "Workshop:25", Temporary: true, Trigger: debugger.Trigger{Condition: "n == 49"}})
		d.continueTo("breakpoint grind")
		call := d.frames()[1]
		stop := d.back(debugger.StepOut, 1)
		d.equal([]any{stop.Frame.Method, stop.Frame.BCI, d.textOf("order")}, []any{call.Method, call.BCI, 49})
		d.equal(show(d.back(debugger.StepOut, 1)), "step work")
		here := d.wholeState()
		_, err := d.StepBack(d.t.Context(), debugger.StepOut, 5)
		d.refuses(err, "nowhere to step back to")
		d.equal(d.wholeState(), here)
	})
}

func TestWatchpointFindsTheLastWriterAcrossCollections(t *testing.T) {
	inEveryMode(t, "Workshop 1200", func(d driver) {
		d.runTo("Workshop:83")
		wear, user := d.textOf("bench[1].wear"), d.textOf("bench[1].lastUser")
		watch := d.set(debugger.BreakpointRequest{Kind: debugger.Watch, Location: "bench[1].wear"})
		stop := d.backTo("watch fill")
		d.equal([]string{stop.Access.New.Text, stop.Thread}, []string{wear, user})
		d.ok(d.DeleteBreakpoint(watch.ID))

		// This part is numbered late in its life, and is collected long before the end.
		d.set(debugger.BreakpointRequest{Location: "Workshop.fill", Temporary: true, Trigger: debugger.Trigger{Condition: "order == 251"}})
		d.backTo("breakpoint fill")
		name := d.textOf("bench[2]")
		d.set(debugger.BreakpointRequest{Kind: debugger.Watch, Location: "bench[2].made"})
		d.continueTo("exit 0")
		stop = d.backTo("watch <init>")
		d.equal(stop.Access.Target, name+".made")
		d.backTo("start main")
		_, err := d.Evaluate(d.t.Context(), d.Selected(), name[strings.Index(name, "#"):])
		d.refuses(err, "has not been made yet")
	})
}

func TestBreakpointsStopInReverseOrder(t *testing.T) {
	inEveryMode(t, "Workshop 60", func(d driver) {
		d.set(debugger.BreakpointRequest{Kind: debugger.Catch, Location: "IllegalStateException"})
		d.set(debugger.BreakpointRequest{Location: "Workshop.inspect", Exit: true, Trigger: debugger.Trigger{Condition: "order % 14 < 2"}})
		counted := d.set(debugger.BreakpointRequest{Location: "Workshop.fill", Trigger: debugger.Trigger{HitCount: "%20"}})
		var stops []string
		describe := func(stop *debugger.Stop) string { return show(stop) + place(stop) + d.textOf("order") }
		for stop := d.run(d.Continue); stop.Reason != debugger.ReasonExit; stop = d.run(d.Continue) {
			stops = append(stops, describe(stop))
		}
		d.equal(len(stops), 9+10+3)
		for _, want := range slices.Backward(stops) {
			d.equal(describe(d.run(d.ContinueBack)), want)
		}
		d.backTo("start main")
		for _, want := range stops {
			d.equal(describe(d.run(d.Continue)), want)
		}
		d.equal(d.Breakpoints()[counted.ID-1].Hits, 60)
	})
}

func TestOutputIsNotPrintedTwice(t *testing.T) {
	var output bytes.Buffer
	d := startWith(t, debugger.Options{Stdout: &output}, "-cp", scenario(t, "Workshop"), "Workshop", "250")
	d.runTo("Workshop:83")
	racy := d.textOf("racy")
	d.backTo("start main")
	d.equal(d.Status().InPast, true)
	d.continueTo("exit 0")
	d.equal(strings.Count(output.String(), "filled"), 3)
	d.equal(strings.Count(output.String(), "\n"+racy+" {"), 1)
}

// A writerFunc lets a test act at a known place in a run.
type writerFunc func()

func (f writerFunc) Write(text []byte) (int, error) {
	f()
	return len(text), nil
}

func TestChangesAreMadeAgainInAReplay(t *testing.T) {
	for _, options := range []string{"-Xmixed", "--seed 3"} {
		pause := func() {}
		d := startWith(t, debugger.Options{Stdout: writerFunc(func() { pause() })},
			append(strings.Fields(options), "-Xmx8m", "-cp", scenario(t, "Workshop"), "Workshop", "3000")...)
		d.change("racy = 1000")
		d.set(debugger.BreakpointRequest{Location: "Workshop.inspect", Temporary: true, Trigger: debugger.Trigger{
			Condition: `String.valueOf(order).equals("150")`,
		}})
		d.continueTo("breakpoint inspect")
		d.textOf(`done.put("extra", 7)`)

		ctx, cancel := context.WithCancel(t.Context())
		pause = func() {
			cancel()
			d.Status() // which ends the run at the end of this turn, where the context alone might be late
		}
		stop, err := d.Continue(ctx)
		d.ok(err)
		d.equal(stop.Reason, debugger.ReasonPause)
		d.textOf(`Workshop.done.put("paused", 8)`)
		d.runTo("Workshop.fill")
		d.ok(d.RunNext(d.runnableThread()))

		d.runTo("Workshop:83")
		want := d.wholeState("done", "racy")
		d.backTo("start main")
		d.equal(d.textOf("racy"), 1000)
		d.runTo("Workshop:83")
		d.equal(d.wholeState("done", "racy"), want)
		d.equal([]any{d.Status().InPast, d.textOf(`done.get("extra") + " " + done.get("paused")`), d.Warnings()}, []any{false, "7 8", []string{}})
	}
}

func (d driver) runnableThread() debugger.ThreadID {
	threads := d.Threads()
	return threads[slices.IndexFunc(threads, func(t debugger.Thread) bool { return strings.HasPrefix(t.State, "run") })].ID
}

func TestCallsInThePastAreUndoneAndAssignmentsDropTheFuture(t *testing.T) {
	var output bytes.Buffer
	d := startWith(t, debugger.Options{Stdout: &output}, "-cp", scenario(t, "Workshop"), "Workshop", "150")
	d.continueTo("exit 0")
	d.set(debugger.BreakpointRequest{Location: "Workshop.fill", Temporary: true, Trigger: debugger.Trigger{Condition: `String.valueOf(order).equals("50")`}})
	d.backTo("breakpoint fill")
	before := d.wholeState("done")
	d.equal(d.textOf(`done.put("ghost", 1) + " " + done.get("ghost")`), "null 1")
	d.equal([]any{d.wholeState("done"), d.Status().InPast, d.Warnings()}, []any{before, true, []string{}})

	d.change("order = 100")
	warnings := d.Warnings()
	d.equal([]any{len(warnings), d.Status().InPast}, []any{1, false})
	d.equal(strings.Contains(warnings[0], "it printed"), true)
	d.continueTo("exit 0")
	d.equal(strings.Count(output.String(), "filled 100"), 2)
}

func TestHistoryKeepsToItsBudget(t *testing.T) {
	const budget = 24 << 20
	d := startWith(t, debugger.Options{HistoryBudget: budget}, "-Xmx16m", "-cp", scenario(t, "Workshop"), "Workshop", "30000")
	d.runTo("Workshop:83")
	racy := d.textOf("racy")
	if h := d.History(10); h.Bytes > budget || h.Checkpoints == 0 {
		t.Fatalf("%+v", h)
	}
	d.equal(d.run(d.ContinueBack).Reason, debugger.ReasonStart)
	d.runTo("Workshop:83")
	d.equal(d.textOf("racy"), racy)

	d = startWith(t, debugger.Options{HistoryBudget: -1}, "-cp", scenario(t, "Workshop"), "Workshop", "1")
	_, err := d.ContinueBack(t.Context())
	d.refuses(err, "--history is off")
}

func TestGivingUpLeavesTheProgramWhereItWas(t *testing.T) {
	d := start(t, "-cp", scenario(t, "Workshop"), "Workshop", "100")
	d.runTo("Workshop:83")
	before := d.wholeState("done")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	stop, err := d.ContinueBack(ctx)
	d.ok(err)
	d.equal([]any{stop.Reason, d.wholeState("done")}, []any{debugger.ReasonPause, before})
}

func TestGoingBackLeavesBreakpointsAsTheUserSetThem(t *testing.T) {
	d := start(t, "-cp", scenario(t, "Workshop"), "Workshop", "10")
	b := d.breakAt("Workshop.fill")
	d.continueTo("breakpoint fill")
	d.continueTo("breakpoint fill")
	d.back(debugger.StepInstruction, 1) // which makes checkpoints that have its probe
	d.ok(d.EnableBreakpoint(b.ID, false))
	d.runTo("Workshop:83")
	d.backTo("start main")
	d.equal([]any{d.Breakpoints()[0].Enabled, d.Breakpoints()[0].Hits}, []any{false, 2})
}

func TestStepsByLinePassALongLoopOnOneLine(t *testing.T) {
	classes := javatest.CompileText(t, "OneLiners.java", `public class OneLiners {
		static long sum;
		static int own(int i) { return i; }
		public static void main(String[] args) {
			int before = 1;
			for (int i = 0; i < 30_000_000; i++) sum += Math.abs(i);
			for (int i = 0; i < 90_000; i++) sum += i == 80_000 ? own(i) : 0;
			try { for (int i = 90_000; ; i--) sum += 1 / i; }
			catch (ArithmeticException e) {
				sum++;
			}
		}
	}`)
	for kind, lines := range map[debugger.StepKind][]int{debugger.NextLine: {5, 6, 7, 8, 9, 10}, debugger.StepLine: {5, 6, 7, 3, 7, 8, 9, 10}} {
		t.Run(fmt.Sprint(kind), func(t *testing.T) {
			t.Parallel()
			d := start(t, "-cp", classes, "OneLiners")
			path := []string{place(d.Status().LatestStop)}
			for _, line := range lines[1:] {
				stop := d.step(kind, 1)
				d.equal(stop.Frame.Line, line)
				path = append(path, place(stop))
			}
			for _, want := range slices.Backward(path[:len(path)-1]) {
				d.equal(place(d.back(kind, 1)), want)
			}
		})
	}
}

func TestCallingConditionsInThePastStopWhereTheyDidAndChangeNothing(t *testing.T) {
	for _, condition := range []string{
		`String.valueOf(order).endsWith("50")`,
		`done.put("ghost", order) == null && done.remove("ghost") == 50`,
		`new StringBuilder().append(order).indexOf("50") == 0`, // which needs a checkpoint
	} {
		d := start(t, "-cp", scenario(t, "Workshop"), "Workshop", "60")
		d.runTo("Workshop:83")
		before := d.wholeState("done")
		b := d.set(debugger.BreakpointRequest{Location: "Workshop.fill", Trigger: debugger.Trigger{Condition: condition}})
		d.backTo("breakpoint fill")
		d.equal(d.textOf("order"), "50")
		d.ok(d.DeleteBreakpoint(b.ID))
		d.runTo("Workshop:83")
		d.equal(d.wholeState("done"), before)
	}
}

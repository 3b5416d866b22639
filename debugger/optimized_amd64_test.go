package debugger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

// inlining stops in a method that is too cold to inline, under two that are not.
func inlining(t *testing.T) driver {
	d := start(t, "-cp", javatest.Compile(t, javatest.Testdata(t, "scenarios/Inlining.java")), "Inlining")
	d.breakAt("Inlining.report")
	d.continueTo("breakpoint report")
	d.continueTo("breakpoint report")
	return d
}

func TestInlinedFramesAreInTheStackWithTheirLocals(t *testing.T) {
	t.Parallel()
	d := inlining(t)
	var kinds []string
	for _, f := range d.frames()[1:] {
		kinds = append(kinds, f.Method.Name+" "+string(f.Kind))
	}
	d.equal(strings.Join(kinds, ", "), "weigh inlined, total inlined, main compiled")
	d.equal(d.locals(1), "[grams=400000 unused=800000 factor=1.5]")
	d.equal(d.locals(2), "[round=399999]")

	regions, err := d.Optimizations(d.frames()[1].Method)
	d.ok(err)
	d.equal(slices.ContainsFunc(regions, func(o debugger.Optimization) bool {
		return o.Region.Tier == 2 && slices.ContainsFunc(o.NotInlined, func(n debugger.NotInlined) bool { return n.Method.Name == "report" })
	}), true)
}

func TestAnInlinedFrameCanBePoppedAndStepped(t *testing.T) {
	t.Parallel()
	d := inlining(t)
	d.ok(d.framePop(1))
	d.continueTo("framepop weigh = 600000")
	d.equal(d.step(debugger.StepInstruction, 1).Frame.Method.Name, "total")
}

func TestABreakpointHitsInCodeThatWasInlined(t *testing.T) {
	t.Parallel()
	d := inlining(t)
	d.breakAt("Inlining.total")
	d.continueTo("breakpoint total")
	d.equal(d.locals(0), "[round=400000]")
	d.equal(d.frames()[0].Kind, debugger.Compiled)
}

func TestAVariableOfAnInlinedFrameCanBeSet(t *testing.T) {
	t.Parallel()
	d := inlining(t)
	_, err := d.Assign(t.Context(), d.at(1), "factor = 3")
	d.ok(err)
	d.ok(d.framePop(1))
	d.continueTo("framepop weigh = 1200000")
}

func TestAConditionIsCompiledInAndStillStops(t *testing.T) {
	t.Parallel()
	for condition, want := range map[string]string{
		"round == 300000 + 1":                  "[round=300001]",
		"499_990L < round && round % 7 == 0":   "[round=499996]",
		"round >= 2 * 200000 && round != 4e5d": "[round=400001]",
	} {
		d := start(t, "-cp", javatest.Compile(t, javatest.Testdata(t, "scenarios/Inlining.java")), "Inlining")
		d.set(debugger.BreakpointRequest{Location: "Inlining.total", Trigger: debugger.Trigger{Condition: condition}})
		d.continueTo("breakpoint total")
		d.equal(d.locals(0), want)
		regions, err := d.Optimizations(d.frames()[0].Method)
		d.ok(err)
		d.equal(slices.ContainsFunc(regions, func(o debugger.Optimization) bool {
			return slices.ContainsFunc(o.Region.Inlined, func(m debugger.Method) bool { return m.Name == "weigh" })
		}), true)
	}
}

// A condition that is compiled in leaves the rest of its method in optimised code.
func TestConditionsOnFieldsAndSeveralLocalsAreCompiledIn(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Main.java", `public class Main {
		static class Item { int size; byte tag; Item next; }
		static long calls;
		boolean late;
		int after(int i) { return i + 1; }
		int visit(Item item, int i, long limit) {
			return after(i);
		}
		public static void main(String[] args) {
			Main main = new Main();
			Item item = new Item();
			for (int i = 0; i < 200_000; i++, calls += 2) {
				item.size = 3 * i;
				item.tag = (byte) i;
				item.next = i == 190_000 ? item : null;
				main.late = i > 180_000;
				main.visit(item, i, 300_000 - i);
			}
		}
	}`)
	for condition, want := range map[string]string{
		"i > limit": "150001",
		"i % 100_003 == 100_002 && item.tag < 0 || calls < 0": "100002",
		"!(item.size / 3 <= 170_000) && item.tag == -1":       "170239",
		"late && (i & 7) == 0 || this.calls == -1":            "180008",
		"item.next != null && item.toString() != null":        "190000",
		"7 / (i - 160_000) == 8":                              "160000", // which cannot be evaluated there
	} {
		d := start(t, "-cp", classes, "Main")
		d.set(debugger.BreakpointRequest{Location: "Main.visit", Trigger: debugger.Trigger{Condition: condition}})
		d.continueTo("breakpoint visit")
		i, err := d.Evaluate(t.Context(), d.at(0), "i")
		d.ok(err)
		d.equal(condition+": "+i.Text, condition+": "+want)
		d.equal(slices.ContainsFunc(d.Regions(), func(r debugger.Region) bool {
			return slices.ContainsFunc(r.Inlined, func(m debugger.Method) bool { return m.Name == "after" })
		}), true)
	}
}

func TestOptimizedCodeSaysWhereEachInstructionCameFrom(t *testing.T) {
	t.Parallel()
	d := inlining(t)
	position, err := d.CodePosition(d.at(1))
	d.ok(err)
	d.equal(fmt.Sprint(position.Region.Method.Name, position.Region.Tier, position.Depth), "main2 2")
	code, err := d.MachineCodeAt(position.Address)
	d.ok(err)
	product := code.Instructions[slices.IndexFunc(code.Instructions, func(in debugger.MachineInstruction) bool { return strings.HasPrefix(in.Text, "mulsd") })]
	inner := code.InlinedCalls[product.InlinedCall-1]
	outer := code.InlinedCalls[inner.Within-1]
	d.equal(fmt.Sprintf("%s@%d in %s@%d in main@%d", product.Method.Name, product.BCI, outer.Method.Name, inner.BCI, outer.BCI), "weigh@28 in total@6 in main@12")
}

func TestMachineStepsGoThroughInlinedFrames(t *testing.T) {
	t.Parallel()
	d := inlining(t)
	var previous *debugger.MachineState
	for n := 0; ; n++ {
		stop := d.stepMachine(1)
		if previous != nil && stop.Machine.Last != previous.Next || n == 1000 {
			t.Fatalf("step %d stood at %+v, and ran %+v", n, previous.Next, stop.Machine.Last)
		}
		previous = stop.Machine
		if stop.Frame.Kind == debugger.Inlined && strings.HasPrefix(stop.Machine.Next.Text, "mulsd") {
			break
		}
	}
	d.equal(previous.Next.Method.Name, "weigh")
	d.equal(d.locals(0), "[grams=400001 unused=800002 factor=1.5]")
	d.equal(d.locals(1), "[round=400000]")
	d.stepTo(debugger.StepOut, "step total = 600001")
}

func TestMachineStepsInOptimizedCodeSeeAChangedField(t *testing.T) {
	t.Parallel()
	d := start(t, "-cp", javatest.CompileText(t, "Main.java", `public class Main {
		static int step = 1;
		static int twice(int sum) {
			sum += step;
			return sum + step;
		}
		static void hot() {}
		public static void main(String[] args) {
			for (int i = 0, sum = 0; i < 100_000; i++) sum = twice(sum);
			hot();
			twice(0);
		}
	}`), "Main")
	d.runTo("Main.hot")
	d.runTo("Main.twice")
	for d.frames()[0].BCI < 4 { // the field has been read, and optimised code would not read it again
		d.stepMachine(1)
	}
	position, err := d.CodePosition(d.at(0))
	d.ok(err)
	d.equal(position.Region.Tier, 2)
	_, err = d.Assign(t.Context(), d.at(0), "step = 10")
	d.ok(err)
	for d.frames()[0].BCI < 11 {
		d.stepMachine(1)
	}
	d.stepTo(debugger.StepOut, "step main = 11")
}

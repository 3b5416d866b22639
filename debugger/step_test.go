package debugger_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func TestStepiFollowsHotSpot(t *testing.T) {
	oracle := javatest.Java(t, "-cp", scenario(t, "JdiOracle"), "JdiOracle", "steps", scenario(t, "Steps"), "Steps")
	want := strings.Split(strings.TrimSpace(oracle.Stdout), "\n")
	if len(want) != 226 {
		t.Fatalf("HotSpot's debugger saw %d steps: %s", len(want), oracle.Stderr)
	}
	inEveryMode(t, "Steps", func(d driver) {
		var path []string
		initialiser, library := false, false
		stop := d.Status().LatestStop
		for ; stop.Reason != debugger.ReasonExit; stop = d.step(debugger.StepInstruction, 1) {
			m := stop.Frame.Method
			switch {
			case m.Name == "loadClass" && len(path) < len(want):
				d.t.Fatal("stepped into class loading")
			case !strings.HasPrefix(m.Class, "Steps"):
				library = true
			case m.Name == "<clinit>":
				initialiser = true
			default:
				path = append(path, fmt.Sprint(m, " ", stop.Frame.BCI))
			}
		}
		d.equal(strings.Join(path, "\n"), strings.Join(want, "\n"))
		d.equal([]any{initialiser, library, stop.ExitCode}, []any{true, true, 0})
	})
}

func TestOperandStackHasTypes(t *testing.T) {
	inEveryMode(t, "Steps", func(d driver) {
		d.equal(d.breakAt("Steps$Square.area@10").Pending, true)
		d.continueTo("breakpoint area")
		operands, err := d.Operands(d.at(0))
		d.ok(err)
		d.equal(operands, "[2 2]")
		d.equal(operands[0].Type+" "+operands[1].Type, "long long")
	})
}

func TestCountedStepsEqualSingleOnes(t *testing.T) {
	inEveryMode(t, "Steps", func(d driver) {
		for _, kind := range []debugger.StepKind{debugger.StepInstruction, debugger.NextInstruction, debugger.StepLine, debugger.NextLine} {
			const count = 14
			var single *debugger.Stop
			for range count {
				single = d.step(kind, 1)
			}
			d.run(d.Restart)
			counted := d.step(kind, count)
			d.equal([]any{counted.Frame.Method, counted.Frame.BCI}, []any{single.Frame.Method, single.Frame.BCI})
			d.run(d.Restart)
		}
	})
}

func TestLineSteps(t *testing.T) {
	inEveryMode(t, "Steps", func(d driver) {
		lines := func(kind debugger.StepKind, count int) (lines []int) {
			for range count {
				lines = append(lines, d.step(kind, 1).Frame.Line)
			}
			return lines
		}
		d.equal(lines(debugger.StepLine, 13), "[35 37 26 28 26 37 7 37 18 9 18 19 14]")
		d.equal(lines(debugger.NextLine, 7), "[19 22 37 41 42 35 37]")
	})
}

func TestStepOut(t *testing.T) {
	inEveryMode(t, "Traps exceptions", func(d driver) {
		d.runTo("Traps.twice")
		d.stepTo(debugger.StepOut, "step outer = 42")
		d.stepTo(debugger.StepOut, "step catcher throws java.lang.IllegalStateException")
		d.runTo("Traps.fail")
		d.ok(d.Select(d.at(3)))
		d.stepTo(debugger.StepOut, "step exceptions = 7")
	})
}

func TestStepOutOfAReflectiveCallAndFromAPop(t *testing.T) {
	inEveryMode(t, "Traps named", func(d driver) {
		d.runTo("Traps.name")
		d.ok(d.framePop(0))
		d.continueTo("framepop name" + planned)
		d.stepTo(debugger.StepOut, "step named"+planned)
		d.stepTo(debugger.StepOut, "step invoke = nameless")
	})
}

func TestStepEntersALambdaAndLeavesTheLibraryOut(t *testing.T) {
	inEveryMode(t, "Traps lambdas", func(d driver) {
		d.runTo("Traps.lambdas")
		for _, n := range []string{"[Integer#1 1]", "[Integer#2 2]"} {
			d.stepTo(debugger.StepLine, "step lambda$lambdas$0")
			values, err := d.Locals(d.at(0))
			d.ok(err)
			d.equal(values, n)
			d.stepTo(debugger.NextLine, "step lambda$lambdas$0")
		}
		d.stepTo(debugger.StepLine, "step lambdas")
	})
}

func TestStepFindsACallbackAfterLongLibraryWork(t *testing.T) {
	inEveryMode(t, "Traps library", func(d driver) {
		d.runTo("Traps.library")
		d.stepTo(debugger.StepLine, "step library")
		d.stepTo(debugger.StepLine, "step twice")
		d.stepTo(debugger.StepLine, "step library")
		d.continueTo("exit 0")
	})
}

func TestStepEndsInItsOwnThread(t *testing.T) {
	inEveryMode(t, "Traps threads", func(d driver) {
		d.runTo("Traps.mark")
		d.stepTo(debugger.StepOut, "step threads")
		d.equal(d.stepTo(debugger.StepLine, "step threads").Thread, "main")
		d.equal(d.stepTo(debugger.StepLine, "step mark").Thread, "main")
	})
}

func TestFinishedStepsLeaveNothingBehind(t *testing.T) {
	inEveryMode(t, "Traps hot", func(d driver) {
		d.runTo("Traps.sum")
		d.step(debugger.StepInstruction, 40)
		d.step(debugger.StepLine, 5)
		d.runTo("Traps.mark")
		d.wantMachineCode(1)
		d.stepTo(debugger.StepOut, "step sum")
		d.stepTo(debugger.StepOut, "step hot = 9999900000")
		d.runTo("Traps.mark")
		d.wantMachineCode(1)
		d.equal(len(d.FramePops()), 0)
		d.continueTo("exit 0")
	})
}

func TestBreakpointEndsAStepOnce(t *testing.T) {
	inEveryMode(t, "Traps exceptions", func(d driver) {
		d.runTo("Traps.exceptions")
		d.breakAt("Traps.catcher")
		d.stepTo(debugger.StepLine, "breakpoint catcher")
		d.breakAt("Traps.fail")
		d.stepTo(debugger.NextLine, "breakpoint fail")
		d.continueTo("breakpoint catcher")
	})
}

func TestPauseStopsAnEndlessLoopAndLookingRunsNoCode(t *testing.T) {
	inEveryMode(t, "Traps endless", func(d driver) {
		d.runTo("Traps.mark")
		values, err := d.Locals(d.at(1))
		d.ok(err)
		d.equal(values, "[Traps$Endless#1 {self: Traps$Endless}]")
		d.runTo("Endless.toString")
		for range 100 { // on a busy computer, the first pause may come before the loop is hot
			ctx, cancel := context.WithTimeout(d.t.Context(), 20*time.Millisecond)
			go d.Status()
			stop, err := d.Continue(ctx)
			cancel()
			d.ok(err)
			d.equal(show(stop), "pause toString")
			if !d.compiles || stop.Frame.Kind == debugger.Compiled {
				break
			}
		}
		d.wantMachineCode(0)
		d.equal(d.locals(0), "[this=Traps$Endless#1]")
		d.stepTo(debugger.StepInstruction, "step toString")
	})
}

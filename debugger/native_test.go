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

func sandwich(t *testing.T) (program, library string) {
	library = javatest.Library(t, t.TempDir(), javatest.Testdata(t, "scenarios/sandwich.c"))
	return "Sandwich " + library, library
}

func methodNames(frames []debugger.Frame) (names []string) {
	for _, f := range frames {
		names = append(names, f.Method.Name)
	}
	return names
}

func TestNativeFramesLieBetweenJavaFrames(t *testing.T) {
	program, library := sandwich(t)
	inEveryMode(t, program, func(d driver) {
		d.runTo("Sandwich.filling")
		frames := d.frames()
		d.equal(methodNames(frames), "[filling up down up down main]")
		for _, f := range []debugger.Frame{frames[2], frames[4]} {
			d.equal([]any{f.Kind, f.BCI, f.Library, f.Symbol}, []any{debugger.Native, -1, library, "Java_Sandwich_down"})
		}
		d.equal(frames[1].Symbol, "")

		thread := d.Selected().Thread
		oldest, err := d.Stack(thread, -2, -1)
		d.ok(err)
		d.equal(methodNames(oldest.Frames), "[down main]")
		middle, err := d.Stack(thread, 1, 2)
		d.ok(err)
		d.equal(methodNames(middle.Frames), "[up down]")
		_, err = d.Stack(thread, -7, -1)
		d.refuses(err, "6")
		d.refuses(d.framePop(2), "native")

		code, err := d.MachineCode(frames[2].Method)
		d.ok(err)
		first, last := code.Instructions[0], code.Instructions[len(code.Instructions)-1]
		d.equal([]any{code.Symbol, first.Address, strings.Fields(last.Text)[0]}, []any{"Java_Sandwich_down", code.Region.Start, "ret"})

		d.ok(d.framePop(3))
		d.continueTo("framepop up = 12")
		d.continueTo("exit 0")
	})
}

func TestSteppingGoesThroughC(t *testing.T) {
	program, _ := sandwich(t)
	inEveryMode(t, program, func(d driver) {
		d.stepTo(debugger.NextLine, "step main")
		d.stepTo(debugger.StepLine, "step up")
		d.stepTo(debugger.StepLine, "step up")
		d.equal(methodNames(d.frames()), "[up down up down main]")
		d.stepTo(debugger.StepOut, "step up = 9")
		d.equal(methodNames(d.frames()), "[up down main]")
		d.stepTo(debugger.NextLine, "step main")
	})
}

// Each machine also needs a fresh copy of the library, whose JNI_OnLoad refuses to run twice.
func TestThreadInCCanBePaused(t *testing.T) {
	classes := javatest.Compile(t, javatest.Glob(t, "jni/*.java")...)
	library := javatest.Library(t, t.TempDir(), javatest.Testdata(t, "jni/stuck.c"))
	for _, more := range [][]string{nil, {"calling JNI"}} {
		d := start(t, append([]string{"-cp", classes, "Stuck", library}, more...)...)
		d.runTo("Stuck.forever")
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		stop, err := d.Continue(ctx)
		cancel()
		d.ok(err)
		d.equal(fmt.Sprint(show(stop), " ", stop.Frame.Symbol, " ", stop.Frame.Library), "pause forever stay "+library)
		if more == nil {
			d.equal(d.Threads()[0].WaitsFor, "C code in stay (libstuck.so)")
		}
	}
}

func TestHistoryBeginsWhereCLastRan(t *testing.T) {
	program, _ := sandwich(t)
	inEveryMode(t, program, func(d driver) {
		d.runTo("Sandwich.filling")
		d.equal(show(d.back(debugger.StepOut, 1)), "step up")
		d.backTo("start up")
		d.equal(strings.Contains(d.Warnings()[0], "JNI"), true)
		d.continueTo("exit 0")
		d.equal(d.run(d.ContinueBack).Reason, debugger.ReasonStart)
		d.continueTo("exit 0")
	})
}

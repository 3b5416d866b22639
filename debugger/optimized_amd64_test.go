package debugger_test

import (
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

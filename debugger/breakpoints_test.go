package debugger_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func TestBreakpointHitsInCompiledCode(t *testing.T) {
	inEveryMode(t, "Traps hot", func(d driver) {
		d.runTo("Traps.mark")
		b := d.breakAt("Traps.twice@2")
		for n := range 3 {
			d.continueTo("breakpoint twice")
			d.wantMachineCode(0)
			operands, err := d.Operands(d.at(0))
			d.ok(err)
			d.equal(operands, []int{2, n})
		}
		d.ok(d.EnableBreakpoint(b.ID, false))
		d.runTo("Traps.mark")
		d.wantMachineCode(1)
		d.ok(d.EnableBreakpoint(b.ID, true))
		d.continueTo("breakpoint twice")
		d.equal(d.Breakpoints()[0].Hits, 4)
		d.ok(d.DeleteBreakpoint(b.ID))
		d.continueTo("exit 0")
		_, err := d.Continue(d.t.Context())
		d.equal(err, debugger.ErrExited)
	})
}

func TestBreakpointOnANativeMethod(t *testing.T) {
	inEveryMode(t, "Traps garbage", func(d driver) {
		d.runTo("Traps.mark")
		d.set(debugger.BreakpointRequest{Location: "Runtime.gc", Exit: true})
		d.breakAt("Runtime.gc")
		f := d.continueTo("breakpoint gc").Frame
		d.equal([]any{f.Kind, f.BCI, d.locals(0)}, "[native -1 [this=Runtime#1]]")
		d.refuses(d.framePop(0), "is native")
		d.equal(d.continueTo("breakpoint gc").Breakpoints, "[2]")
		d.stepTo(debugger.StepInstruction, "step gc")
	})
}

func TestObjectKeepsItsNumberThroughACollection(t *testing.T) {
	inEveryMode(t, "Traps garbage", func(d driver) {
		for range 2 {
			d.runTo("Traps.mark")
			d.equal(d.locals(1), "[kept=Traps$Endless#1]")
		}
		fields, err := d.Children(1, 0, 10)
		d.ok(err)
		d.equal([]any{len(fields), fields[0].Name, fields[0].Object}, "[1 self 1]")
	})
}

func TestSlicesOfAStackWithHiddenFramesAgree(t *testing.T) {
	inEveryMode(t, "Traps lambdas", func(d driver) {
		thread := d.runTo("Traps.twice").ThreadID
		all := d.frames()
		count := len(all)
		d.equal(slices.ContainsFunc(all, func(f debugger.Frame) bool { return f.Hidden }), true)
		d.equal(all[count-1].Method.Name, "main")
		for start := -count; start < count; start++ {
			for limit := range count + 2 {
				stack, err := d.Stack(thread, start, limit)
				d.ok(err)
				first := (start + count) % count
				d.equal(stack, debugger.Stack{Count: count, Frames: all[first:min(first+limit, count)]})
			}
		}
		for _, start := range []int{count, count + 1, -count - 1} {
			_, err := d.Stack(thread, start, 1)
			d.refuses(err, fmt.Sprint("there is no frame ", start))
		}
	})
}

func TestListingMatchesJavapAfterRunningAndPatching(t *testing.T) {
	javap := javatest.Run(t, javatest.JDK(t, javatest.DefaultRelease).Tool("javap"), "-c", "-cp", scenario(t, "Steps"), "Steps").Stdout
	main := regexp.MustCompile(`(?s)void main.*`).FindString(javap)
	var want []string
	for _, match := range regexp.MustCompile(`(?m)^ *(\d+: [a-z]\w+)`).FindAllStringSubmatch(main, -1) {
		want = append(want, match[1])
	}
	inEveryMode(t, "Steps", func(d driver) {
		m := d.runTo("Steps:44").Frame.Method
		b := d.breakAt("Steps:37")
		instructions, err := d.Bytecode(m)
		d.ok(err)
		var got []string
		for _, i := range instructions {
			got = append(got, fmt.Sprintf("%d: %s", i.BCI, i.Op))
			d.equal(i.Breakpoint.ID == b.ID, i.BCI == b.Sites[0].BCI)
		}
		d.equal(got, want)
	})
}

func TestBreakpointInEveryLoaderAndAfterRestart(t *testing.T) {
	classes := javatest.CompileText(t, "Twins.java", `
		public class Twins {
			public static class Guest { public static void hello() {} }
			public static void main(String[] args) throws Exception {
				java.net.URL[] path = {new java.io.File(args[0]).toURI().toURL()};
				for (int i = 0; i < 2; i++) {
					new java.net.URLClassLoader(path, null).loadClass("Twins$Guest").getMethod("hello").invoke(null);
				}
			}
		}`)
	d := start(t, "-cp", classes, "Twins", classes)
	d.breakAt("Twins.Guest.hello")
	first, second := d.continueTo("breakpoint hello").Frame.Method, d.continueTo("breakpoint hello").Frame.Method
	d.equal([]any{first == second, len(d.Breakpoints()[0].Sites)}, "[false 2]")
	d.continueTo("exit 0")
	d.equal(show(d.run(d.Restart)), "entry main")
	d.equal(d.continueTo("breakpoint hello").Frame.Method == first, true)
}

func TestWatchpointSeesAccessesThroughUnsafe(t *testing.T) {
	inEveryMode(t, "Indirect", func(d driver) {
		for _, field := range []string{"Indirect.owner", "Indirect.level"} {
			d.set(debugger.BreakpointRequest{Kind: debugger.Watch, Location: field})
		}
		d.set(debugger.BreakpointRequest{Kind: debugger.Watch, Location: "tickets.value", Trigger: debugger.Trigger{Condition: "$new == 90000L << 32"}})
		for _, want := range []string{"null reflection", "0 7", fmt.Sprint(89999<<32, 90000<<32)} {
			access := d.run(d.Continue).Access
			d.equal(access.Old.Text+" "+access.New.Text, want)
		}
		d.continueTo("exit 0")
	})
}

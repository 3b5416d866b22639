package debugger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

const recursion = `public class Deep {
	static int down(int n) { return n == 0 ? leaf() : down(n - 1) + 1; }
	static int leaf() { return 0; }
	static void done() {}
	public static void main(String[] args) {
		for (int i = 0; i < 3000; i++) down(2);
		done();
		for (int i = 0; i < 30_000; i++) down(1);
		done();
		down(900);
		done();
		for (int i = 0; i < 3000; i++) down(3);
		done();
	}
}`

// outline is a thread's last records, each as its depth and first two words.
func (d driver) outline(thread debugger.ThreadID, n int) (lines []string) {
	for _, r := range d.TraceTail(thread, n) {
		lines = append(lines, fmt.Sprint(r.Depth, " ", strings.Join(strings.Fields(r.Text)[:2], " ")))
	}
	return lines
}

func TestRingHasEachCallOnceInEveryTier(t *testing.T) {
	for _, mode := range []string{"-Xint", "-Xmixed", "-Xcomp"} {
		t.Run(mode[2:], func(t *testing.T) {
			t.Parallel()
			d := start(t, mode, "-cp", javatest.CompileText(t, "Deep.java", recursion), "Deep")
			_, err := d.Break(debugger.BreakpointRequest{Location: "Deep.done"})
			d.ok(err)
			d.continueTo("breakpoint done")
			d.ok(d.Trace(debugger.TraceOptions{Categories: []string{"calls"}})) // of code that is compiled already

			d.continueTo("breakpoint done") // through many quanta and full logs
			want := append(slices.Repeat([]string{"0 → Deep.down", "1 → Deep.down", "2 → Deep.leaf"}, 341), "0 → Deep.done")
			d.equal(d.outline(0, 5000), want)
			isInlined := func(r debugger.TraceRecord) bool {
				return strings.Contains(r.Text, "Deep.leaf  inlined, from Deep.down:2")
			}
			d.equal(slices.ContainsFunc(d.TraceTail(0, 100), isInlined), d.Status().Regions > 0)

			d.continueTo("breakpoint done") // while the stack grows
			deep := d.outline(0, 903)
			d.equal([]string{deep[0], deep[900], deep[901]}, []string{"0 → Deep.down", "900 → Deep.down", "901 → Deep.leaf"})

			d.StopTrace()
			d.continueTo("breakpoint done")
			d.equal(d.outline(0, 903), deep)
		})
	}
}

func TestRingHasEachThreadsLastStepsAfterAHang(t *testing.T) {
	t.Parallel()
	d := start(t, "-cp", javatest.Compile(t, javatest.Testdata(t, "tracing/Stuck.java")), "Stuck")
	d.ok(d.Trace(debugger.TraceOptions{Categories: []string{"calls", "locks"}}))
	d.equal(d.run(d.Continue).Reason, "hang")
	stuck := map[string]string{}
	for _, thread := range d.Threads() {
		if lines := d.outline(thread.ID, 2); lines != nil {
			stuck[thread.Name] = strings.Join(lines, "; ")
		}
	}
	d.equal(stuck, map[string]string{"main": "0 → Stuck.take; 1 blocks on", "other": "0 → Stuck.take; 1 blocks on"})
}

func TestTracingBeginsInFramesThatAreUnderWay(t *testing.T) {
	inEveryMode(t, "Steps", func(d driver) {
		_, err := d.Break(debugger.BreakpointRequest{Location: "Square.area", Temporary: true})
		d.ok(err)
		d.continueTo("breakpoint area")
		d.ok(d.Trace(debugger.TraceOptions{Categories: []string{"calls,bytecodes"}, Scope: "behalf", Only: []string{"checked", "PrintStream.println"}}))
		d.continueTo("exit 0")
		lines := d.outline(1, 1024)
		d.equal([]string{lines[0], lines[len(lines)-1]}, []string{"0 Steps.checked@6 lstore_1", "0 ← PrintStream.println"})
	})
}

package debugger_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func startWrites(t *testing.T, options ...string) driver {
	return start(t, append(options, "-cp", javatest.Compile(t, javatest.Testdata(t, "profiling/Writes.java")), "Writes")...)
}

func (d driver) stepMachine(count int) *debugger.Stop {
	d.t.Helper()
	return d.run(func(ctx context.Context) (*debugger.Stop, error) { return d.StepMachine(ctx, count) })
}

// outcome is the state of Writes at its end, and the seeded clock, which counts ticks.
func (d driver) outcome() string {
	d.t.Helper()
	var state []string
	for _, expression := range []string{"total", "w.count", "w.ratio", "w.small", "ints[6]", "Writes.Late.value", "System.nanoTime()"} {
		v, err := d.Evaluate(d.t.Context(), d.at(0), expression)
		d.ok(err)
		state = append(state, v.Text)
	}
	return strings.Join(state, " ")
}

func TestMachineStepsChangeNothing(t *testing.T) {
	t.Parallel()
	plain := startWrites(t, "--seed", "1")
	plain.runTo("Writes.done")
	want := plain.outcome()

	// Each way of going on meets a frame that stands within a bytecode.
	for name, between := range map[string]func(d driver, n int){
		"alone": func(driver, int) {},
		"with stepi": func(d driver, n int) {
			if n%5 == 0 && d.frames()[0].Line != 49 { // which would reach the breakpoint
				d.step(debugger.StepInstruction, 1)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := startWrites(t, "--seed", "1")
			d.breakAt("Writes.done")
			var previous *debugger.MachineState
			for n := 1; ; n++ {
				stop := d.stepMachine(1)
				if stop.Reason != debugger.ReasonStep {
					d.equal(show(stop), "breakpoint done")
					break
				}
				m := stop.Machine
				code, err := d.MachineCode(stop.Frame.Method)
				d.ok(err)
				if stop.Frame.Kind != debugger.Compiled || !slices.ContainsFunc(code.Instructions, func(in debugger.MachineInstruction) bool {
					return in.Address == m.Next.Address && in.Text == m.Next.Text
				}) {
					t.Fatalf("%+v is not in the code of %+v", m.Next, stop.Frame)
				}
				if name == "alone" && previous != nil && m.Last != previous.Next {
					t.Fatalf("it stood at %+v, but ran %+v", previous.Next, m.Last)
				}
				previous = m
				between(d, n)
			}
			d.equal(d.outcome(), want)
		})
	}
}

func TestMachineStepSeesAChangedLocal(t *testing.T) {
	t.Parallel()
	d := start(t, "-cp", javatest.CompileText(t, "Main.java", `public class Main {
		static int f(int a) { int square = a * a; return square + a; }
		public static void main(String[] args) { f(3); }
	}`), "Main")
	d.runTo("Main.f")
	for d.frames()[0].BCI < 3 { // past the multiplication, which leaves a copy of a in a register
		d.stepMachine(1)
	}
	_, err := d.Assign(t.Context(), d.at(0), "a = 10")
	d.ok(err)
	for d.frames()[0].BCI < 7 {
		d.stepMachine(1)
	}
	d.stepTo(debugger.StepOut, "step main = 19")
}

func TestAddressesAndBytecodes(t *testing.T) {
	t.Parallel()
	d := startWrites(t)
	site, err := d.Locate("Writes.java:19")
	d.ok(err)
	_, err = d.PlaceOf(site)
	d.refuses(err, "not compiled")
	d.ok(d.Compile(site.Method))
	there, err := d.PlaceOf(site)
	d.ok(err)
	back, err := d.PlaceAt(there.Address + 1)
	d.ok(err)
	d.equal(fmt.Sprint(back.Method, back.Line), fmt.Sprint(site.Method, 19))

	d.breakAt("*" + there.Address.String())
	d.equal(d.continueTo("breakpoint pick").Frame.BCI, back.BCI)
	d.equal(d.locals(0), "[i=3]")
	_, err = d.Break(debugger.BreakpointRequest{Location: "*0x10"})
	d.refuses(err, "no compiled code at 0x10")

	interpreted := startWrites(t, "-Xint")
	_, err = interpreted.StepMachine(t.Context(), 1)
	d.refuses(err, "-Xint")
}

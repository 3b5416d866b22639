package debugger_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

// A driver is a session whose failures fail the test.
type driver struct {
	*debugger.Session
	t *testing.T
	// compiles says that hot code becomes machine code.
	compiles bool
}

func scenario(t *testing.T, name string) (classDir string) {
	return javatest.Compile(t, javatest.Testdata(t, "scenarios/"+name+".java"))
}

// inEveryMode runs a test on a scenario program that is stopped at its entry.
func inEveryMode(t *testing.T, program string, test func(d driver)) {
	args := strings.Fields(program)
	for _, mode := range []string{"-Xint", "-Xmixed", "-Xcomp"} {
		t.Run(mode[2:], func(t *testing.T) {
			t.Parallel()
			d := start(t, append([]string{mode, "-cp", scenario(t, args[0])}, args...)...)
			d.compiles = mode != "-Xint" && runtime.GOARCH == "amd64"
			test(d)
		})
	}
}

func start(t *testing.T, args ...string) driver { return startWith(t, debugger.Options{}, args...) }

func startWith(t *testing.T, options debugger.Options, args ...string) driver {
	options.Stderr = t.Output()
	program, err := debugger.ParseProgram(append([]string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home}, args...), nil)
	if err != nil {
		t.Fatal(err)
	}
	s, err := debugger.NewSession(program, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	d := driver{Session: s, t: t}
	if stop := d.run(s.Start); stop.Reason != debugger.ReasonEntry || stop.Frame.Method.Name != "main" || stop.Frame.BCI != 0 {
		t.Fatalf("the first stop is %s", show(stop))
	}
	return d
}

func (d driver) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d driver) refuses(err error, cause string) {
	d.t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		d.t.Fatalf("got error %v, want one that says %q", err, cause)
	}
}

func (d driver) equal(got, want any) {
	d.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		d.t.Fatalf("got %v, want %v", got, want)
	}
}

// run turns a program that never stops into a pause that no test expects.
func (d driver) run(call func(context.Context) (*debugger.Stop, error)) *debugger.Stop {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(d.t.Context(), time.Minute)
	defer cancel()
	stop, err := call(ctx)
	d.ok(err)
	return stop
}

// show is a stop's reason, method and outcome.
func show(stop *debugger.Stop) string {
	switch {
	case stop.Reason == debugger.ReasonExit:
		return fmt.Sprint("exit ", stop.ExitCode)
	case stop.ByException:
		return fmt.Sprintf("%s %s throws %s", stop.Reason, stop.Frame.Method.Name, stop.Value.Type)
	case stop.Value != nil:
		return fmt.Sprintf("%s %s = %s", stop.Reason, stop.Frame.Method.Name, stop.Value.Text)
	}
	return fmt.Sprintf("%s %s", stop.Reason, stop.Frame.Method.Name)
}

func (d driver) continueTo(want string) *debugger.Stop {
	d.t.Helper()
	stop := d.run(d.Continue)
	d.equal(show(stop), want)
	return stop
}

func (d driver) step(kind debugger.StepKind, count int) *debugger.Stop {
	d.t.Helper()
	return d.run(func(ctx context.Context) (*debugger.Stop, error) { return d.Step(ctx, kind, count) })
}

func (d driver) stepTo(kind debugger.StepKind, want string) *debugger.Stop {
	d.t.Helper()
	stop := d.step(kind, 1)
	d.equal(show(stop), want)
	return stop
}

func (d driver) set(request debugger.BreakpointRequest) debugger.Breakpoint {
	d.t.Helper()
	b, err := d.Break(request)
	d.ok(err)
	return b
}

func (d driver) breakAt(location string) debugger.Breakpoint {
	d.t.Helper()
	return d.set(debugger.BreakpointRequest{Location: location})
}

// runTo continues to a temporary breakpoint.
func (d driver) runTo(location string) *debugger.Stop {
	d.t.Helper()
	b := d.set(debugger.BreakpointRequest{Location: location, Temporary: true})
	stop := d.run(d.Continue)
	if stop.Reason != debugger.ReasonBreakpoint || stop.Breakpoints[0] != b.ID {
		d.t.Fatalf("on the way to %s: %s", location, show(stop))
	}
	return stop
}

func (d driver) at(depth int) debugger.FrameID {
	return debugger.FrameID{Thread: d.Selected().Thread, Depth: depth}
}

func (d driver) framePop(depth int) error {
	_, err := d.RequestFramePop(d.at(depth))
	return err
}

func (d driver) frames() []debugger.Frame {
	d.t.Helper()
	stack, err := d.Stack(d.Selected().Thread, 0, -1)
	d.ok(err)
	return stack.Frames
}

func (d driver) locals(depth int) (texts []string) {
	d.t.Helper()
	values, err := d.Locals(d.at(depth))
	d.ok(err)
	for _, v := range values {
		texts = append(texts, v.Name+"="+v.Text)
	}
	return texts
}

// wantMachineCode checks that a frame runs as machine code in the modes that have any.
func (d driver) wantMachineCode(depth int) {
	d.t.Helper()
	if f := d.frames()[depth]; d.compiles != (f.Kind == debugger.Compiled || f.Kind == debugger.Inlined) {
		d.t.Fatalf("frame %d, %s, is %s", depth, f.Method, f.Kind)
	}
}

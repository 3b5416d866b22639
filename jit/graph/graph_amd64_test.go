package graph_test

import (
	"flag"
	"io"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/natives"
)

// warmed is a machine that has run Shapes, and so has profiles of its methods.
type warmed struct {
	machine  *vm.Machine
	compiler *jit.Compiler
	shapes   *vm.Class
}

func warm(t *testing.T) *warmed {
	args := []string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home, "-cp", javatest.Compile(t, "testdata/Shapes.java"), "Shapes"}
	program, err := launch.Parse(args, flag.NewFlagSet("", flag.ContinueOnError), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	w, outside := &warmed{}, host.New(host.Config{Stdout: io.Discard, Stderr: io.Discard})
	w.machine, err = vm.New(vm.Config{Program: program, Host: outside, Natives: natives.All(), Rules: vm.CurrentRules()})
	if err != nil {
		t.Fatal(err)
	}
	w.compiler, err = jit.New(w.machine)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		outside.Close()
		if err, other := w.machine.Close(), w.compiler.Close(); err != nil || other != nil {
			t.Error(err, other)
		}
	})
	w.machine.SetCompiler(w.compiler)
	w.machine.Subscribe(vm.Listener{MainClass: func(c *vm.Class) { w.shapes = c }})
	if err := w.machine.Run(); err != nil {
		t.Fatal(err)
	}
	return w
}

// built is a graph after its passes.
type built struct {
	*graph.Graph
	*testing.T
}

func (w *warmed) build(t *testing.T, name string, cautious bool) built {
	m := w.shapes.FindMethod(name, "")
	g := graph.Build(w.machine, m, m.FirstIndex(), graph.Options{History: w.compiler.History(), Cautious: cautious})
	if err := g.Optimize(true); err != nil {
		t.Fatal(err)
	}
	return built{g, t}
}

// want fails unless so many values match.
func (b built) want(count int, what string, matches func(*ssa.Value) bool) {
	b.Helper()
	got := 0
	for _, block := range b.Blocks {
		for _, v := range slices.Concat(block.Phis, block.Values) {
			if matches(v) {
				got++
			}
		}
	}
	if got != count {
		b.Errorf("%d %s, want %d:\n%s", got, what, count, strings.Join(b.Listing(b.Describe), "\n"))
	}
}

func is(op ssa.Op) func(*ssa.Value) bool { return func(v *ssa.Value) bool { return v.Op == op } }

func leavesFor(reason graph.Reason) func(*ssa.Value) bool {
	return func(v *ssa.Value) bool { return v.Exit != nil && graph.Reason(v.Exit.Reason) == reason }
}

func inLoop(matches func(*ssa.Value) bool) func(*ssa.Value) bool {
	return func(v *ssa.Value) bool { return v.Block.Frequency > 2 && matches(v) }
}

func isFieldAccess(op ssa.Op) func(*ssa.Value) bool {
	return func(v *ssa.Value) bool { return v.Op == op && v.Place == ssa.InObject && v.Alias != ssa.Immutable }
}

func TestGraphs(t *testing.T) {
	t.Parallel()
	w := warm(t)
	check := func(name, method string, test func(built)) {
		t.Run(name, func(t *testing.T) { test(w.build(t, method, false)) })
	}
	check("a path that has never run becomes an exit", "rarely", func(b built) {
		b.want(1, "exits", leavesFor(graph.Unreached))
		w.build(b.T, "rarely", true).want(0, "exits in cautious code", leavesFor(graph.Unreached))
	})
	check("two targets are both inlined", "twoTargets", func(b built) {
		b.want(0, "calls", is(ssa.Call))
		b.want(1, "exits for a third class", leavesFor(graph.NewClass))
	})
	check("five targets are called", "manyTargets", func(b built) {
		b.want(1, "calls", is(ssa.Call))
		b.want(0, "guesses", leavesFor(graph.NewClass))
	})
	check("a boolean result is never made", "threaded", func(b built) {
		b.want(0, "phis", is(ssa.Phi))
		b.want(0, "selects", is(ssa.Select))
	})
	check("an even branch becomes a conditional move", "larger", func(b built) { b.want(1, "selects", is(ssa.Select)) })
	check("checks and invariant loads leave a counted loop", "scaledSum", func(b built) {
		b.want(0, "guards in the loop", inLoop(is(ssa.Guard)))
		b.want(1, "loads in the loop", inLoop(is(ssa.Load)))
		b.want(2, "checks of the range", leavesFor(graph.HoistedRange))

		m := w.shapes.FindMethod("scaledSum", "")
		for index := range m.Decoded().Instrs {
			w.compiler.History().Profile(m).Fail(index, profile.Ranges)
		}
		w.build(b.T, "scaledSum", false).want(1, "guards in the loop once the guess has failed", inLoop(is(ssa.Guard)))
	})
	check("a load stays in a loop that may write its field", "aliased", func(b built) {
		b.want(1, "loads in the loop", inLoop(isFieldAccess(ssa.Load)))
	})
	check("an iterator's fields are not loaded", "iterated", func(b built) {
		b.want(0, "calls", is(ssa.Call))
		b.want(1, "loads of a field in the loop, which is that of the Integer", inLoop(isFieldAccess(ssa.Load)))
	})
	check("the ticks of inlined calls are charged at once", "temporary", func(b built) {
		b.want(1, "ticks", is(ssa.Tick))
		b.want(1, "ticks for two constructors, their superclasses' and two calls", func(v *ssa.Value) bool { return v.Op == ssa.Tick && v.Aux == 8 })
	})
	check("objects that do not escape are allocated but never written", "temporary", func(b built) {
		b.want(2, "allocations", is(ssa.New))
		b.want(0, "stores", isFieldAccess(ssa.Store))
	})
	check("one that escapes is written", "escaping", func(b built) { b.want(1, "stores", isFieldAccess(ssa.Store)) })
	check("an exit rebuilds an object that it can reach", "rebuilt", func(b built) {
		b.want(0, "stores", isFieldAccess(ssa.Store))
		b.want(1, "exits with the fields of both objects", func(v *ssa.Value) bool { return v.Exit != nil && len(v.Exit.Fields) == 2 })
	})
	check("a lambda that captures is made in line, and its class is known", "captured", func(b built) {
		b.want(3, "allocations", is(ssa.New))
		b.want(0, "calls", is(ssa.Call))
		b.want(0, "stores", isFieldAccess(ssa.Store))
	})
	check("a formula of elements is done with vectors", "scaled", func(b built) { b.want(1, "maps", is(ssa.Map)) })
	check("a recurrence is not", "summed", func(b built) { b.want(0, "maps", is(ssa.Map)) })
	check("counting bits is one operation, with the ticks of two calls", "lowestBit", func(b built) {
		b.want(1, "counts", is(ssa.TrailingZeros))
		b.want(1, "charges of two ticks", func(v *ssa.Value) bool { return v.Op == ssa.Tick && v.Aux == 2 })
	})
	check("a direct buffer is read in line", "offHeap", func(b built) { b.want(0, "calls", is(ssa.Call)) })
	check("reflection knows its caller", "reflected", func(b built) {
		if !slices.ContainsFunc(b.Inlined, func(m *vm.Method) bool { return m.Name == "getCallerClass" }) {
			b.Errorf("getCallerClass is called: %v", b.Refusals)
		}
	})
	check("arraycopy is no call", "copied", func(b built) {
		b.want(1, "copies", is(ssa.Copy))
		b.want(0, "calls", is(ssa.Call))
	})
}

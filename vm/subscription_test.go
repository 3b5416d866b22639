package vm_test

import (
	"slices"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/javatest"
)

func bootCalls(t *testing.T) (s *subject, first, second *vm.Method) {
	classes := javatest.CompileText(t, "Calls.java", `public class Calls {
		static void first() {}
		static void second() {}
		public static void main(String[] args) { for (int i = 0; i < 3; i++) { first(); second(); } }
	}`)
	s = boot(t, nil, "-cp", classes, "Calls")
	return s, s.main.DeclaredMethod("first", ""), s.main.DeclaredMethod("second", "")
}

// noting subscribes a listener that notes a name, and the method, at each of its probes.
func (s *subject) noting(name string, heard *[]string) *vm.Subscription {
	return s.Subscribe(vm.Listener{Instruction: func(t *vm.Thread, _, _ bool) {
		top, _ := t.TopFrame()
		*heard = append(*heard, name+" "+top.Method.Name)
	}})
}

func wantHeard(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("heard %q, want %q", got, want)
	}
}

func TestEachSubscriptionHearsItsOwnProbesInTheOrderOfSubscribing(t *testing.T) {
	t.Parallel()
	s, first, second := bootCalls(t)
	var heard []string
	a, b := s.noting("a", &heard), s.noting("b", &heard)
	b.AddProbe(first, 0)
	a.AddProbe(first, 0)
	b.AddProbe(second, 0)
	s.finish()
	wantHeard(t, heard, slices.Repeat([]string{"a first", "b first", "b second"}, 3)...)
}

func TestCancellingTakesOnlyItsOwnProbesEvenDuringAnEvent(t *testing.T) {
	t.Parallel()
	s, first, second := bootCalls(t)
	var heard []string
	var doomed *vm.Subscription
	s.Subscribe(vm.Listener{Instruction: func(*vm.Thread, bool, bool) { doomed.Cancel() }}).AddProbe(second, 0)
	doomed = s.noting("doomed", &heard)
	doomed.AddProbe(first, 0)
	doomed.AddProbe(second, 0)
	s.noting("lasting", &heard).AddProbe(second, 0)
	s.finish()
	wantHeard(t, heard, "doomed first", "lasting second", "lasting second", "lasting second")
	if first.HasProbes() {
		t.Error("the cancelled subscription has left a probe")
	}
}

func TestACheckpointBringsBackProbesButNotThoseOfTheCancelled(t *testing.T) {
	t.Parallel()
	s, first, second := bootCalls(t)
	var heard []string
	kept, cancelled := s.noting("kept", &heard), s.noting("cancelled", &heard)
	kept.AddProbe(first, 0)
	cancelled.AddProbe(second, 0)
	cancelled.Observe(second, vm.Calls)
	before := s.Save()
	kept.Clear()
	cancelled.Cancel()
	s.Restore(before)
	if second.HasProbes() || second.IsObserved() {
		t.Error("the checkpoint has brought back what a cancelled subscription owned")
	}
	s.finish()
	wantHeard(t, heard, "kept first", "kept first", "kept first")
}

func TestAMethodIsObservedUntilTheLastSubscriptionEnds(t *testing.T) {
	t.Parallel()
	s, first, second := bootCalls(t)
	var heard []string
	lasting := s.Subscribe(vm.Listener{
		Called:   func(_ *vm.Thread, f vm.Frame) bool { return true },
		Returned: func(_ *vm.Thread, f vm.Frame, _ interp.Slot, _ heap.Ref) { heard = append(heard, f.Method.Name) },
	})
	passing := s.Subscribe(vm.Listener{})
	lasting.Observe(first, vm.Calls)
	passing.Observe(first, vm.Calls|vm.Steps)
	passing.Observe(second, vm.Calls)
	passing.Cancel()
	s.finish()
	wantHeard(t, heard, "first", "first", "first")
}

func TestOnlyThoseWhoAskHearADebuggersCall(t *testing.T) {
	t.Parallel()
	s, first, _ := bootCalls(t)
	var heard []string
	s.noting("ordinary", &heard).AddProbe(first, 0)
	s.Subscribe(vm.Listener{HearsDebugger: true, Instruction: func(*vm.Thread, bool, bool) { heard = append(heard, "tracer") }}).AddProbe(first, 0)
	if _, err := s.Current().CallAside(t.Context(), 1_000_000, first, false, func() []interp.Slot { return nil }); err != nil {
		t.Fatal(err)
	}
	wantHeard(t, heard, "tracer")
}

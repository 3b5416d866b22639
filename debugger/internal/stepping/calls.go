package stepping

// A step into a chosen call goes over the line until it comes to that call.

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A Call is a method that a line calls, or that it passes on as a lambda or a method reference.
type Call struct {
	Callee classfile.MemberRef
	Index  int // of the instruction
	Passed bool
}

// CallsAhead lists the calls on a frame's line that are still to come. Those that the compiler has added are left out.
func CallsAhead(f vm.Frame) (calls []Call) {
	if f.Method.Code == nil {
		return nil
	}
	var passed []Call // The line table puts an argument on the line before that of its call.
	for i, in := range f.Method.Decoded().Instrs {
		if body, ok := location.FunctionMadeBy(f.Method.File, in); ok {
			passed = append(passed, Call{body, i, true})
		}
		if !in.Op.IsInvoke() || in.Op == bytecode.Invokedynamic {
			continue
		}
		callee := f.Method.File.Pool.Member(in.Index())
		if isImplicit(callee) {
			continue
		}
		if i >= f.Index && f.Method.Code.LineAt(int(in.BCI)) == f.Line() {
			calls = append(calls, Call{Callee: callee, Index: i})
			calls = append(calls, passed...)
		}
		passed = nil
	}
	return calls
}

func isImplicit(callee classfile.MemberRef) bool {
	isBox := slices.ContainsFunc([]byte("ZBCSIJFD"), func(primitive byte) bool { return vm.BoxClass(primitive) == callee.Class })
	converts := callee.Name == "valueOf" && classfile.ParamsOf(callee.Descriptor) != "Ljava/lang/String;" || strings.HasSuffix(callee.Name, "Value")
	return isBox && converts || callee.Class == "kotlin/jvm/internal/Intrinsics"
}

// aim begins the part of a leg that looks for the plan's call.
func (s *Step) aim(from vm.Frame) {
	call := s.plan.Call
	if !call.Passed {
		s.seeksCall(from)
		return
	}
	s.entries = WatchEntries(s.target, s.thread, s.isPassed)
}

// isPassed reports whether a method is the one that the plan's call passes on, or overrides it.
func (s *Step) isPassed(m *vm.Method) bool {
	callee := s.plan.Call.Callee
	return m.Name == callee.Name && m.Descriptor == callee.Descriptor && m.Code != nil && symbols.Descends(m.Class, callee.Class)
}

// seeksCall is told of each instruction of the frame. At the plan's call, it lets the step go in.
func (s *Step) seeksCall(f vm.Frame) {
	s.inCall = f.Index == s.plan.Call.Index
	if s.inCall {
		s.thread.Step(vm.AnyHeight)
	} else {
		s.thread.Step(s.height)
	}
}

// arrivesInCall is arrives for a plan with a call. If the line ends without that call, it is a step over the line.
func (s *Step) arrivesInCall(f vm.Frame) bool {
	call := s.plan.Call
	switch {
	case f.Height > s.height && call.Passed:
		return s.isPassed(f.Method)
	case f.Height > s.height:
		// The way may lead through a class's initialiser, a proxy, or the class of a lambda.
		isCallee := f.Method.Name == call.Callee.Name || s.target.Symbols.IsOwn(f.Method)
		return s.inCall && isCallee && !symbols.IsGlue(f.Method) && !s.target.Symbols.IsFiltered(f.Method) && !s.isInitialising()
	case f.Height == s.height && call.Passed && len(f.Operands()) > 0: // A later line of the statement may call it.
		return false
	case f.Height == s.height && !call.Passed:
		s.seeksCall(f)
	}
	return s.arrivesByLine(f)
}

func (s *Step) isInitialising() bool {
	for f := range s.thread.Frames() {
		if f.Height <= s.height {
			break
		}
		if f.Method.Name == "<clinit>" {
			return true
		}
	}
	return false
}

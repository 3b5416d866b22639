package debugger

import (
	"cmp"
	"fmt"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func (s *Session) prepareCatch(b *breakpoint) error {
	name := cmp.Or(b.request.Location, "java.lang.Throwable")
	found, err := s.symbols.ClassNamed(name)
	switch {
	case err != nil:
		return err
	case found.Doubt != nil:
		b.warning = found.Doubt.Error()
	case !s.symbols.MayBeThrowable(found):
		return fmt.Errorf("%s is not an exception", symbols.BinaryName(found.Classes[0].Name))
	}
	b.request.Location = name
	b.reason = ReasonException
	b.newRequest = func() *core.Request {
		catches := descendantsOf(name)
		return &core.Request{On: core.Thrown, Accept: func(e *core.Event) bool {
			throw := s.throws.judge(s.target, e)
			return throw.isNew && (throw.uncaught || !b.request.Uncaught) && catches(s.machine.ClassOf(e.Exception()))
		}}
	}
	return nil
}

// descendantsOf returns the test whether a class or one of its superclasses has a name.
func descendantsOf(name string) func(*vm.Class) bool {
	answers := map[*vm.Class]bool{}
	return func(thrown *vm.Class) bool {
		descends, known := answers[thrown]
		if !known {
			for c := thrown; c != nil; c = c.Super {
				descends = descends || symbols.IsCalled(c, name)
			}
			answers[thrown] = descends
		}
		return descends
	}
}

// StopAtUncaught says whether an exception that nothing will catch stops the program where it is
// thrown. It does so from the start.
func (s *Session) StopAtUncaught(on bool) { s.passUncaught = !on }

func (s *Session) armUncaught() {
	s.armAssertions()
	s.target.Add(&core.Request{
		On: core.Thrown,
		Accept: func(e *core.Event) bool {
			throw := s.throws.judge(s.target, e)
			return throw.isNew && throw.uncaught && !s.passUncaught
		},
		Report: func(*core.Event) { s.stopFor(ReasonException) },
	})
}

// reportThrow completes the stop at a throw.
func (s *Session) reportThrow(e *core.Event) {
	s.stop.Uncaught = s.throws.judge(s.target, e).uncaught
	s.addOutcome(s.stop, e.Outcome())
	s.throws.reported = s.stop.Value.Object
	s.throws.reportedUncaught = s.stop.Uncaught
}

// A verdict is what there is to know of a throw.
type verdict struct {
	// isNew is false for the machine's own linking, and for an exception that is only being passed on after its stop.
	isNew    bool
	uncaught bool
}

// A throwJudge gives the verdicts on throws. It walks the stack once for an exception, however many
// requests ask and however many finally blocks pass the exception on.
type throwJudge struct {
	event     *core.Event // the latest to be judged
	verdict   verdict
	exception heap.Sighting // the latest for which the stack was walked

	// The exception of the latest stop at a throw, if any.
	reported         ObjectID
	reportedUncaught bool
}

func (j *throwJudge) judge(target *core.Target, e *core.Event) verdict {
	if e == j.event {
		return j.verdict
	}
	j.event = e
	j.verdict.isNew = !e.Thread.IsLinking() && !j.passesOnReported(target, e)
	thrown := heap.Sighting{Epoch: target.Machine.Heap.Epoch(), Ref: e.Exception()}
	if j.verdict.isNew && (thrown != j.exception || !e.Frame.Rethrows()) {
		j.exception = thrown
		j.verdict.uncaught = !e.Thread.WillCatch(e.Exception())
	}
	return j.verdict
}

// passesOnReported reports whether a throw passes on the exception of the latest stop: from a finally
// block or the like, or wrapped by the machine.
func (j *throwJudge) passesOnReported(target *core.Target, e *core.Event) bool {
	if j.reported == 0 {
		return false
	}
	reported, err := target.Object(core.ObjectID(j.reported))
	if err != nil {
		return false
	}
	m := target.Machine
	if m.ClassOf(e.Exception()).Name == "java/lang/ExceptionInInitializerError" {
		return j.reportedUncaught && m.RefField(e.Exception(), "cause") == reported
	}
	return e.Exception() == reported && e.Frame.Rethrows()
}

// isReported reports whether a throw is of the exception of the latest stop.
func (j *throwJudge) isReported(target *core.Target, e *core.Event) bool {
	reported, err := target.Object(core.ObjectID(j.reported))
	return err == nil && reported == e.Exception()
}

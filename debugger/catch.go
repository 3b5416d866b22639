package debugger

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

var className = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL\pN_$]+)*$`)

// isCalled reports whether a class's name ends with the one that was typed, in whole parts.
func isCalled(c *vm.Class, typed string) bool {
	dots := strings.NewReplacer("$", ".")
	return strings.HasSuffix("."+dots.Replace(binaryName(c.SourceName())), "."+dots.Replace(typed))
}

// classNamed finds the classes with a name, as a location would. Without any, it says why.
func (s *Session) classNamed(name string) (finding, error) {
	if !className.MatchString(name) {
		return finding{}, fmt.Errorf("%s is not the name of a class", name)
	}
	l, err := location.Parse(name + ".m")
	if err != nil {
		return finding{}, err
	}
	found := s.classesOf(l)
	if found.classes == nil {
		found.doubt = s.noClass(l)
	}
	return found, nil
}

func (s *Session) prepareCatch(b *breakpoint) error {
	name := cmp.Or(b.request.Location, "java.lang.Throwable")
	found, err := s.classNamed(name)
	if err != nil {
		return err
	}
	if found.doubt != nil {
		b.warning = found.doubt.Error()
	} else if !s.anyThrowable(found) {
		return fmt.Errorf("%s is not an exception", binaryName(found.classes[0].Name))
	}
	b.request.Location, b.reason = name, ReasonException
	verdicts := map[string]bool{} // by name, which outlasts a restart
	b.catches = func(thrown *vm.Class) bool {
		caught, known := verdicts[thrown.Name]
		if !known {
			for c := thrown; c != nil; c = c.Super {
				caught = caught || isCalled(c, name)
			}
			verdicts[strings.Clone(thrown.Name)] = caught
		}
		return caught
	}
	return nil
}

func (s *Session) anyThrowable(found finding) bool {
	for _, class := range found.classes {
		for c := range expr.Supertypes(class.Name, s.classFile) {
			if c.Name == "java/lang/Throwable" || c.Super != "" && s.classFile(c.Super) == nil {
				return true
			}
		}
	}
	return false
}

// StopAtUncaught says whether an exception that nothing will catch stops the program where it is
// thrown. It does so from the start.
func (s *Session) StopAtUncaught(on bool) { s.passUncaught = !on }

// thrown is the hook for an exception, in the frame that throws it.
func (s *Session) thrown(t *vm.Thread, exception heap.Ref) {
	if !s.launched || s.muted || t.IsLinking() || s.isRethrown(t, exception) {
		return
	}
	e := newEvent(t, exception)
	uncaught := s.isUncaught(e)
	for _, b := range s.breakpoints {
		if b.catches != nil && b.enabled && (uncaught || !b.request.Uncaught) && b.catches(s.machine.ClassOf(e.exception)) {
			s.hit(b, e)
		}
	}
	if uncaught && !s.passUncaught {
		e.stopFor(ReasonException)
	}
	if e.stop != nil {
		e.stop.Uncaught = uncaught
		s.addOutcome(e.stop, e)
		s.reported = report{s.inspector.ID(e.exception), uncaught}
	}
	s.conclude(e)
}

// A verdict says whether the exception that was thrown last will be caught.
type verdict struct {
	exception heap.Sighting
	uncaught  bool
}

// isUncaught walks the stack once for an exception, however many finally blocks pass it on.
func (s *Session) isUncaught(e *event) bool {
	if thrown := (heap.Sighting{Epoch: s.machine.Heap.Epoch(), Ref: e.exception}); thrown != s.judged.exception || !e.frame.Rethrows() {
		s.judged = verdict{thrown, !e.thread.WillCatch(e.exception)}
	}
	return s.judged.uncaught
}

// A report is the exception of the latest stop at a throw.
type report struct {
	id       int
	uncaught bool
}

// isRethrown reports whether an exception that has had its stop is only being passed on: by a
// finally block or the like, or wrapped by the machine.
func (s *Session) isRethrown(t *vm.Thread, exception heap.Ref) bool {
	if s.reported.id == 0 {
		return false
	}
	last, err := s.inspector.Object(s.reported.id)
	if err != nil {
		return false
	}
	if s.machine.ClassOf(exception).Name == "java/lang/ExceptionInInitializerError" {
		return s.reported.uncaught && s.machine.RefField(exception, "cause") == last
	}
	f, _ := topFrame(t)
	return exception == last && f.Rethrows()
}

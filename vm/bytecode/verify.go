package bytecode

// The verifier (JVMS 4.10) has one set of typing rules, in typerules.go, and two ways to apply them: a single
// pass against the frames that a StackMapTable declares, or, for old classes, the data flow that Analyze uses.
//
// It never loads a class. Where HotSpot would ask whether A extends B, it assumes so and hands the question
// to the VM as a Constraint. Where HotSpot would merge two classes into their common superclass, it keeps
// the set of both, and asks about each member when the value is used.

import (
	"errors"
	"fmt"

	"example.com/vmdbg/vm/classfile"
)

// maxVerifySteps bounds the time and memory spent on one class. A step is a slot or handler visited, and
// other work is charged in proportion.
const maxVerifySteps = 1 << 30

const (
	stepsPerInstr      = 8
	stepsPerCopy       = 2048 // of an instruction in an inlined subroutine
	stepsPerCatch      = 64
	stepsPerConstraint = 1024
	nameBytesPerStep   = 4
)

// Constraint is an assumption that the verifier made: a From may be used as a To. Both are internal names of
// classes or interfaces, never arrays, to be resolved by the verified class's loader; its own name means
// itself. The class may run only if every constraint holds:
//
//	for _, c := range constraints {
//		if c.IsAccess() && !(c.Access.Class names a superclass, and the member that resolution finds there
//			is protected and declared in another run-time package) {
//			continue
//		}
//		if to := load(c.To); !to.IsInterface() && !load(c.From).IsSubclassOf(to) {
//			throw VerifyError(c.Violation())
//		}
//	}
type Constraint struct {
	From, To string
	Access   Access

	// The first place that relies on it.
	Class, Method, Descriptor string
	BCI                       int
}

// Access is a field or method that is used through a From.
type Access struct {
	Class, Name, Descriptor string
	IsField                 bool
}

// IsAccess reports whether the constraint applies only if its Access is to a protected member (JVMS 4.10.1.8).
func (c *Constraint) IsAccess() bool { return c.Access.Class != "" }

// Violation is the error to report if the constraint does not hold.
func (c *Constraint) Violation() error {
	cause := fmt.Errorf("%s is not assignable to %s", c.From, c.To)
	if c.IsAccess() {
		cause = fmt.Errorf("bad access to protected member %s.%s: %w", c.Access.Class, c.Access.Name, cause)
	}
	return &Error{c.Class, c.Method, c.Descriptor, c.BCI, cause}
}

type question struct {
	from, to string
	access   Access
}

type verifier struct {
	class     *classfile.Class
	pool      *classfile.Pool
	types     typeTable
	this      vtype
	inferring bool

	constraints []Constraint
	asked       map[question]bool
	fields      map[[2]string]bool // those that the class declares; made when first needed
	steps       int

	// The method at hand. A frame is its locals, then the slot that says whether this is constructed, then its stack.
	method *classfile.Method
	code   *Code
	base   int // where the stack starts
	frame  []vtype
	thrown []vtype // scratch: the frame that a handler receives
	index  int
	err    error
}

// Verify checks the code of every method of a class that has passed Check. It returns what remains to be
// checked against other classes, without duplicates and in order of first use. Decode and Analyze succeed
// on every method of a verified class.
func Verify(class *classfile.Class) ([]Constraint, error) { return verify(class, false) }

// Infer is Verify without regard to stack maps. A class of version 50 gets this second chance if one of
// the constraints from Verify does not hold.
func Infer(class *classfile.Class) ([]Constraint, error) { return verify(class, true) }

func verify(class *classfile.Class, inferring bool) ([]Constraint, error) {
	v := verifier{class: class, inferring: inferring, pool: &class.Pool, asked: map[question]bool{}}
	v.types.ids = map[string]vtype{}
	v.this = v.types.named(class.Name)
	for i := range class.Methods {
		if m := &class.Methods[i]; m.Code != nil {
			if err := v.verifyMethod(m); err != nil {
				return nil, err
			}
		}
	}
	return v.constraints, nil
}

func (v *verifier) verifyMethod(m *classfile.Method) error {
	d, err := decode(v.class, m)
	if err != nil {
		return err
	}
	v.method = m
	v.code = d.Code
	v.base = d.MaxLocals + 1
	v.index = 0
	v.spend(d.steps + len(d.Instrs)*(stepsPerInstr+len(d.Handlers)) + d.MaxLocals + d.MaxStack)
	if len(d.Instrs)*(d.MaxLocals+d.MaxStack) > MaxFrameSlots {
		if _, _, err := partition(d.Code, d.MaxLocals); err != nil {
			return fault(v.class, m, 0, err)
		}
	}
	major := v.class.Major
	switch {
	case v.stopped():
	case major > classfile.Java6 && d.hasSubroutines:
		v.fail(errors.New("jsr and ret are not allowed from class file version 51 on"))
	case major < classfile.Java6 || d.hasSubroutines || v.inferring:
		v.infer()
	default:
		kept := len(v.constraints)
		v.checkAgainstStackMap()
		if v.err != nil && major == classfile.Java6 {
			v.retract(kept)
			v.infer()
		}
	}
	return v.err
}

// retract forgets a failed attempt, with the constraints that it added.
func (v *verifier) retract(kept int) {
	for _, c := range v.constraints[kept:] {
		delete(v.asked, question{c.From, c.To, c.Access})
	}
	v.constraints = v.constraints[:kept]
	v.err = nil
	v.index = 0
}

func (v *verifier) fail(cause error) {
	if v.err == nil {
		v.err = fault(v.class, v.method, int(v.code.Instrs[v.index].BCI), cause)
	}
}

func (v *verifier) failf(format string, args ...any) { v.fail(fmt.Errorf(format, args...)) }

func (v *verifier) stopped() bool { return v.err != nil }

func (v *verifier) spend(steps int) {
	v.steps += steps
	if v.steps+v.types.bytesRead/nameBytesPerStep > maxVerifySteps && v.err == nil {
		v.failf("the class is too complex to verify in the limit of %d steps", maxVerifySteps)
	}
}

func (v *verifier) assume(q question) {
	v.types.bytesRead += len(q.access.Class) + len(q.access.Name) + len(q.access.Descriptor) + len(q.from) + len(q.to)
	if v.asked[q] {
		return
	}
	v.spend(stepsPerConstraint)
	v.asked[q] = true
	v.constraints = append(v.constraints, Constraint{
		From: q.from, To: q.to, Access: q.access,
		Class: v.class.Name, Method: v.method.Name, Descriptor: v.method.Descriptor, BCI: int(v.code.Instrs[v.index].BCI),
	})
}

// arguments returns the locals on entry, and whether this is yet to be constructed.
func (v *verifier) arguments() (locals []vtype, constructing bool) {
	if !v.method.Flags.Has(classfile.Static) {
		locals = append(locals, v.this)
		constructing = v.method.Name == "<init>" && v.class.Name != object
		if constructing {
			locals[0] = uninitializedThis
		}
	}
	for params := classfile.ParamsOf(v.method.Descriptor); params != ""; {
		var param string
		param, params = classfile.NextType(params)
		locals = appendValue(locals, v.types.described(param))
	}
	return locals, constructing
}

func (v *verifier) newFrame(locals, stack []vtype, constructing bool) []vtype {
	v.spend(v.base + len(stack))
	frame := make([]vtype, v.base+len(stack))
	copy(frame, locals)
	copy(frame[v.base:], stack)
	if !constructing {
		frame[v.base-1] = constructed
	}
	return frame
}

// infer verifies by type inference (JVMS 4.10.2).
func (v *verifier) infer() {
	locals, constructing := v.arguments()
	frames, err := solve(v.code, v.newFrame(locals, nil, constructing), v)
	v.spend(3 * len(frames.slots))
	if err != nil { // cleared, written and read
		v.fail(err)
	}
}

func (v *verifier) merge(into, from []vtype, index int) (changed bool) {
	v.spend(len(into))
	for i, old := range into {
		if old == from[i] || v.stopped() {
			continue
		}
		into[i] = v.join(old, from[i])
		changed = changed || into[i] != old
		if into[i] == top && i >= v.base {
			v.index = index
			v.failf("stack slot %d holds %s on one path and %s on another", i-v.base, v.types.spell(old), v.types.spell(from[i]))
		}
	}
	return changed
}

func (v *verifier) caught(h Handler) vtype {
	v.spend(stepsPerCatch + v.base)
	if h.CatchType == 0 {
		return v.types.named(throwable)
	}
	t := v.types.named(v.pool.ClassName(h.CatchType))
	if !v.assignable(t, v.types.named(throwable)) {
		v.failf("an exception handler catches %s, which is not a Throwable", v.types.spell(t))
	}
	return t
}

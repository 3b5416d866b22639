// Package framescope shows a stopped frame to the evaluator of expressions: its variables, its operands
// and the classes that its code can name. It is not offered as API.
package framescope

import (
	"errors"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/watch"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A Maker makes the scopes of one target. It remembers the variables at each instruction, since a
// breakpoint's condition asks for them again at each hit.
type Maker struct {
	target    *core.Target
	declared  *expr.Variables
	lambdas   *expr.Lambdas
	variables map[core.Site][]classfile.Variable
}

// NewMaker returns a Maker, which is of no use after the restore of a checkpoint.
func NewMaker(target *core.Target, declared *expr.Variables, lambdas *expr.Lambdas) *Maker {
	return &Maker{target: target, declared: declared, lambdas: lambdas, variables: map[core.Site][]classfile.Variable{}}
}

// A Scope is a frame as an expression sees it. It implements expr.Scope.
type Scope struct {
	Frame vm.Frame
	// Access, unless nil, is what the frame is about to do to the watchpoint Watched. It gives $old and $new.
	Access  *watch.Access
	Watched watch.Point
	// OnChange, unless nil, is called before an expression changes the program or calls a method.
	OnChange func()
	// Declared are the variables that the user has declared.
	Declared *expr.Variables

	*Maker
	thread *vm.Thread
	// found lists the objects that numbers have stood for, or Null where there was none. While an
	// evaluation is repeated, it holds those that are still to come.
	found   []heap.Ref
	repeats bool
}

// Scope returns the scope of a frame.
func (m *Maker) Scope(t *vm.Thread, f vm.Frame) *Scope {
	return &Scope{Maker: m, Declared: m.declared, thread: t, Frame: f}
}

// Changing passes the evaluator's warning on to OnChange.
func (sc *Scope) Changing() {
	if sc.OnChange != nil {
		sc.OnChange()
	}
}

// Thread is the frame's thread.
func (sc *Scope) Thread() *vm.Thread { return sc.thread }

// Class is that of the frame's method.
func (sc *Scope) Class() *vm.Class { return sc.Frame.Method.Class }

// Inspector numbers the objects.
func (sc *Scope) Inspector() *inspect.Inspector { return sc.target.Inspector }

func (sc *Scope) locals() []classfile.Variable {
	at := core.Site{Method: sc.Frame.Method, Index: sc.Frame.Index}
	variables, known := sc.variables[at]
	if !known {
		f := sc.Frame
		variables = linemap.AsWritten(f.Method.File, f.Method.Method, f.BCI(), core.VariablesOf(f, f.Locals()))
		for i := range variables {
			variables[i].Name = inspect.UTF8(variables[i].Name)
		}
		sc.variables[at] = variables
	}
	return variables
}

// VariableNames lists the local variables.
func (sc *Scope) VariableNames() (names []string) {
	for _, v := range sc.locals() {
		names = append(names, v.Name)
	}
	return names
}

// Variable finds a local variable, an operand such as $0, or a special name such as $result.
func (sc *Scope) Variable(name string) (expr.Variable, bool) {
	for _, v := range sc.locals() {
		if v.Name != name {
			continue
		}
		found := expr.Variable{
			Descriptor: v.Descriptor, Signature: v.Signature, Slot: *sc.Frame.Local(v.Slot),
			Erased: strings.HasPrefix(v.Signature, "T"), Guessed: v.Length == 0 && v.Descriptor == bytecode.Reference.Descriptor(),
		}
		if name != "this" {
			found.Store = sc.storing(func(f vm.Frame) *interp.Slot { return f.Local(v.Slot) })
		}
		return found, true
	}
	if name[0] != '$' {
		return expr.Variable{}, false
	}
	if n, err := strconv.Atoi(name[1:]); err == nil {
		return sc.operand(n)
	}
	v, found := sc.special(name)
	return expr.Variable{Descriptor: v.Descriptor, Slot: v.Slot, Erased: true}, found
}

// operand counts values from the bottom of the operand stack. A long or double is one value.
func (sc *Scope) operand(n int) (expr.Variable, bool) {
	for slot, operand := range sc.Frame.Operands() {
		descriptor := operand.Kind.Descriptor()
		if descriptor == "" {
			continue
		}
		if n <= 0 {
			store := sc.storing(func(f vm.Frame) *interp.Slot { return f.Operand(slot) })
			return expr.Variable{Descriptor: descriptor, Slot: operand.Slot, Guessed: operand.Kind == bytecode.Reference, Store: store}, true
		}
		n--
	}
	return expr.Variable{}, false
}

func (sc *Scope) special(name string) (v inspect.Variable, found bool) {
	f := sc.Frame
	exception := sc.thread.Exception()
	switch {
	case name == "$exception":
		return inspect.Reference(exception), exception != heap.Null
	case name == "$thread":
		return inspect.Reference(sc.thread.Object()), true
	case name == "$result" && exception == heap.Null && core.Site{Method: f.Method, Index: f.Index}.IsReturn():
		result := classfile.ResultOf(f.Method.Descriptor)
		return inspect.Variable{Descriptor: result, Slot: f.ReturnValue().Slot}, result != "V"
	case name == "$old" && sc.Access != nil:
		return sc.Access.Old(), true
	case name == "$new" && sc.Access != nil:
		return sc.Access.New(), true
	}
	return v, false
}

func (sc *Scope) storing(slot func(vm.Frame) *interp.Slot) func(interp.Slot) {
	return func(value interp.Slot) {
		sc.Frame = core.Writable(sc.thread, sc.Frame.Height)
		*slot(sc.Frame) = value
	}
}

// Loaded is the class that the frame's loader means by a name, or else any with that name, or nil.
func (sc *Scope) Loaded(class string) *vm.Class {
	if c := sc.Class().Loader.Loaded(class); c != nil {
		return c
	}
	return sc.target.Symbols.AnyLoaded(class)
}

// ClassFile is the file of a class, loaded or not, or nil.
func (sc *Scope) ClassFile(class string) *classfile.Class {
	if c := sc.Loaded(class); c != nil {
		return c.File
	}
	return sc.target.Symbols.File(class)
}

// ResolveClass is the internal name of the class that a name means in the frame's source, or "".
func (sc *Scope) ResolveClass(name string) (string, error) {
	return sc.target.Symbols.ResolveClass(sc.Class(), name)
}

// StaticImports lists the classes from which the frame's source may import a member.
func (sc *Scope) StaticImports(member string) []string {
	return sc.target.Symbols.StaticImports(sc.Class(), member)
}

// Repeat makes the scope that of a replay of what was evaluated in another. Objects may not have their
// numbers back during a replay, but they are where they were the first time.
func (sc *Scope) Repeat(first *Scope) {
	sc.found = first.found
	sc.repeats = true
}

// Object finds an object by its number.
func (sc *Scope) Object(number int) (heap.Ref, error) {
	if !sc.repeats {
		object, err := sc.target.Inspector.Object(number)
		sc.found = append(sc.found, object)
		return object, err
	}
	if len(sc.found) == 0 || sc.found[0] == heap.Null {
		return heap.Null, errors.New("there was no such object")
	}
	object := sc.found[0]
	sc.found = sc.found[1:]
	return object, nil
}

// Number gives an object a number. A replay shows the user nothing, so there any number will do.
func (sc *Scope) Number(object heap.Ref) int {
	if sc.repeats {
		return -1
	}
	return sc.target.Inspector.ID(object)
}

// Variables returns Declared.
func (sc *Scope) Variables() *expr.Variables { return sc.Declared }

// Lambdas are those that expressions have made on the machine.
func (sc *Scope) Lambdas() *expr.Lambdas { return sc.lambdas }

// Machine is the machine that the frame belongs to.
func (sc *Scope) Machine() *vm.Machine { return sc.target.Machine }

// Package watch finds the reads and writes of a field or an array's element.
//
// A watchpoint is probes on the instructions that could make its access: those that name its field,
// or those that load or store its type of element. At each, it looks at the operands. Methods without
// such an instruction are not touched, and stay compiled as they were.
//
// It is not offered as API.
package watch

import (
	"bytes"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A Point is what is watched: a Field or an Element. It holds nothing of a machine, so it outlasts a restart.
type Point interface {
	// SitesIn lists the instructions of a class that could make the access.
	SitesIn(t *core.Target, c *vm.Class) []core.Site
	// AccessAt is the access that a frame at one of those sites is about to make, or nil if that is to
	// another object or element.
	AccessAt(t *core.Target, f vm.Frame) *Access
}

// NewRequest makes a request with the sites of a point. The caller gives it Accept, which should ask AccessAt.
func NewRequest(t *core.Target, p Point) *core.Request {
	r := new(core.Request)
	// Classes with the same name lead to the same accessors of Unsafe, which must be probed only once.
	unseen := func(sites []core.Site) []core.Site {
		return slices.DeleteFunc(sites, func(at core.Site) bool { return at.Method.IsNative() && slices.Contains(r.Sites(), at) })
	}
	r.SitesIn = func(c *vm.Class) []core.Site { return unseen(p.SitesIn(t, c)) }
	if field, ok := p.(*Field); ok {
		r.SitesOfExposed = func(f *vm.Field) []core.Site { return unseen(field.unsafeSites(t, f)) }
	}
	return r
}

// A Filter says which accesses are wanted.
type Filter struct {
	Read, Write bool
	// Object is the one that holds the field or element. Zero stands for any.
	Object core.ObjectID
}

// An Access is a read or write that is about to happen. Its functions read the frame anew each
// time, since a call in a breakpoint's condition may move objects.
type Access struct {
	// Name is such as Account#3.balance, Config.limit or int[]#7[2].
	Name func() string
	// Holder is the object or array, and null for a static field.
	Holder func() heap.Ref
	// Old is the present value, and New the one after the access.
	Old, New func() inspect.Variable
	Writes   bool
	// Uninitialized says that a static field has no value yet, since its class has not been initialised.
	Uninitialized bool
}

// write makes an access the write of a value in the frame.
func (a *Access) write(descriptor string, value *interp.Slot) {
	a.Writes = true
	a.New = func() inspect.Variable { return inspect.Variable{Descriptor: descriptor, Slot: *value} }
}

func (w Filter) ops(read, write bytecode.Op) (ops []bytecode.Op) {
	if w.Read {
		ops = append(ops, read)
	}
	if w.Write {
		ops = append(ops, write)
	}
	return ops
}

func (w Filter) admits(t *core.Target, object heap.Ref) bool {
	if w.Object == 0 {
		return object != heap.Null
	}
	watched, err := t.Object(w.Object)
	return err == nil && object == watched
}

// sitesOfOps lists a class's instructions that have one of some opcodes and are chosen.
func sitesOfOps(c *vm.Class, ops []bytecode.Op, chosen func(bytecode.Instr) bool) (sites []core.Site) {
	for i := range c.Methods {
		m := c.Methods[i]
		// Looking for the byte first spares most methods their decoding.
		mayHave := func(op bytecode.Op) bool { return bytes.IndexByte(m.Code.Bytes, byte(op)) >= 0 }
		if m.Code == nil || !slices.ContainsFunc(ops, mayHave) {
			continue
		}
		sites = append(sites, core.SitesWhere(m, func(at core.Site) bool {
			in := m.Decoded().Instrs[at.Index]
			return slices.Contains(ops, in.Op) && chosen(in)
		})...)
	}
	return sites
}

func opOf(f vm.Frame) bytecode.Op { return f.Method.Decoded().Instrs[f.Index].Op }

// operandFromTop points at a slot of the operand stack; the topmost is 1.
func operandFromTop(f vm.Frame, n int) *interp.Slot {
	return f.Operand(int(f.Method.Decoded().Instrs[f.Index].Depth) - n)
}

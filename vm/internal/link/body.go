package link

import (
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// A Body is one version of a method's code.
type Body struct {
	*classfile.Method
	// File is the version of the class file that the body comes from. Its instructions name that
	// file's constant pool, which after a redefinition is not Class.File's.
	File   *classfile.Class
	Layout interp.Layout

	code memory.Offset // instruction 0, once prepared
	*prepared
}

// prepared is what only a body that has run needs.
type prepared struct {
	binding       Binding
	params        []int32            `snapshot:"shallow"` // of a native method: the frame offset of each parameter
	handlers      []bytecode.Handler `snapshot:"shallow"`
	decoded       *bytecode.Code
	flow          *bytecode.Flow
	refMaps       map[int][]int32         `snapshot:"shallow"`
	localKinds    map[int][]bytecode.Kind `snapshot:"shallow"`
	probes        map[int][]ProbeOwner
	preconditions map[int]*Precondition // of the instructions with one probe
	failures      map[int]heap.Handle   // of call sites that could not be linked
}

// A Binding is the machine's number for the Go function behind a native method. Zero is none.
type Binding uint32

// Binding is what a native method that has run is bound to.
func (m *Method) Binding() Binding { return m.binding }

// Bind binds a native method that has been prepared.
func (m *Method) Bind(binding Binding) { m.binding = binding }

// Params has the frame offset of each parameter of a native method that has run.
func (m *Method) Params() []int32 { return m.params }

// Handlers is the exception table of a method that has run.
func (m *Method) Handlers() []bytecode.Handler { return m.handlers }

// HasRun reports whether the method has instructions yet.
func (m *Method) HasRun() bool { return m.code != 0 }

// FirstIndex is the index of the instruction that a call starts at: -1 if the method has a preamble.
func (m *Method) FirstIndex() int {
	if m.IsSynchronized() || m.isInitializer() {
		return -1
	}
	return 0
}

// PC is the place of an instruction, as frames record it.
func (m *Method) PC(index int) memory.Offset { return m.code + memory.Offset(index*interp.InstrBytes) }

// IndexOf is the inverse of PC.
func (m *Method) IndexOf(pc memory.Offset) int { return int(int32(pc-m.code)) / interp.InstrBytes }

// Instr is an instruction of a method that has been called, compiled or probed.
func (m *Method) Instr(index int) *interp.Instr {
	return memory.At[interp.Instr](m.Class.registry.Space.Addr(m.PC(index)))
}

// Decoded is the method's bytecode. It is empty if the method has none or cannot be decoded.
func (m *Method) Decoded() *bytecode.Code {
	if m.Code == nil || m.Prepare() != nil {
		return &bytecode.Code{}
	}
	if m.decoded == nil {
		m.decoded, _ = m.decode() // prepare has decoded it before
	}
	return m.decoded
}

// FirstLineIndex is the instruction at Code.FirstLineBCI, where a user expects a call to begin.
func (m *Method) FirstLineIndex() int {
	if m.Code == nil {
		return 0
	}
	first := m.Code.FirstLineBCI()
	return max(slices.IndexFunc(m.Decoded().Instrs, func(in bytecode.Instr) bool { return int(in.BCI) == first }), 0)
}

// Flow is the kinds of the slots at each instruction of a method that has been verified.
func (m *Method) Flow() *bytecode.Flow {
	if code := m.Decoded(); m.flow == nil {
		flow, err := bytecode.Analyze(m.File, m.Method, code)
		if err != nil {
			panic(err)
		}
		m.flow = flow
	}
	return m.flow
}

// Prepare turns the method into instructions. A native method becomes two: its body and a return.
func (m *Method) Prepare() error {
	if m.code != 0 {
		return nil
	}
	if m.Class.unloaded {
		return errUnloaded
	}
	count := 2
	var code *bytecode.Code
	if m.Code != nil {
		var err error
		code, err = m.decode()
		if err != nil {
			return err
		}
		count = len(code.Instrs)
	}
	registry := m.Class.registry
	preamble := -m.FirstIndex()
	m.record.Start = m.Class.NewRecord((preamble + count) * interp.InstrBytes)
	m.code = m.record.Start + memory.Offset(preamble*interp.InstrBytes)
	m.prepared = &prepared{}
	switch {
	case m.isInitializer():
		m.put(-1, interp.Instr{Real: interp.InitSupers})
	case m.IsSynchronized() && m.IsStatic():
		m.put(-1, interp.Instr{Real: interp.LockMethod, A: int32(m.Class.record.Mirror)})
	case m.IsSynchronized():
		m.put(-1, interp.Instr{Real: interp.LockMethod, Slot: m.Layout.Local(0)})
	}
	if code == nil {
		m.placeParams()
		m.put(0, interp.Instr{Real: interp.Native})
		m.put(1, m.returning(m.Layout.Operand(0)))
		registry.announcePrepared(m)
		return nil
	}
	m.handlers = code.Handlers
	m.SetBudget(registry.config.FirstBudget)
	for i, in := range code.Instrs {
		instr := m.translate(code, i)
		instr.BCI = in.BCI
		m.put(i, instr)
		if m.isSwitchPoint(in) {
			m.Instr(i).Op = interp.SwitchPoint
		}
	}
	registry.announcePrepared(m)
	return nil
}

func (r *Registry) announcePrepared(m *Method) {
	if r.config.OnMethodPrepared != nil {
		r.config.OnMethodPrepared(m)
	}
}

func (m *Method) placeParams() {
	slot := m.Layout.ArgSlots - classfile.ArgSlots(m.Descriptor)
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	for _, param := range params {
		m.params = append(m.params, m.Layout.Local(slot))
		slot += classfile.Slots(param)
	}
}

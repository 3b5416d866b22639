package profile

import (
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Counts says how often each thing of some kind happened.
type Counts map[string]int64

// Stats are exact counts of what the code in scope did, and of what the compiler did for all code.
type Stats struct {
	Opcodes     Counts `json:"opcodes"`
	Calls       Counts `json:"calls"`       // by callee
	Allocations Counts `json:"allocations"` // by class
	Reads       Counts `json:"reads"`       // of fields, statics and elements
	Writes      Counts `json:"writes"`
	Compiled    Counts `json:"compiled"` // regions, by reason
	Dropped     Counts `json:"dropped"`
	CodeBytes   int    `json:"codeBytes"`
}

type counter struct {
	opcodes, thrown [256]int64 // all, and those that threw
	calls           map[*vm.Method]int64
	allocations     map[*vm.Class]int64
	lengths         []int32 // the operands of the multianewarray that is being attempted
}

func startCounting(filter *trace.Filter) *counter {
	c := &counter{calls: map[*vm.Method]int64{}, allocations: map[*vm.Class]int64{}}
	filter.Observe(vm.Calls|vm.Steps, nil)
	filter.Subscribe(vm.Listener{
		Called: func(t *vm.Thread, f vm.Frame) bool {
			if filter.Admits(t, f.Method) {
				c.calls[f.Method]++
			}
			return false
		},
		Steps: filter.Admits, Attempting: c.attempting, Executed: c.executed,
	})
	return c
}

func (c *counter) attempting(_ *vm.Thread, f vm.Frame) {
	if in := f.Instr(); in.Real == interp.NewMultiArray {
		operands := f.Operands()
		c.lengths = c.lengths[:0]
		for _, operand := range operands[len(operands)-int(in.B):] {
			c.lengths = append(c.lengths, operand.Slot.Int())
		}
	}
}

func (c *counter) executed(t *vm.Thread, f vm.Frame, thrown heap.Ref) {
	in := f.Instr()
	op := f.Method.Code.Bytes[in.BCI]
	c.opcodes[op]++
	if thrown != heap.Null {
		c.thrown[op]++
		return
	}
	switch in.Real {
	case interp.New, interp.NewFinalized, interp.NewArray:
		c.allocations[t.ClassAt(memory.Offset(in.A))]++
	case interp.NewMultiArray:
		class, count := t.ClassAt(memory.Offset(in.A)), int64(1)
		for _, length := range c.lengths {
			if count > 0 {
				c.allocations[class] += count
			}
			class, count = class.Element, count*int64(length)
		}
	}
}

func (c *counter) stats(compiler *jit.Compiler) *Stats {
	s := &Stats{Opcodes: Counts{}, Calls: Counts{}, Allocations: Counts{}, Compiled: Counts{}, Dropped: Counts{}}
	for op, n := range c.opcodes {
		if n > 0 {
			s.Opcodes[bytecode.Op(op).String()] = n
		}
	}
	for m, n := range c.calls {
		s.Calls[inspect.UTF8(m.String())] += n
	}
	for class, n := range c.allocations {
		name := class.JavaName()
		if class.File == nil {
			name = classfile.SourceName(class.Name)
		}
		s.Allocations[inspect.UTF8(name)] += n
	}
	s.Reads = c.accesses(bytecode.Getfield, bytecode.Getstatic, bytecode.Iaload, bytecode.Saload)
	s.Writes = c.accesses(bytecode.Putfield, bytecode.Putstatic, bytecode.Iastore, bytecode.Sastore)
	if compiler == nil {
		return s
	}
	for _, r := range compiler.Regions() {
		s.Compiled[r.Why]++
		if r.Dropped != "" {
			s.Dropped[r.Dropped]++
		}
		s.CodeBytes += r.Size
	}
	return s
}

func (c *counter) accesses(field, static, firstElement, lastElement bytecode.Op) Counts {
	completed := func(op bytecode.Op) int64 { return c.opcodes[op] - c.thrown[op] }
	counts := Counts{"fields": completed(field), "statics": completed(static)}
	for op := firstElement; op <= lastElement; op++ {
		counts["elements"] += completed(op)
	}
	return counts
}

package cstack

import (
	"debug/dwarf"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"
	"github.com/go-delve/delve/pkg/dwarf/loclist"
	"github.com/go-delve/delve/pkg/dwarf/op"

	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// ErrOptimizedOut says that the compiler has kept a variable nowhere that can be read.
var ErrOptimizedOut = errors.New("optimised out")

// A Variable is one that a frame can see.
type Variable struct {
	Name string
	Info *Info
	Type dwarf.Offset
	// It is at Address, or if it is not in memory its value is Bytes, unless there is an Err.
	Address memory.Addr
	Bytes   []byte
	Err     error
}

// HasVariables reports whether debug information describes the frame's function.
func (f Frame) HasVariables() bool { return len(f.scopes) > 0 }

// Locals lists the parameters, and then the variables in scope with the innermost last.
func (f Frame) Locals() (variables []Variable) {
	for _, tag := range []dwarf.Tag{dwarf.TagFormalParameter, dwarf.TagVariable} {
		for _, scope := range f.scopes {
			for _, child := range scope.Children {
				// The compiler's own variables, such as __func__, are of no interest; this is.
				artificial := tag == dwarf.TagVariable && child.Val(dwarf.AttrArtificial) != nil
				if child.Tag == tag && child.Val(dwarf.AttrName) != nil && child.Val(dwarf.AttrDeclaration) == nil && !artificial {
					variables = append(variables, f.variable(f.unit, child))
				}
			}
		}
	}
	return variables
}

// Lookup finds a variable as C would: among the locals, then in the frame's file, then in its library.
func (f Frame) Lookup(name string) (Variable, bool) {
	for _, v := range slices.Backward(f.Locals()) {
		if v.Name == name {
			return v, true
		}
	}
	if f.unit == nil {
		return Variable{}, false
	}
	info := f.Image.info()
	for _, u := range append([]*unit{f.unit}, info.units...) {
		for _, offset := range u.contents().variables {
			tree := guarded(func() *godwarf.Tree { return info.treeAt(offset) })
			if tree != nil && tree.Val(dwarf.AttrName) == name {
				return f.variable(u, tree), true
			}
		}
	}
	return Variable{}, false
}

func (f Frame) variable(u *unit, entry *godwarf.Tree) Variable {
	v := Variable{Info: f.Image.info()}
	v.Name, _ = entry.Val(dwarf.AttrName).(string)
	v.Type, _ = entry.Val(dwarf.AttrType).(dwarf.Offset)
	switch constant := entry.Val(dwarf.AttrConstValue).(type) {
	case int64:
		v.Bytes = binary.LittleEndian.AppendUint64(nil, uint64(constant))
	case []byte:
		v.Bytes = constant
	default:
		v.Address, v.Bytes, v.Err = f.locate(f.expression(u, entry.AttrField(dwarf.AttrLocation)))
	}
	return v
}

// Result is what the frame's function has returned, given the registers just afterwards. It reports
// false for void, and for an inlined call.
func (f Frame) Result(registers trap.Registers, register trap.Register) (Variable, bool) {
	if f.function == nil || f.Inlined {
		return Variable{}, false
	}
	typ, returns := f.function.Val(dwarf.AttrType).(dwarf.Offset)
	value, _ := registers.Get(register)
	return Variable{Info: f.Image.info(), Type: typ, Bytes: binary.LittleEndian.AppendUint64(nil, value)}, returns
}

// Bound evaluates the bound of an array whose length varies, which is an expression or a variable.
func (f Frame) Bound(field *dwarf.Field) (int64, bool) {
	if program, ok := field.Val.([]byte); ok {
		value, _, err := f.execute(program, f.frameBase())
		return value, err == nil
	}
	offset, _ := field.Val.(dwarf.Offset)
	tree := guarded(func() *godwarf.Tree { return f.Image.info().treeAt(offset) })
	if tree == nil {
		return 0, false
	}
	v := f.variable(f.unit, tree)
	if len(v.Bytes) >= wordSize {
		return int64(binary.LittleEndian.Uint64(v.Bytes)), true
	}
	value, err := trap.ReadWord(v.Address)
	return int64(value), err == nil
}

// expression is the part of a location that holds at the frame's instruction, or nil.
func (f Frame) expression(u *unit, location *dwarf.Field) []byte {
	if location == nil {
		return nil
	}
	return guarded(func() []byte {
		info := f.Image.info()
		sections := info.sections()
		addressBase, _ := u.entry.Val(dwarf.AttrAddrBase).(int64)
		addresses := sections.addresses.GetSubsection(uint64(addressBase))
		var offset int64
		switch value := location.Val.(type) {
		case []byte:
			return withAddress(value, addresses)
		case int64:
			offset = value
		case uint64: // an index in the unit's table of lists
			base, _ := u.entry.Val(dwarf.AttrLoclistsBase).(int64)
			offset = base + int64(binary.LittleEndian.Uint32(sections.lists[base+4*int64(value):]))
		}
		var lists loclist.Reader = loclist.NewDwarf2Reader(sections.older, wordSize)
		if sections.versions[u.entry.Offset] >= 5 {
			lists = loclist.NewDwarf5Reader(sections.lists)
		}
		base, _ := u.entry.Val(dwarf.AttrLowpc).(uint64)
		entry, err := lists.Find(int(offset), 0, base, info.inFile(f.Site()), addresses)
		if entry == nil || err != nil {
			return nil
		}
		return entry.Instr
	})
}

// withAddress rewrites the DW_OP_addrx with which Clang locates a global, since package op lacks it.
func withAddress(program []byte, addresses *godwarf.DebugAddr) []byte {
	const addrx = 0xa1
	if len(program) == 0 || program[0] != addrx {
		return program
	}
	index, size := binary.Uvarint(program[1:])
	address, err := addresses.Get(index)
	if err != nil {
		return nil
	}
	return append(binary.LittleEndian.AppendUint64([]byte{byte(op.DW_OP_addr)}, address), program[1+size:]...)
}

func (f Frame) frameBase() int64 {
	if f.function == nil {
		return 0
	}
	base, _, _ := f.execute(f.expression(f.unit, f.function.AttrField(dwarf.AttrFrameBase)), 0) // without it, reads fail
	return base
}

func (f Frame) locate(program []byte) (address memory.Addr, value []byte, err error) {
	result, pieces, err := f.execute(program, f.frameBase())
	if err != nil {
		return 0, nil, ErrOptimizedOut
	}
	if pieces == nil {
		return memory.Addr(result), nil, nil
	}
	for _, piece := range pieces {
		part := piece.Bytes
		switch {
		case piece.Kind == op.AddrPiece && piece.Size < 1<<16:
			part = make([]byte, piece.Size)
			err = trap.Read(part, memory.Addr(piece.Val))
		case piece.Kind == op.RegPiece:
			word, known := f.Registers.Get(trap.Register(piece.Val))
			if !known {
				return 0, nil, ErrOptimizedOut
			}
			part = binary.LittleEndian.AppendUint64(nil, word)
		case part == nil:
			part = binary.LittleEndian.AppendUint64(nil, piece.Val)
		}
		if err != nil || piece.Size > len(part) {
			return 0, nil, ErrOptimizedOut
		}
		if piece.Size > 0 {
			part = part[:piece.Size]
		}
		value = append(value, part...)
	}
	return 0, value, nil
}

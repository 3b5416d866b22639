package link

import (
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// KindsAt is the kind of each slot before an instruction.
func (m *Method) KindsAt(index int) (locals, stack []bytecode.Kind) {
	if m.Code != nil && index >= 0 {
		return m.Flow().At(index)
	}
	if !m.IsStatic() {
		locals = append(locals, bytecode.Reference)
	}
	params, result := classfile.ParseMethodDescriptor(m.Descriptor)
	for _, param := range params {
		locals = append(locals, bytecode.KindOf(param))
		if classfile.Slots(param) == 2 {
			locals = append(locals, bytecode.Unusable)
		}
	}
	if index > 0 && result != "V" {
		stack = append(stack, bytecode.KindOf(result))
	}
	return locals, stack
}

// LocalKinds is KindsAt for those who ask again and again. The result must not be changed.
func (m *Method) LocalKinds(index int) []bytecode.Kind {
	kinds, ok := m.localKinds[index]
	if ok {
		return kinds
	}
	kinds, _ = m.KindsAt(index)
	if m.localKinds == nil {
		m.localKinds = map[int][]bytecode.Kind{}
	}
	m.localKinds[index] = kinds
	return kinds
}

// RefMap lists the frame offsets that hold references before an instruction.
func (m *Method) RefMap(index int) []int32 {
	offsets, ok := m.refMaps[index]
	if ok {
		return offsets
	}
	locals, stack := m.KindsAt(index)
	for i, kind := range locals {
		if kind == bytecode.Reference {
			offsets = append(offsets, m.Layout.Local(i))
		}
	}
	for i, kind := range stack {
		if kind == bytecode.Reference {
			offsets = append(offsets, m.Layout.Operand(i))
		}
	}
	if m.refMaps == nil {
		m.refMaps = map[int][]int32{}
	}
	m.refMaps[index] = offsets
	return offsets
}

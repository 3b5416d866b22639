package core

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// Numbered yields a thread's frames with their depths. The newest has depth 0.
func Numbered(t *vm.Thread) iter.Seq2[int, vm.Frame] {
	return func(yield func(int, vm.Frame) bool) {
		depth := 0
		for f := range t.Frames() {
			if !yield(depth, f) {
				return
			}
			depth++
		}
	}
}

// DepthOf counts a thread's frames.
func DepthOf(t *vm.Thread) (count int) {
	for range t.Frames() {
		count++
	}
	return count
}

// FrameAt finds a frame by its height, which it keeps through changes of tier and moves of the stack.
func FrameAt(t *vm.Thread, height vm.Height) (vm.Frame, bool) {
	for f := range t.Frames() {
		if f.Height <= height {
			return f, f.Height == height
		}
	}
	return vm.Frame{}, false
}

// Writable returns the frame at a height, ready for a change to its slots. The frame goes on in the
// interpreter, since compiled code may have relied on the old values.
func Writable(t *vm.Thread, height vm.Height) vm.Frame {
	f, _ := FrameAt(t, height)
	f.Deoptimize()
	t.Touch()
	f, _ = FrameAt(t, height)
	return f
}

// VariablesOf lists a frame's variables by slot. Nothing verifies a class's table of them, so one
// counts only where its slot really holds its kind of value.
func VariablesOf(f vm.Frame, slots []vm.Value) []classfile.Variable {
	var variables []classfile.Variable
	if f.Method.Code != nil {
		variables = f.Method.Code.Variables()
	}
	if len(variables) == 0 {
		return slotVariables(f.Method, slots)
	}
	bci := f.BCI()
	variables = slices.DeleteFunc(variables, func(v classfile.Variable) bool {
		return bci < v.Start || bci >= v.Start+v.Length || v.Slot >= len(slots) ||
			!classfile.ValidFieldDescriptor(v.Descriptor) || slots[v.Slot].Kind != bytecode.KindOf(v.Descriptor)
	})
	slices.SortStableFunc(variables, func(a, b classfile.Variable) int { return cmp.Compare(a.Slot, b.Slot) })
	return variables
}

// slotVariables stands in for missing debug information. Parameters have their declared types.
func slotVariables(m *vm.Method, slots []vm.Value) (variables []classfile.Variable) {
	declared := map[int]string{}
	next := 0
	if !m.IsStatic() {
		next++
	}
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	for _, param := range params {
		declared[next] = param
		next += classfile.Slots(param)
	}
	for slot, value := range slots {
		v := classfile.Variable{Slot: slot, Name: fmt.Sprint("slot", slot), Descriptor: value.Kind.Descriptor()}
		if param, ok := declared[slot]; ok && bytecode.KindOf(param) == value.Kind {
			v.Descriptor = param
		}
		if slot == 0 && !m.IsStatic() && value.Kind == bytecode.Reference {
			v.Name = "this"
		}
		if v.Descriptor != "" {
			variables = append(variables, v)
		}
	}
	return variables
}

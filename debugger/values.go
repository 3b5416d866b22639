package debugger

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

func (s *Session) value(v inspect.Variable) Value {
	value := Value{Name: v.Name, Type: s.inspector.Type(v)}
	value.Text, value.Truncated = s.inspector.Text(v)
	if object := v.Object(); object != heap.Null {
		value.Object, value.Summary, value.Children = ObjectID(s.inspector.ID(object)), s.inspector.Summary(object), s.inspector.Count(object)
		value.Used = s.used(object)
	}
	return value
}

// Locals returns the variables in scope. Without debug information they are named for their slots.
func (s *Session) Locals(id FrameID) (values []Value, err error) {
	_, f, err := s.frame(id)
	if err != nil {
		return nil, err
	}
	slots := f.Locals()
	for _, v := range variablesOf(f, slots) {
		values = append(values, s.value(inspect.Variable{Name: inspect.UTF8(v.Name), Descriptor: v.Descriptor, Slot: slots[v.Slot].Slot}))
	}
	return values, nil
}

// variablesOf lists a frame's variables by slot. Nothing verifies a class's table of them, so one
// counts only where its slot really holds its kind of value.
func variablesOf(f vm.Frame, slots []vm.Value) []classfile.Variable {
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
	declared, next := map[int]string{}, 0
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

// Operands returns the operand stack, bottom first. A long or double is one value.
func (s *Session) Operands(id FrameID) (values []Value, err error) {
	_, f, err := s.frame(id)
	if err != nil {
		return nil, err
	}
	for _, operand := range f.Operands() {
		if descriptor := operand.Kind.Descriptor(); descriptor != "" {
			values = append(values, s.value(inspect.Variable{Descriptor: descriptor, Slot: operand.Slot}))
		}
	}
	return values, nil
}

// Children returns at most limit of an object's fields or elements, beginning with number start.
// The JDK's collections give their contents, and a map names each value for its key.
func (s *Session) Children(id ObjectID, start, limit int) (children []Value, err error) {
	object, err := s.inspector.Object(int(id))
	if err != nil {
		return nil, err
	}
	for child := range s.inspector.Children(object, max(start, 0)) {
		if len(children) == limit {
			break
		}
		children = append(children, s.value(child.Variable))
	}
	return children, nil
}

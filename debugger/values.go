package debugger

import (
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm/heap"
)

func (s *Session) value(v inspect.Variable) Value {
	value := Value{Name: v.Name, Type: s.inspector.Type(v)}
	value.Text, value.Truncated = s.inspector.Text(v)
	if object := v.Object(); object != heap.Null {
		value.Object = ObjectID(s.target.ObjectIDOf(object))
		value.Summary = s.inspector.FullSummary(object)
		if s.inspector.IsException(object) {
			value.caption = value.Text + " " + s.inspector.Summary(object)
		}
		value.Children = s.inspector.Count(object)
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
	for _, v := range linemap.AsWritten(f.Method.File, f.Method.Method, f.BCI(), core.VariablesOf(f, slots)) {
		values = append(values, s.value(inspect.Variable{Name: inspect.UTF8(v.Name), Descriptor: v.Descriptor, Slot: slots[v.Slot].Slot}))
	}
	return values, nil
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
	if id < 0 {
		return s.cChildren(id, start, limit)
	}
	object, err := s.target.Object(core.ObjectID(id))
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

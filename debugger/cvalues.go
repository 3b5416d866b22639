package debugger

import (
	"fmt"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/debugger/internal/cvalue"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/memory"
)

// CLocals returns the parameters and variables of a C frame.
func (s *Session) CLocals(id CFrameID) ([]Value, error) {
	f, err := s.cFrame(id)
	if err != nil {
		return nil, err
	}
	if !f.HasVariables() {
		return nil, fmt.Errorf("%s has no debug information; compile it with -g", f)
	}
	return s.cValues(cvalue.Locals(f)), nil
}

// EvaluateC computes a C expression in a C frame. It runs no code.
func (s *Session) EvaluateC(id CFrameID, expression string) (Value, error) {
	f, err := s.cFrame(id)
	if err != nil {
		return Value{}, err
	}
	return s.evaluateInC(f, expression)
}

func (s *Session) evaluateInC(f cstack.Frame, expression string) (Value, error) {
	x, err := cvalue.Parse(expression)
	if err != nil {
		return Value{}, err
	}
	v, err := x(f)
	if err != nil {
		return Value{}, err
	}
	if err := v.Err(); err != nil {
		return Value{}, fmt.Errorf("%s: %w", expression, err)
	}
	v.Name = ""
	return s.cValue(v), nil
}

// cChildren is Children for a value in C.
func (s *Session) cChildren(id ObjectID, start, limit int) ([]Value, error) {
	if int(-id) > len(s.c.values) {
		return nil, fmt.Errorf("the C value %d is from an earlier stop", id)
	}
	return s.cValues(s.c.values[-id-1].Children(start, limit)), nil
}

func (s *Session) cValues(all []cvalue.Value) (values []Value) {
	for _, v := range all {
		values = append(values, s.cValue(v))
	}
	return values
}

func (s *Session) cValue(v cvalue.Value) Value {
	pointer, _ := v.Pointer()
	if object, ok := s.runtime.JNI.Referent(pointer); ok {
		variable := inspect.Reference(object)
		variable.Name = v.Name
		return s.value(variable)
	}
	text := v.Text(s.namePointer)
	value := Value{Name: v.Name, Type: v.Type(), Text: text.Value, Summary: text.Summary, Truncated: text.Truncated, made: text.IsString}
	if character, ok := v.Character(); ok {
		value.Text = string(character)
	}
	if !text.IsString {
		value.Children = v.Count()
	}
	if value.Children > 0 {
		s.c.values = append(s.c.values, v)
		value.Object = ObjectID(-len(s.c.values))
	}
	return value
}

// namePointer recognises a reference to a Java object, and the address of a function.
func (s *Session) namePointer(pointer uint64) string {
	if object, ok := s.runtime.JNI.Referent(pointer); ok {
		return s.value(inspect.Reference(object)).String()
	}
	address := memory.Addr(pointer)
	if image := s.runtime.C.Images.Loaded(address); image != nil {
		if start, _ := image.Extent(address); start == address {
			places := image.PlacesAt(address)
			return places[len(places)-1].Symbol
		}
	}
	return ""
}

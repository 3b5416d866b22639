package debugger

import (
	"context"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm/classfile"
)

// ToString is Evaluate for what the value's own toString returns. All that this does to the program is undone.
func (s *Session) ToString(ctx context.Context, id FrameID, expression string) (value Value, err error) {
	x, scope, err := s.parseIn(id, expression)
	if err != nil {
		return Value{}, err
	}
	s.detour(ctx, scope, func() { value, err = s.describeResult(x.EvalToString(ctx, scope)) })
	return value, err
}

// A Typing is the type of an expression.
type Typing struct {
	Type  string `json:"type"`            // as declared, with any type arguments
	Class string `json:"class,omitempty"` // of the object that it refers to now, if that is another and known
}

// TypeOf leaves the program as it is. It runs calls only where erasure has lost their type, and then undoes them.
func (s *Session) TypeOf(ctx context.Context, id FrameID, expression string) (typing Typing, err error) {
	x, scope, err := s.parseIn(id, expression)
	if err != nil {
		return Typing{}, err
	}
	typing.Type, err = x.Type(scope)
	if err != nil || typing.Type != "" && x.HasEffects() {
		return typing, err
	}
	var result expr.Result
	s.detour(ctx, scope, func() {
		result, err = x.Eval(ctx, scope)
		if err == nil {
			typing.Class = s.inspector.Type(result.Variable)
		}
	})
	erasure, _, _ := strings.Cut(typing.Type, "<")
	switch {
	case typing.Type == "":
		return Typing{Type: typing.Class}, err
	case typing.Class == erasure || result.Slot == 0:
		typing.Class = ""
	}
	return typing, nil // A class's name has a type too, and so has a field of null.
}

// A Declaration is a method as its class declares it.
type Declaration struct {
	Method Method `json:"method"`
	Static bool   `json:"static,omitempty"`
	Result string `json:"result"` // as in Java source
}

// Declarations lists the methods of a class, and then those that it inherits. The name is read as in
// the source of a frame.
func (s *Session) Declarations(id FrameID, class string) (all []Declaration, err error) {
	name, err := s.classCalled(id, class)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	supertypes := slices.Collect(expr.Supertypes(name, s.symbols.ClassFile))
	for _, interfaces := range []bool{false, true} {
		for _, c := range supertypes {
			if interfaces != (c.Name != name && c.Flags.Has(classfile.Interface)) {
				continue
			}
			for i := range c.Methods {
				m := &c.Methods[i]
				inherited := m.Name[0] != '<' && !m.Flags.Has(classfile.Private) && (!interfaces || !m.Flags.Has(classfile.Static))
				if !seen[m.Name+m.Descriptor] && !m.Flags.Has(classfile.Bridge) && (c.Name == name || inherited) {
					result := inspect.UTF8(classfile.SourceName(classfile.ResultOf(m.Descriptor)))
					all = append(all, Declaration{unloadedMethod(c, m), m.Flags.Has(classfile.Static), result})
				}
				seen[m.Name+m.Descriptor] = true
			}
		}
	}
	return all, nil
}

func (s *Session) classCalled(id FrameID, name string) (string, error) {
	if _, f, err := s.frame(id); err == nil && symbols.IsDottedName(name) {
		if class, err := s.symbols.ResolveClass(f.Method.Class, name); class != "" || err != nil {
			return class, err
		}
	}
	found, err := s.symbols.ClassNamed(name)
	switch {
	case err != nil:
		return "", err
	case found.Doubt != nil:
		return "", found.Doubt
	}
	return found.Classes[0].Name, nil
}

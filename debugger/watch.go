package debugger

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/debugger/internal/watch"
)

// An Access is the read or write that a watchpoint has stopped before.
type Access struct {
	Target string `json:"target"`        // such as Account#3.balance, Config.limit or int[]#7[2]
	Old    *Value `json:"old,omitempty"` // nil if the field's class has yet to be initialised
	New    *Value `json:"new,omitempty"` // nil for a read
}

// describeAccess returns nil for nil. A call in the condition may have changed what the instruction will do.
func (s *Session) describeAccess(a *watch.Access) *Access {
	if a == nil {
		return nil
	}
	described := &Access{Target: a.Name()}
	if !a.Uninitialized {
		described.Old = new(s.value(a.Old()))
	}
	if a.Writes {
		described.New = new(s.value(a.New()))
	}
	return described
}

func (s *Session) prepareWatch(b *breakpoint) error {
	b.reason = ReasonWatch
	b.request.Write = b.request.Write || !b.request.Read
	b.newRequest = func() *core.Request {
		r := watch.NewRequest(s.target, b.watched)
		r.Accept = func(e *core.Event) bool { return b.watched.AccessAt(s.target, e.Frame) != nil }
		return r
	}
	x, err := expr.Parse(b.request.Location)
	if err != nil {
		return err
	}
	field, err := s.fieldOfClass(x.String())
	if errors.Is(err, symbols.ErrFieldOfValue) {
		return s.watchValue(b, x)
	}
	b.watched = &watch.Field{Filter: b.filter(), Field: field}
	return err
}

func (b *breakpoint) filter() watch.Filter {
	return watch.Filter{Read: b.request.Read, Write: b.request.Write, Object: core.ObjectID(b.object)}
}

// fieldOfClass reads text as Class.field. The error is symbols.ErrFieldOfValue if it is some other expression.
func (s *Session) fieldOfClass(text string) (symbols.Field, error) {
	dot := strings.LastIndexByte(text, '.')
	if dot <= 0 || !symbols.IsDottedName(text) {
		return symbols.Field{}, symbols.ErrFieldOfValue
	}
	first, _, _ := strings.Cut(text, ".")
	scope, err := s.scopeOf(s.selected)
	if err == nil && expr.IsVariable(scope, first) {
		return symbols.Field{}, symbols.ErrFieldOfValue
	}
	return s.symbols.FieldNamed(text[:dot], text[dot+1:])
}

// watchValue makes b watch the field or element that an expression means in the selected frame.
func (s *Session) watchValue(b *breakpoint, x *expr.Expr) error {
	scope, err := s.scopeOf(s.selected)
	if err != nil {
		return err
	}
	if x.HasEffects() {
		return errors.New("a watched expression cannot have a call; print it, and watch the object by its number")
	}
	target, err := x.Target(context.Background(), scope)
	if err != nil {
		return err
	}
	b.object = ObjectID(s.target.ObjectIDOf(target.Object))
	f := target.Field
	if f == nil {
		b.request.Location = fmt.Sprintf("%s[%d]", s.inspector.Name(target.Object), target.Index)
		b.watched = &watch.Element{Filter: b.filter(), Type: s.machine.ClassOf(target.Object).Name[1], Index: target.Index}
		return nil
	}
	b.request.Location = inspect.UTF8(f.String())
	if !f.IsStatic() {
		b.request.Location = s.inspector.Name(target.Object) + "." + inspect.UTF8(f.Name)
	}
	b.watched = &watch.Field{Filter: b.filter(), Field: symbols.FieldOf(f.Class.Name, f.Field)}
	return nil
}

package expr

import (
	"context"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
)

// Complete returns the ways to finish the name with which an expression ends. It runs no Java.
func Complete(scope Scope, start string) (completed []string) {
	before := strings.TrimRightFunc(start, isWordPart)
	e := &evaluator{ctx: context.Background(), scope: scope, machine: scope.Machine(), rehearsing: true}
	var names []string
	if of, dotted := strings.CutSuffix(before, "."); dotted {
		path := strings.TrimRightFunc(of, func(r rune) bool { return isWordPart(r) || strings.ContainsRune(".#[]", r) })
		names, _ = e.membersOf(of[len(path):]) // what cannot be evaluated has none
	} else {
		names = scope.VariableNames()
		for c := range e.enclosing() {
			names = append(names, fieldNames(c)...)
		}
	}
	for _, name := range names {
		if strings.HasPrefix(before+name, start) {
			completed = append(completed, before+name)
		}
	}
	return completed
}

func (e *evaluator) membersOf(text string) (names []string, err error) {
	x, err := Parse(text)
	if err != nil {
		return nil, err
	}
	defer catch(text, &err)
	var c *vm.Class
	if m := e.meaning(x.root); m.class != "" {
		c = e.scope.Loaded(m.class)
	} else if c = e.classOf(m.value); c != nil && c.IsArray() {
		return []string{"length"}, nil
	}
	for _, m := range methodsOf(c, "") {
		if !strings.ContainsAny(m.Name, "<$") {
			names = append(names, inspect.UTF8(m.Name)+"(")
		}
	}
	return append(names, fieldNames(c)...), nil
}

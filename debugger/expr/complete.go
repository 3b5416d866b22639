package expr

import (
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
)

// Complete returns the ways to finish the name with which an expression ends. It runs no Java.
func Complete(scope Scope, start string) (completed []string) {
	before := strings.TrimRightFunc(start, syntax.IsWordPart)
	e := newRehearsal(scope)
	var names []string
	if of, dotted := strings.CutSuffix(before, "."); dotted {
		path := strings.TrimRightFunc(of, func(r rune) bool { return syntax.IsWordPart(r) || strings.ContainsRune(".#[]", r) })
		names, _ = e.membersOf(of[len(path):]) // what cannot be evaluated has none
	} else {
		names = e.visibleNames()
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
	if x.root.IsStatement() {
		return nil, nil
	}
	m := e.meaning(x.root)
	c := e.classOf(m.value)
	if m.class != "" {
		c = e.scope.Loaded(m.class)
	}
	if c != nil && c.IsArray() {
		return []string{"length"}, nil
	}
	for _, m := range methodsOf(c, "") {
		if !strings.ContainsAny(m.Name, "<$") {
			names = append(names, inspect.UTF8(m.Name)+"(")
		}
	}
	return append(names, fieldNames(c)...), nil
}

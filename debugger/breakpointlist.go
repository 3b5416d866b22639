package debugger

import (
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/debugger/internal/trigger"
	"example.com/vmdbg/vm/classfile"
)

// A breakpointList is a session's breakpoints.
type breakpointList struct {
	all  []*breakpoint // oldest first
	last BreakpointID
}

func (l *breakpointList) add(b *breakpoint) {
	l.last++
	b.id = l.last
	l.all = append(l.all, b)
}

func (l *breakpointList) find(id BreakpointID) (*breakpoint, error) {
	for _, b := range l.all {
		if b.id == id {
			return b, nil
		}
	}
	return nil, fmt.Errorf("there is no breakpoint %d", id)
}

func (l *breakpointList) delete(b *breakpoint) {
	b.armed.Remove()
	b.inC.remove()
	l.all = slices.DeleteFunc(l.all, func(other *breakpoint) bool { return other == b })
}

// disarmed notes that the target has lost its requests.
func (l *breakpointList) disarmed() {
	for _, b := range l.all {
		b.armed = nil
	}
}

// restart readies the breakpoints for a new process, in which the objects that some watch do not exist.
func (l *breakpointList) restart() {
	l.disarmed()
	l.all = slices.DeleteFunc(l.all, func(b *breakpoint) bool { return b.object != 0 })
	for _, b := range l.all {
		b.hits = trigger.Hits{}
	}
}

// lineMarks finds the breakpoints in one of the source files of a class.
func (l *breakpointList) lineMarks(table *symbols.Table, c *classfile.Class, file linemap.File) map[int]Mark {
	marks := map[int]Mark{}
	for _, b := range l.all {
		if b.scope != nil && b.scope.Line > 0 && table.InScope(b.scope, c) && b.scope.IsIn(c, file) {
			b.mark(marks, b.scope.Line)
		}
		for _, site := range b.markedSites() {
			at := linemap.At(site.Method.File, site.Method.Code, site.BCI())
			if at.Line >= 0 && at.Path() == file.Path() {
				b.mark(marks, at.Line)
			}
		}
	}
	return marks
}

// bytecodeMarks finds the breakpoints in a method that has code.
func (l *breakpointList) bytecodeMarks(table *symbols.Table, d declaration) map[int]Mark {
	marks := map[int]Mark{}
	for _, b := range l.all {
		for _, at := range b.markedSites() {
			if at.Method == d.loaded {
				b.mark(marks, at.BCI())
			}
		}
		if d.loaded == nil && b.scope != nil && !b.request.Exit && table.InScope(b.scope, d.class) && b.scope.Names(d.class, d.method) {
			for _, bci := range b.scope.BCIs(d.class, d.method) {
				b.mark(marks, bci)
			}
		}
	}
	return marks
}

// mark notes a breakpoint in a listing, where one that is enabled hides the others.
func (b *breakpoint) mark(marks map[int]Mark, at int) {
	old := marks[at]
	if old.ID == 0 || b.enabled && !old.Enabled {
		marks[at] = Mark{b.id, b.enabled}
	}
}

// markedSites leaves out those of a watchpoint, which the user has not set at any place.
func (b *breakpoint) markedSites() []core.Site {
	if b.watched != nil {
		return nil
	}
	return b.sites()
}

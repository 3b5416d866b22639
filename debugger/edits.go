package debugger

// A source file on disk is only ever the newest text. So each class file that takes part in a reload is
// tied to the text that it was made from, by its contents, which hold across going back and restarts.

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"example.com/vmdbg/debugger/internal/reload"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm/classfile"
)

// edits is what a session keeps of its reloads.
type edits struct {
	workshop reload.Workshop
	// texts has the source of class files, by their bytes. It has nil for one whose text was gone before anyone read it.
	texts map[string]*source.File
}

// findChanges adds to classes the files that have been built since their classes were loaded, and
// returns the sources that have been edited since they were built.
func (s *Session) findChanges(classes reload.Classes) (sources []string) {
	for _, c := range s.machine.Classes() {
		if !isReloadable(c) {
			continue
		}
		built := reload.ModifiedAt(s.catalog.Origin(c.Name), c.Name)
		running := s.started
		text, wasReloaded := s.edits.texts[c.File.Bytes()]
		if text != nil && text.Modified.After(running) {
			running = text.Modified
		} else if !wasReloaded && built.Before(running) && s.program.Script == nil {
			running = built
		}
		if !wasReloaded || text == nil {
			text = s.catalog.SourceOf(c.File)
		}
		if text != nil && filepath.Ext(text.Path) == ".java" {
			if edited := reload.ModifiedAt(text.Path, ""); !built.IsZero() && edited.After(running) && edited.After(built) {
				sources = append(sources, text.Path)
				continue
			}
		}
		if file := s.catalog.File(c.Name); file != nil && built.After(running) {
			classes[c.Name] = []byte(file.Bytes())
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// compile adds the classes of some sources to classes.
func (s *Session) compile(ctx context.Context, sources []string, classes reload.Classes) error {
	for _, path := range sources {
		if _, err := os.Stat(path); err != nil {
			return err
		}
	}
	if s.program.Script != nil {
		next := *s.program
		if err := next.Compile(); err != nil {
			return err
		}
		return classes.ReadAll(filepath.SplitList(next.ClassPath)[0])
	}
	job := reload.Job{Program: s.program, Sources: sources, Encoding: cmp.Or(s.options.Encoding, s.program.Encoding)}
	for _, c := range s.machine.Classes() {
		if isReloadable(c) && c.File.SourceFile == filepath.Base(sources[0]) {
			job.Like = c.File
			break
		}
	}
	return s.edits.workshop.Compile(ctx, job, classes)
}

// An edit is the two versions of a class. A text is nil if it is unknown.
type edit struct {
	before, after         *classfile.Class
	textBefore, textAfter *source.File
}

// readEdits ties the running version of each class, and its new one, to their texts.
func (s *Session) readEdits(classes reload.Classes, sources []string) map[string]edit {
	if s.edits.texts == nil {
		s.edits.texts = map[string]*source.File{}
	}
	edits := map[string]edit{}
	for name, data := range classes {
		e := edit{before: s.symbols.ClassFile(name)}
		e.after, _ = classfile.Parse(data) // It has been parsed before.
		if e.before != nil {
			e.textBefore = s.textOf(e.before)
		}
		edits[name] = e
	}
	for name, e := range edits {
		e.textAfter = s.readAgain(e.after, cmp.Or(e.textBefore, s.catalog.SourceOf(e.after)), sources)
		if e.before != nil && e.before.Bytes() != e.after.Bytes() {
			wasReadTooLate := e.textBefore != nil && e.textAfter != nil && e.textBefore.Modified.After(s.started) && slices.Equal(e.textBefore.Lines, e.textAfter.Lines)
			if wasReadTooLate {
				e.textBefore = nil
			}
			s.edits.texts[e.before.Bytes()] = e.textBefore
		}
		s.edits.texts[e.after.Bytes()] = e.textAfter
		edits[name] = e
	}
	return edits
}

// readAgain reads the present text of a class: from one of the sources that were compiled, or else from where it was before.
func (s *Session) readAgain(class *classfile.Class, before *source.File, sources []string) *source.File {
	for _, path := range sources {
		if filepath.Base(path) == class.SourceFile {
			return s.catalog.Sources.Read(path)
		}
	}
	if before == nil || before.Modified.IsZero() {
		return before
	}
	return s.catalog.Sources.Read(before.Path)
}

// textOf is the source of one version of a class, or nil.
func (s *Session) textOf(class *classfile.Class) *source.File {
	if text, isTied := s.edits.texts[class.Bytes()]; isTied {
		return text
	}
	return s.catalog.SourceOf(class)
}

// A breakpointMove is the line that a breakpoint is to have in some classes' new versions.
type breakpointMove struct {
	breakpoint *breakpoint
	line       int
	// before is the versions in which it keeps its old line.
	before []*classfile.Class
}

func (s *Session) breakpointMoves(edits map[string]edit) (moves []breakpointMove) {
	for _, b := range s.breakpoints.all {
		if b.request.Kind != AtLocation || b.scope == nil || b.scope.Line == 0 {
			continue
		}
		move := breakpointMove{breakpoint: b, line: b.scope.Line}
		for _, e := range edits {
			if e.before == nil || e.before.Bytes() == e.after.Bytes() {
				continue
			}
			if line, isThere := e.moveLine(s.symbols, b.scope); isThere {
				move.line = line
			}
			move.before = append(move.before, e.before)
		}
		if move.line != b.scope.Line {
			moves = append(moves, move)
		}
	}
	return moves
}

// moveLine finds the line of a location in the new version, if it is in the old one. Without the
// texts, the line keeps its distance from the start of its method.
func (e edit) moveLine(table *symbols.Table, scope *symbols.Scope) (line int, isThere bool) {
	for i := range e.before.Methods {
		m := &e.before.Methods[i]
		if m.Code == nil || !table.InScope(scope, e.before) || len(scope.BCIs(e.before, m)) == 0 {
			continue
		}
		if e.textBefore != nil && e.textAfter != nil {
			return reload.MoveLine(e.textBefore.Lines, e.textAfter.Lines, scope.Line), true
		}
		for _, successor := range e.after.Methods {
			if successor.Name == m.Name && successor.Descriptor == m.Descriptor && successor.Code != nil {
				return scope.Line + successor.Code.LineAt(0) - m.Code.LineAt(0), true
			}
		}
	}
	return 0, false
}

func (s *Session) moveBreakpoints(moves []breakpointMove) (moved []Breakpoint) {
	lineNumber := regexp.MustCompile(`:\s*\d+`)
	for _, move := range moves {
		b := move.breakpoint
		if b.earlier == nil {
			b.earlier = map[string]*symbols.Scope{}
		}
		for _, class := range move.before {
			if b.earlier[class.Bytes()] == nil {
				b.earlier[class.Bytes()] = b.scope
			}
		}
		b.request.Location = lineNumber.ReplaceAllString(b.request.Location, ":"+strconv.Itoa(move.line))
		s.resettle(b)
		b.armed.Remove()
		s.arm(b)
		moved = append(moved, b.describe(s.names))
	}
	return moved
}

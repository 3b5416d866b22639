package debugger

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/source"
)

// Source returns the file that declares a method, or an error that wraps ErrNoSource.
func (s *Session) Source(m Method) (Source, error) { return s.SourceIn(m, "") }

// SourceIn is Source for the File of one of a method's frames, which in Kotlin may be that of an inline function.
func (s *Session) SourceIn(m Method, name string) (Source, error) {
	d, err := s.names.declarationOf(m)
	if err != nil {
		return Source{}, err
	}
	lines := linemap.Of(d.class)
	file, isInlined := lines.ForeignFile(name)
	if !isInlined || name == lines.Own().Name {
		file = lines.Own()
	}
	if file.Name == "" {
		return Source{}, fmt.Errorf("%w for %s: its class file names none", ErrNoSource, m.Class)
	}
	text, isTied := s.edits.texts[d.class.Bytes()]
	if !isTied || file.Foreign {
		text = s.catalog.Source(file)
	} else if text == nil {
		return Source{}, fmt.Errorf("%w for this version of %s: %s was edited before it was read", ErrNoSource, m.Class, file.Name)
	}
	if text == nil {
		return Source{}, fmt.Errorf("%w for %s: %s was not found; name its folder or jar with --sourcepath", ErrNoSource, m.Class, file.Name)
	}
	if !isTied {
		s.checkAge(text, d.class.Name)
	}
	marks := s.breakpoints.lineMarks(s.symbols, d.class, file)
	return Source{Name: file.Name, Path: text.Path, Lines: text.Lines, Breakpoints: marks, Inlined: file.Foreign}, nil
}

// checkAge warns, once for each file that is read, if it may not be the source of the class that runs.
func (s *Session) checkAge(text *source.File, class string) {
	const slack = 2 * time.Second // Archives and copies keep times no finer.
	if text.Modified.IsZero() || s.dated[text] {
		return
	}
	s.dated[text] = true
	built := s.catalog.Origin(class)
	if info, err := os.Stat(built); err == nil && info.IsDir() {
		built = filepath.Join(built, class+".class")
	}
	info, err := os.Stat(built)
	switch {
	case err != nil:
	case s.program.Script != nil: // Its classes are kept for the same text, however old they are.
		if text.Modified.After(s.started) {
			s.warn(fmt.Sprintf("%s has changed since the program was started, so its lines may not be those that run; reload or restart compiles it again.", text.Path))
		}
	case text.Modified.After(info.ModTime().Add(slack)):
		s.warn(fmt.Sprintf("%s is newer than %s, so its lines may not be those that run; reload compiles it.", text.Path, built))
	}
}

// reread prepares a restart for a program that has been edited or rebuilt since it was started.
func (s *Session) reread() error {
	if s.program.Script != nil && s.replay == nil {
		next := *s.program
		if err := next.Compile(); err != nil {
			return err
		}
		s.program = &next
	}
	if s.replay == nil {
		next, err := s.edits.workshop.ForRestart(s.program)
		if err != nil {
			return err
		}
		s.program = next
	}
	return s.catalog.Reopen(s.program)
}

// resettleBreakpoints reads the locations again after a restart.
func (s *Session) resettleBreakpoints() {
	for _, b := range s.breakpoints.all {
		if b.request.Kind == AtLocation && b.scope != nil {
			s.resettle(b)
		}
	}
}

// resettle reads a breakpoint's location again, and says if it has lost its code.
func (s *Session) resettle(b *breakpoint) {
	b.warning = ""
	if err := s.prepareLocation(b); err != nil {
		b.warning = err.Error()
		s.warn(fmt.Sprintf("Breakpoint %d will not be hit: %v.", b.id, err))
	}
}

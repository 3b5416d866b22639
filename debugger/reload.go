package debugger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/reload"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
)

// Reloaded is what Reload has done.
type Reloaded struct {
	// Classes have new code, and Added were not loaded before. Both are empty if nothing had changed.
	Classes []string `json:"classes"`
	Added   []string `json:"added,omitempty"`
	// OldFrames is how many frames go on in code that has been replaced.
	OldFrames int `json:"oldFrames"`
	// Moved lists the breakpoints that have followed their lines.
	Moved []Breakpoint `json:"moved,omitempty"`
}

// Reload gives the program new code from .class and .java files or, with none, from all that have
// changed. After a refusal the program is as it was. In the past it drops the future.
func (s *Session) Reload(ctx context.Context, files []string) (Reloaded, error) {
	if err := s.alive(); err != nil {
		return Reloaded{}, err
	}
	if !s.launched {
		return Reloaded{}, errors.New("the program has not begun")
	}
	classes, sources, err := s.readNewCode(ctx, files)
	if err != nil {
		return Reloaded{}, err
	}
	swap := s.planSwap(classes)
	if len(swap.redefined)+len(swap.added) == 0 {
		return Reloaded{Classes: []string{}}, nil
	}
	edits := s.readEdits(classes, sources)
	for _, version := range swap.versions(s.machine) {
		if err := s.machine.CheckVersion(version, vm.Members); err != nil {
			return Reloaded{}, s.offerRestart(err)
		}
	}
	moves := s.breakpointMoves(edits)
	s.change("classes were reloaded", func() { _, _ = s.swapCode(context.Background(), swap) }) // It ends as it did the first time.
	swapped, err := s.swapCode(ctx, swap)
	if !swapped {
		return Reloaded{}, s.offerRestart(err)
	}
	if err != nil {
		s.warn(fmt.Sprintf("The new static fields could not all be initialised: %v.", err))
	}
	done := swap.describe(s.machine)
	done.Moved = s.moveBreakpoints(moves)
	s.republish()
	return done, nil
}

func (s *Session) offerRestart(err error) error {
	if _, refused := errors.AsType[*vm.Refusal](err); refused && s.replay == nil {
		return fmt.Errorf("%w; restart runs the new code from the start", err)
	}
	return err
}

// readNewCode reads or compiles files, or those that have changed.
func (s *Session) readNewCode(ctx context.Context, files []string) (classes reload.Classes, sources []string, err error) {
	classes = reload.Classes{}
	err = s.catalog.ReopenClasses(s.program)
	if len(files) == 0 {
		files = s.findChanges(classes)
	}
	for _, file := range files {
		switch strings.ToLower(filepath.Ext(file)) {
		case ".class":
			err = errors.Join(err, classes.Read(file))
		case ".java":
			sources = append(sources, file)
		default:
			err = errors.Join(err, fmt.Errorf("%s is neither a .java nor a .class file; for another language, build it and reload its classes", file))
		}
	}
	if err == nil && len(sources) > 0 {
		err = s.compile(ctx, sources, classes)
	}
	return classes, sources, err
}

// A swap is a reload in a form that a replay can carry out again, on a machine whose classes are other Go values.
type swap struct {
	thread    ThreadID
	redefined map[core.ClassID][]byte
	// added are defined by the loader of the class neighbour.
	added     reload.Classes
	neighbour core.ClassID
}

func (s *Session) planSwap(classes reload.Classes) swap {
	plan := swap{thread: ThreadID(s.machine.Threads()[0].ID), redefined: map[core.ClassID][]byte{}, added: reload.Classes{}}
	if _, err := s.thread(s.selected.Thread); err == nil {
		plan.thread = s.selected.Thread
	}
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		loaded := s.symbols.Loaded(symbols.BinaryName(name))
		for _, c := range loaded {
			plan.neighbour = core.ClassIDOf(c)
			if !bytes.Equal(c.Source(), classes[name]) {
				plan.redefined[core.ClassIDOf(c)] = classes[name]
			}
		}
		// A class that the program would find as it is can wait until it is needed.
		if file := s.catalog.File(name); len(loaded) == 0 && (file == nil || file.Bytes() != string(classes[name])) {
			plan.added[name] = classes[name]
		}
	}
	if plan.neighbour == 0 {
		if i := slices.IndexFunc(s.machine.Classes(), isReloadable); i >= 0 {
			plan.neighbour = core.ClassIDOf(s.machine.Classes()[i])
		}
	}
	return plan
}

func isReloadable(c *vm.Class) bool { return c.IsModifiable() && !c.IsTrusted() }

func (p swap) versions(m *vm.Machine) (versions []vm.NewVersion) {
	for _, id := range slices.Sorted(maps.Keys(p.redefined)) {
		versions = append(versions, vm.NewVersion{Class: m.Classes()[id-1], Data: p.redefined[id]})
	}
	return versions
}

// swapCode reports whether the program has the new code, which it may have in spite of an error.
func (s *Session) swapCode(ctx context.Context, p swap) (swapped bool, err error) {
	t, err := s.thread(p.thread)
	if err != nil {
		return false, err
	}
	defer s.forgetClasses()
	if len(p.added) > 0 {
		err = t.DefineAside(ctx, expr.Budget, s.machine.Classes()[p.neighbour-1], p.added)
	}
	if err == nil {
		swapped, err = t.RedefineAside(ctx, expr.Budget, vm.Members, p.versions(s.machine))
	}
	if thrown, threw := errors.AsType[vm.Thrown](err); threw {
		err = errors.New(s.machine.Describe(thrown.Exception))
	}
	return swapped, err
}

func (p swap) describe(m *vm.Machine) Reloaded {
	done := Reloaded{Classes: []string{}}
	for _, version := range p.versions(m) {
		done.Classes = append(done.Classes, symbols.BinaryName(version.Class.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(p.added)) {
		done.Added = append(done.Added, symbols.BinaryName(name))
	}
	for _, t := range m.Threads() {
		for frame := range t.Frames() {
			if frame.Method.IsObsolete() {
				done.OldFrames++
			}
		}
	}
	return done
}

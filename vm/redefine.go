package vm

// Package link changes a class. The machine's part is to keep running code right meanwhile: it ends
// the machine code of each body that is replaced, and moves that body's frames to an obsolete
// method, in which they finish.

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// A NewVersion is a class file for a loaded class.
type NewVersion struct {
	Class *Class
	Data  []byte
}

// CheckVersion returns the *Refusal that a redefinition would meet, as far as that is known without running Java.
func (m *Machine) CheckVersion(version NewVersion, scope Scope) error {
	revision, err := version.Class.Revise(version.Data, version.Data, scope, m.Program.JDK.MaxClassVersion())
	if err != nil || m.hasTransformers() { // They may add the members that seem to be missing.
		return err
	}
	return revision.Check()
}

// Redefine changes all the classes of some revisions or, with a *Refusal, none. Like an instruction
// it may have to be tried again. It returns the methods that initialise new static fields.
func (t *Thread) Redefine(revisions []*Revision) (initializers []*Method, err error) {
	for _, revision := range revisions {
		if err := t.linker().Approve(revision); err != nil {
			return nil, err
		}
	}
	for _, revision := range revisions {
		if initializer := t.machine.apply(revision.Change()); initializer != nil {
			initializers = append(initializers, initializer)
		}
	}
	return initializers, nil
}

// RedefineAside is Redefine for a debugger, in the name of a stopped thread. Transformers see the class
// files, and new static fields are initialised. Unless redefined is set, the error has left all classes as they were.
func (t *Thread) RedefineAside(ctx context.Context, budget int64, scope Scope, versions []NewVersion) (redefined bool, err error) {
	var revisions []*Revision
	var initializers []*Method
	var refusal *Refusal
	err = t.Aside(ctx, budget, func(t *Thread) (err error) {
		for err == nil && len(revisions) < len(versions) {
			next := versions[len(revisions)]
			var revision *Revision
			revision, err = t.ReviseTransformed(next.Class, next.Data, scope)
			if err == nil {
				revisions = append(revisions, revision)
			}
		}
		if err == nil {
			initializers, err = t.Redefine(revisions)
		}
		if errors.As(err, &refusal) {
			return nil
		}
		return err
	})
	if refusal != nil {
		return false, refusal
	} else if err != nil {
		return false, err
	}
	for _, initializer := range initializers {
		if _, err := t.CallAside(ctx, budget, initializer, false, func() []interp.Slot { return nil }); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (m *Machine) apply(change *link.Change) (initializer *Method) {
	const why = "redefined"
	c := change.Class
	m.DrainLog()
	for _, method := range c.Methods {
		m.removeAllProbes(method)
	}
	for _, method := range change.Replaced {
		if method.HasRun() {
			m.invalidate(method, why)
		}
	}
	obsolete := m.moveFramesToObsolete(change.Replaced)
	for _, method := range change.Replaced {
		m.forgetCode(method, why)
	}
	oldFields := len(c.Fields)
	initializer = change.Apply()
	if c.State >= Initializing {
		m.setConstantValues(c.Fields[oldFields:])
	}
	if change.Reshapes() {
		m.relink(change)
	}
	for _, method := range c.Methods {
		if method.Interests()&Locks != 0 {
			eachMonitorInstr(method, func(index int) { m.addProbe(method, index, machineProbes) })
		}
	}
	m.announceClassRedefined(c, obsolete)
	return initializer
}

// Replacements has the methods whose bodies a redefinition has replaced. Each leads to the obsolete method
// that has its old body, or to nil if no frame was in it.
type Replacements map[*Method]*Method

// moveFramesToObsolete leaves some methods without frames. No optimised code may hold any of them.
func (m *Machine) moveFramesToObsolete(methods []*Method) Replacements {
	obsolete := Replacements{}
	for _, method := range methods {
		obsolete[method] = nil
	}
	var frames []Frame
	for _, t := range m.Threads() {
		for frame := range t.Frames() {
			if _, moves := obsolete[frame.Method]; moves {
				frame.Deoptimize()
				frames = append(frames, frame)
			}
		}
	}
	for _, frame := range frames {
		if obsolete[frame.Method] == nil {
			obsolete[frame.Method] = frame.Method.MakeObsolete()
		}
		header := frame.at.Header()
		header.Method = obsolete[frame.Method].Offset | header.Method&methodFlags
	}
	return obsolete
}

// relink makes calls find their methods again, after some have come or gone.
func (m *Machine) relink(change *link.Change) {
	const why = "methods were added or removed"
	type site struct {
		method *Method
		index  int
	}
	underWay := map[site]bool{}
	for _, t := range m.Threads() {
		for frame := range t.Frames() {
			underWay[site{frame.Method, frame.Index}] = true
		}
	}
	for _, method := range m.Methods() {
		if !method.HasRun() || method.Code == nil {
			continue
		}
		m.invalidate(method, why)
		if method.Class.IsTrusted() && method.Class != change.Class {
			continue
		}
		unlinked := false
		for index := range method.Decoded().Instrs {
			if !underWay[site{method, index}] && change.Unlink(method, index) {
				unlinked = true
			}
		}
		if unlinked {
			m.recompile(method, why)
		}
	}
}

// DefineAside defines classes for a debugger, in the loader and protection domain of a neighbour. The
// loader need not be able to find them, so each comes after those of its supertypes that are among them.
func (t *Thread) DefineAside(ctx context.Context, budget int64, neighbour *Class, files map[string][]byte) error {
	var ordered []string
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		file, err := classfile.Parse(files[name])
		if seen[name] || err != nil {
			return
		}
		seen[name] = true
		visit(file.Super)
		for _, super := range file.Interfaces {
			visit(super)
		}
		ordered = append(ordered, name)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		visit(name)
	}
	return t.Aside(ctx, budget, func(t *Thread) error {
		for _, name := range ordered {
			if neighbour.Loader.Loaded(name) != nil {
				continue
			}
			domain := t.RefField(neighbour.Mirror(), "protectionDomain")
			if _, err := t.DefineClass(Definition{Loader: neighbour.Loader, Name: name, Data: files[name], ProtectionDomain: domain}); err != nil {
				return err
			}
		}
		return nil
	})
}

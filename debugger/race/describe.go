package race

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// report tells of a race between an access that is being made and an earlier one, unless a race between the
// same two lines is known. A race within a library counts only if the user's code has led to both accesses.
func (d *Detector) report(a attempt, later, earlier access, earlierWrites bool) {
	pair := [2]code.Site{earlier.stack.site(), later.stack.site()}
	if !d.own.Method(pair[0].Method) && !d.own.Method(pair[1].Method) && (!later.stack.hasOwn || !earlier.stack.hasOwn) {
		return
	}
	inJDK := later.stack.place > 0 && !isPlainAccessor(later.stack.frames[0].Method) && later.stack.frames[0].Method.Class.Name != "java/util/Arrays"
	seen := seenRace{pair, later.stack.frames[0].Site}
	if d.seen[seen] {
		return
	}
	d.seen[seen] = true
	race := Race{Target: inspect.UTF8(d.nameOf(a.object, a.offset))}
	if field := d.fieldAt(a.object, a.offset); field != nil {
		race.Variable, race.Class = field.Name, field.Class.Name
	}
	what := race.Target
	if inJDK {
		what = "a call" // which touches many variables, in several objects
		race.Target = d.libraryTarget(a)
		race.Class = outermost(later.stack.frames[0].Method.Class)
		race.Variable = ""
	}
	if !d.isFirst(what, pair[:]...) {
		return
	}
	race.Accesses = [2]Access{d.describe(earlier, earlierWrites), d.describe(later, a.write)}
	switch {
	case !earlierWrites:
		race.Loop = d.loopOn(earlier.stack)
	case !a.write:
		race.Loop = d.loopOn(later.stack)
	}
	d.summary.Races++
	d.options.OnRace(race)
}

// A seenRace spares a race that keeps coming the work of naming it.
type seenRace struct {
	places [2]code.Site
	top    code.Site
}

// isFirst reports whether nothing has been said yet about something at these lines, in whatever order.
func (d *Detector) isFirst(what string, sites ...code.Site) bool {
	var lines []string
	for _, at := range sites {
		lines = append(lines, fmt.Sprint(at.Method.Class.Name, ":", at.Method.Name, ":", at.Line()))
	}
	slices.Sort(lines)
	key := fmt.Sprint(what, lines)
	if d.reported[key] {
		return false
	}
	d.reported[key] = true
	return true
}

// fieldAt returns nil for an element.
func (d *Detector) fieldAt(object heap.Ref, at offset) *vm.Field {
	var classes []*vm.Class
	if object == heap.Null {
		classes = d.machine.Classes()
	} else {
		for class := d.machine.ClassOf(object); class != nil; class = class.Super {
			classes = append(classes, class)
		}
	}
	for _, class := range classes {
		for _, field := range class.Fields {
			if field.IsStatic() == (object == heap.Null) && offsetOf(field) == at {
				return field
			}
		}
	}
	return nil
}

func (d *Detector) nameOf(object heap.Ref, at offset) string {
	if field := d.fieldAt(object, at); field != nil {
		return field.String()
	}
	return d.machine.ClassOf(object).SourceName()
}

// libraryTarget names a field of the JDK's object that the program has called: the variable itself if it is
// one, and else the field that leads there.
func (d *Detector) libraryTarget(a attempt) string {
	called := heap.Null
	for f := range a.thread.Frames() {
		if !f.Method.Class.IsJDK() {
			break
		}
		if f.Method.IsStatic() || f.Method.Code == nil || f.Method.Hidden || f.Method.Class.Package() == "java/util/stream" || strings.Contains(f.Method.Class.Name, "$") {
			continue
		}
		// A new node or table is not linked in yet, so the innermost object needs no path to it.
		if called == heap.Null || d.leadsTo(receiver(f), called, 3) {
			called = receiver(f)
		}
	}
	called = cmp.Or(called, a.object)
	owner := d.machine.ClassOf(called)
	for !owner.IsJDK() {
		owner = owner.Super
	}
	class := owner.SourceName()
	if field := d.fieldAt(a.object, a.offset); called == a.object && field != nil {
		return class + "." + field.Name
	}
	target := class
	for c := owner; c != nil; c = c.Super {
		for _, field := range c.Fields {
			switch {
			case field.IsStatic() || !field.IsReference():
			case d.leadsTo(field.Get(called).Ref(), a.object, 5):
				return class + "." + field.Name
			case target == class:
				target = class + "." + field.Name
			}
		}
	}
	return target
}

// leadsTo reports whether a few references lead from one object to another.
func (d *Detector) leadsTo(from, to heap.Ref, hops int) bool {
	const mostObjects = 100_000
	seen := map[heap.Ref]bool{heap.Null: true}
	level := []heap.Ref{from}
	for ; hops >= 0 && len(seen) < mostObjects && !slices.Contains(level, to); hops-- {
		var next []heap.Ref
		for _, object := range level {
			if !seen[object] && d.machine.ClassOf(object).Name != "java/lang/Class" {
				seen[object] = true
				d.machine.Heap.EachRef(object, func(_ uint64, target heap.Ref) { next = append(next, target) })
			}
		}
		level = next
	}
	return slices.Contains(level, to)
}

func (d *Detector) place(at code.Site, depth int) *hang.Place {
	return hang.NewPlace(at.Method, at.Line(), depth, d.options.Source)
}

func (d *Detector) describe(a access, write bool) Access {
	kinds := [...]string{vm.InterpretedFrame: "interpreted", vm.CompiledFrame: "compiled", vm.NativeFrame: "native", vm.InlinedFrame: "inlined"}
	described := Access{Thread: hang.ThreadName(a.thread), ThreadID: a.thread.ID, Write: write, At: d.place(a.stack.site(), a.stack.place)}
	if a.when != nil {
		described.When = *a.when
	}
	for depth, f := range a.stack.frames {
		place := d.place(f.Site, depth)
		bci := -1
		if len(f.Method.Decoded().Instrs) > 0 {
			bci = int(code.At(f.Method, max(f.Index, 0)).Instr().BCI)
		}
		described.Frames = append(described.Frames, Frame{
			Method: inspect.UTF8(f.Method.String()), Kind: kinds[f.kind], BCI: bci, Line: place.Line, File: place.File,
			Depth: depth, Hidden: f.Method.Hidden, Place: place,
		})
	}
	return described
}

// loopOn is the exit test of a loop that rests on a read, be it through a getter.
func (d *Detector) loopOn(reader *stack) *hang.Place {
	read := reader.frames[0].Site
	for depth, f := range reader.frames[:min(2, len(reader.frames))] {
		for _, l := range code.LoopsAround(f.Method, f.Index) {
			if exit := l.Exit(); slices.Contains(exit.Flags, read) && !exit.Clock && exit.Counters == nil {
				return d.place(f.Site, depth)
			}
		}
	}
	return nil
}

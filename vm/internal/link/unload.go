package link

// Classes are unloaded in units: a loader with all that it has defined, or a hidden class that asked
// for no tie to its loader. A unit's handles are one of the heap's groups, so the collector finds out
// when it is dead. The JDK's own three loaders have no unit and stay for good.
//
// A dead class is taken out of the registry at once. Its records and handles are used again only
// later, many at a time, since caches and optimised code may still name them and must be emptied first.

import (
	"errors"
	"math/bits"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// unit is classes that are unloaded together.
type unit struct {
	group   heap.Group
	loader  *Loader // nil for a hidden class by itself
	isKept  bool    // for good
	classes []*Class
	records []ownedRecord       `snapshot:"shallow"` // it only grows
	keeps   map[heap.Group]bool `snapshot:"grows"`
}

// A recordKind keeps the memory of a class's record for classes, and that of a method's for methods.
// So an offset that a profile has noted always leads to a record of the right kind.
type recordKind uint8

const (
	plainRecord recordKind = iota
	classRecord
	methodRecord
)

type recordShape struct {
	kind recordKind
	size int
}

type ownedRecord struct {
	recordShape
	offset memory.Offset
}

// unloading is the registry's part in that.
type unloading struct {
	units map[heap.Group]*unit
	// dead have been unloaded and not yet recycled. deadClasses counts their classes.
	dead        []*unit
	deadClasses int
	unloaded    int
	freeRecords map[recordShape][]memory.Offset
	// These stand in the lists of classes and methods for each that has been unloaded.
	tombstone  *Class
	deadMethod *Method
	// traceClass is that of the backtraces which keep classes from being unloaded.
	traceClass *Class
}

var errUnloaded = errors.New("its class has been unloaded")

func (r *Registry) newUnit(anchor heap.Ref) (*unit, heap.Handle) {
	group, handle := r.Heap.NewGroup(anchor)
	if r.units == nil {
		r.units = map[heap.Group]*unit{}
	}
	r.units[group] = &unit{group: group, keeps: map[heap.Group]bool{}}
	return r.units[group], handle
}

func (u *unit) heapGroup() heap.Group {
	if u == nil {
		return heap.Permanent
	}
	return u.group
}

// keep makes a unit, or with nil the machine itself, keep a class from being unloaded.
func (r *Registry) keep(u *unit, c *Class) {
	if c.unit == nil || c.unit == u || u != nil && u.keeps[c.Group()] {
		return
	}
	r.Heap.NewHandleIn(u.heapGroup(), c.Mirror())
	if u != nil {
		u.keeps[c.Group()] = true
	}
}

// Group is the heap's group that lives as long as the class.
func (c *Class) Group() heap.Group { return c.unit.heapGroup() }

// NewHandle makes a root that lasts as long as the class.
func (c *Class) NewHandle(r heap.Ref) heap.Handle { return c.registry.Heap.NewHandleIn(c.Group(), r) }

// NewRecord returns zeroed memory that lasts as long as the class.
func (c *Class) NewRecord(size int) memory.Offset { return c.newRecord(plainRecord, size) }

func (c *Class) newRecord(kind recordKind, size int) memory.Offset {
	r := c.registry
	if c.unit == nil {
		return r.Space.NewRecord(size)
	}
	// Sizes are rounded up to four in each power of two, so that a freed record soon finds a use.
	step := max(1<<bits.Len(uint(size))/8, 8)
	record := ownedRecord{recordShape: recordShape{kind, (size + step - 1) / step * step}}
	if free := r.freeRecords[record.recordShape]; len(free) > 0 {
		record.offset = free[len(free)-1]
		r.freeRecords[record.recordShape] = free[:len(free)-1]
		clear(r.Space.Addr(record.offset).Bytes(record.size))
	} else {
		record.offset = r.Space.NewRecord(record.size)
	}
	c.unit.records = append(c.unit.records, record)
	return record.offset
}

// joinUnit gives a class that is being installed its unit and the handle of its mirror.
func (r *Registry) joinUnit(c *Class, d Definition) (mirror heap.Handle) {
	c.registry = r
	switch {
	case c.IsArray():
		c.unit = c.Element.unit
	case d.Weak && r.config.Unloads:
		c.unit, mirror = r.newUnit(heap.Null)
		r.Heap.Pin(c.unit.group, true)
	default:
		c.unit = c.Loader.unit
	}
	if c.unit != nil {
		// This is about what the class takes outside the heap.
		const overhead, perByte = 2048, 4
		r.Heap.Charge(c.unit.group, uint64(overhead+perByte*len(d.Data)))
		c.unit.classes = append(c.unit.classes, c)
	}
	if d.NestHost != nil {
		r.keep(c.unit, d.NestHost)
	}
	return mirror
}

// Release lets a Weak class be unloaded, once Java code has its mirror.
func (c *Class) Release() {
	if c.unit != nil && c.unit.loader == nil && !c.unit.isKept {
		c.registry.Heap.Pin(c.unit.group, false)
	}
}

// KeepForGood keeps the class from ever being unloaded.
func (c *Class) KeepForGood() {
	if c.unit != nil {
		c.registry.Heap.Pin(c.unit.group, true)
		c.unit.isKept = true
	}
}

// IsUnloaded reports whether the class is gone. Nothing of it but its names may be used then.
func (c *Class) IsUnloaded() bool { return c.unloaded }

// UnloadedCount is how many classes have been unloaded.
func (r *Registry) UnloadedCount() int { return r.unloaded }

// TraceClass is a second class of long[]. The collector asks which groups each of its objects keeps alive.
func (r *Registry) TraceClass() *Class {
	if r.traceClass == nil {
		r.traceClass = r.newArrayClass(r.primitives['J'])
		r.traceClass.record.Group = heap.Mixed
	}
	return r.traceClass
}

// Unload takes out the classes that the collector has found dead. Each is given to before while it is still whole.
func (r *Registry) Unload(before func(*Class)) {
	died := r.Heap.TakeDeadGroups()
	for _, group := range died {
		u := r.units[group]
		delete(r.units, group)
		for _, c := range u.classes {
			before(c)
			r.bury(c)
		}
		if u.loader != nil {
			u.loader.bury()
		}
		r.deadClasses += len(u.classes) + 1
		r.dead = append(r.dead, &unit{group: group, records: u.records})
	}
	if len(died) == 0 {
		return
	}
	for _, m := range r.methods {
		if m.firstTarget != nil && m.firstTarget.Class.unloaded {
			m.firstTarget = nil
			m.polymorphic = true
		}
	}
}

// bury leaves a class harmless to a debugger that still has it: it gets records of its own outside the mapped memory.
func (r *Registry) bury(c *Class) {
	if r.tombstone == nil {
		r.tombstone = r.newTombstone()
	}
	for m := range c.AllMethods() {
		r.methods[m.record.ID] = r.deadMethod
		m.record = new(*m.record)
		m.code = 0
		m.prepared = nil
	}
	r.classes[c.record.ID] = r.tombstone
	c.record = new(*c.record)
	c.record.Mirror = r.tombstone.record.Mirror
	c.unloaded = true
	if !c.IsArray() {
		r.unloaded++
	}
}

func (r *Registry) newTombstone() *Class {
	c := &Class{Name: "(unloaded)", Loader: r.Boot, State: Erroneous, registry: r, trusted: true, unloaded: true}
	c.record = &interp.Class{Mirror: r.Heap.NewHandle(heap.Null)}
	method := c.newMethod()
	method.Method = &classfile.Method{Flags: classfile.Abstract, Name: "(unloaded)", Descriptor: "()V"}
	method.Class = c
	method.record = &interp.Method{}
	r.deadMethod = method
	return c
}

func (l *Loader) bury() {
	r := l.registry
	r.loaders[l.number] = nil
	r.modules[l.unnamed.index] = nil
	for _, module := range l.packages {
		r.modules[module.index] = nil
	}
	// Modules that live on may still name this one's.
	l.classes = nil
	l.constraints = nil
	l.methodTypes = nil
	l.unit = nil
}

// RecyclingIsDue reports whether enough has been unloaded to pay for Recycle.
func (r *Registry) RecyclingIsDue() bool {
	const least = 2000
	return r.deadClasses > max(least, len(r.classes)-r.unloaded)
}

// Recycle lets the memory of the unloaded classes be used again. No optimised code may be left.
func (r *Registry) Recycle() {
	if r.freeRecords == nil {
		r.freeRecords = map[recordShape][]memory.Offset{}
	}
	for _, u := range r.dead {
		r.Heap.FreeGroup(u.group)
		for _, record := range u.records {
			r.freeRecords[record.recordShape] = append(r.freeRecords[record.recordShape], record.offset)
		}
	}
	r.dead = nil
	r.deadClasses = 0
	for _, c := range r.classes {
		c.emptyCache()
	}
}

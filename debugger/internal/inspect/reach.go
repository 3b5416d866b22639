package inspect

import (
	"fmt"
	"iter"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A Root is where a path to an object starts: a static field, a frame, or else the machine itself.
type Root struct {
	Field  *vm.Field
	Thread *vm.Thread
	Frame  vm.Frame
	Depth  int
}

// A Reach is a breadth-first walk of the objects that strong references keep alive. It collects
// nothing, so the program cannot tell that it happened.
type Reach struct {
	objects []heap.Ref
	parents []int32 // for each, the index of the object that led to it, or the complement of its root's
	roots   []Root
	marks   map[heap.Ref]*[pageRefs / 64]uint64
}

const pageRefs = 1 << 16

func (r *Reach) add(object heap.Ref, parent int) {
	if object == heap.Null {
		return
	}
	page := r.marks[object/pageRefs]
	if page == nil {
		page = new([pageRefs / 64]uint64)
		r.marks[object/pageRefs] = page
	}
	word := &page[object%pageRefs/64]
	bit := uint64(1) << (object % 64)
	if *word&bit == 0 {
		*word |= bit
		r.objects = append(r.objects, object)
		r.parents = append(r.parents, int32(parent))
	}
}

func (r *Reach) addRoot(root Root, object heap.Ref) {
	r.roots = append(r.roots, root)
	r.add(object, ^(len(r.roots) - 1))
}

// Reach walks the heap. Roots that have a name come first, so that paths begin with them where they can.
func (in *Inspector) Reach() *Reach { return in.reach(false) }

// ReachWeakly is Reach that also follows soft, weak and phantom references.
func (in *Inspector) ReachWeakly() *Reach { return in.reach(true) }

func (in *Inspector) reach(weakly bool) *Reach {
	m := in.machine
	referent := m.BootClass("java/lang/ref/Reference").FindField("referent", "")
	r := &Reach{marks: map[heap.Ref]*[pageRefs / 64]uint64{}}
	next := 0
	spread := func() {
		for ; next < len(r.objects); next++ {
			m.Heap.EachRef(r.objects[next], func(_ uint64, target heap.Ref) { r.add(target, next) })
			if weakly && m.ClassOf(r.objects[next]).IsSubtypeOf(referent.Class) {
				r.add(referent.Get(r.objects[next]).Ref(), next)
			}
		}
	}
	for _, c := range m.Classes() {
		for i := range c.Fields {
			f := c.Fields[i]
			if f.IsStatic() && f.IsReference() {
				r.addRoot(Root{Field: f}, f.Get(heap.Null).Ref())
			}
		}
	}
	for _, t := range m.Threads() {
		depth := 0
		for f := range t.Frames() {
			f.VisitRefs(func(object *heap.Ref) { r.addRoot(Root{Thread: t, Frame: f, Depth: depth}, *object) })
			depth++
		}
	}
	spread()
	for _, t := range m.Threads() {
		r.addRoot(Root{}, t.Exception())
	}
	for _, object := range m.Heap.Handles() {
		r.addRoot(Root{}, object)
	}
	spread()
	return r
}

// Objects yields all that were reached, nearest to a root first.
func (r *Reach) Objects() iter.Seq[heap.Ref] { return slices.Values(r.objects) }

// Path lists the objects from a root to the given one, or none if nothing keeps that alive.
func (r *Reach) Path(to heap.Ref) (root Root, path []heap.Ref) {
	i := slices.Index(r.objects, to)
	if i < 0 {
		return root, nil
	}
	for ; i >= 0; i = int(r.parents[i]) {
		path = append(path, r.objects[i])
	}
	slices.Reverse(path)
	return r.roots[^i], path
}

// Link names a field or element of one object that refers to another.
func (in *Inspector) Link(from, to heap.Ref) string {
	c := in.machine.ClassOf(from)
	if c.IsArray() {
		return fmt.Sprintf("[%d]", slices.Index(in.machine.Elements(from), to))
	}
	for _, f := range instanceFields(c) {
		if f.IsReference() && f.Get(from).Ref() == to {
			return "." + UTF8(f.Name)
		}
	}
	return "(a field of the VM's)"
}

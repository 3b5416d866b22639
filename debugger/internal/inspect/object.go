package inspect

// Library objects are read from their private fields. The program may be stopped in the middle of
// changing one, and a library's next version may lay it out differently. So whatever is missing
// reads as zero or null, every index is checked, and every walk is bounded.

import (
	"iter"
	"math"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	// mostWrappers bounds a chain of views and holders, which may be a cycle.
	mostWrappers = 16
	// mostLinks bounds a chain of nodes whose length is not recorded.
	mostLinks = 1 << 24
	// deepestTree is the most levels that a balanced tree or a trie can have.
	deepestTree = 64
)

// An object is a reference, perhaps null, through which a row of a table reads.
type object struct {
	in       *Inspector
	ref      heap.Ref
	wrappers int // how many were opened on the way to it
}

type objects = iter.Seq[object]

func (in *Inspector) at(ref heap.Ref) object { return object{in: in, ref: ref} }

func (o object) other(ref heap.Ref) object { return object{o.in, ref, o.wrappers} }

func (o object) isNull() bool { return o.ref == heap.Null }

func (o object) class() *vm.Class {
	if o.isNull() {
		return nil
	}
	return o.in.machine.ClassOf(o.ref)
}

// is reports whether the name of the object's class ends in a suffix.
func (o object) is(suffix string) bool {
	return !o.isNull() && strings.HasSuffix(o.class().Name, suffix)
}

// isLibrary reports whether a class belongs to a library that the tables know.
func isLibrary(c *vm.Class) bool {
	prefixes := []string{"java/", "sun/", "jdk/", "kotlin/", "scala/", "clojure/", "com/google/common/"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
}

// field finds one of the library's own fields, never a subclass's namesake. The names are those that
// it has had in different versions, separated by spaces.
func (o object) field(names string) *vm.Field {
	for c := o.class(); c != nil; c = c.Super {
		for i := range c.Fields {
			f := c.Fields[i]
			if isCalled(f.Name, names) && !f.IsStatic() && isLibrary(c) {
				return f
			}
		}
	}
	return nil
}

func isCalled(field, names string) bool {
	if _, plain, found := strings.Cut(field, "$$"); found { // Scala puts the class before a private name
		field = plain
	}
	for name := range strings.SplitSeq(names, " ") {
		if name == field {
			return true
		}
	}
	return false
}

func (o object) has(names string) bool { return o.field(names) != nil }

// long reads a field of any integral type.
func (o object) long(names string) int64 {
	f := o.field(names)
	switch {
	case f == nil || f.IsReference():
		return 0
	case f.Descriptor == "J":
		return f.Get(o.ref).Long()
	}
	return int64(f.Get(o.ref).Int())
}

func (o object) number(names string) int { return int(o.long(names)) }

// child reads a field that holds a reference.
func (o object) child(names string) object {
	f := o.field(names)
	if f != nil && f.IsReference() {
		return o.other(f.Get(o.ref).Ref())
	}
	return o.other(heap.Null)
}

// static reads a static field of one of the JDK's classes, without loading the class.
func (o object) static(class, name string) object {
	if c := o.in.machine.Boot.Loaded(class); c != nil {
		f := c.FindField(name, "")
		if f != nil && f.IsStatic() && f.IsReference() {
			return o.other(f.Get(heap.Null).Ref())
		}
	}
	return o.other(heap.Null)
}

// elements are those of an array of references. Any other object has none.
func (o object) elements() []heap.Ref {
	c := o.class()
	if c != nil && c.IsArray() && c.Element.Primitive == 0 {
		return o.in.machine.Elements(o.ref)
	}
	return nil
}

func (o object) array(names string) []heap.Ref { return o.child(names).elements() }

// element is null for an index that is out of bounds.
func (o object) element(i int) object {
	all := o.elements()
	if i >= 0 && i < len(all) {
		return o.other(all[i])
	}
	return o.other(heap.Null)
}

// primitive is an element of an array of primitives, or zero.
func (o object) primitive(i int) interp.Slot {
	if i < 0 || i >= o.length() {
		return 0
	}
	return o.in.Element(o.ref, i).Slot
}

// length is zero for anything but an array.
func (o object) length() int {
	c := o.class()
	if c != nil && c.IsArray() {
		return o.in.machine.Heap.Length(o.ref)
	}
	return 0
}

// string reads a field that holds a String, and is "" if it holds none.
func (o object) string(names string) string {
	s := o.child(names)
	if !o.in.IsString(s.ref) {
		return ""
	}
	text, _ := o.in.chars(s.ref, math.MaxInt, MaxChars)
	return text
}

// each yields the objects that some references refer to.
func (o object) each(refs []heap.Ref) objects {
	return func(yield func(object) bool) {
		for _, ref := range refs {
			if !yield(o.other(ref)) {
				return
			}
		}
	}
}

// chain yields the object and those that follow it along a field.
func (o object) chain(link string) objects {
	return func(yield func(object) bool) {
		node := o
		for range mostLinks {
			if node.isNull() || !yield(node) {
				return
			}
			next := node.child(link)
			if next.ref == node.ref { // this is how the concurrent queues mark a node that has left
				return
			}
			node = next
		}
	}
}

// inOrder yields the nodes of the binary tree whose root is the object.
func (o object) inOrder() objects {
	return func(yield func(object) bool) {
		var visit func(node object, depth int) bool
		visit = func(node object, depth int) bool {
			if node.isNull() {
				return true
			}
			return depth < deepestTree && visit(node.child("left _left"), depth+1) && yield(node) && visit(node.child("right _right"), depth+1)
		}
		visit(o, 0)
	}
}

// leaves yields the elements of arrays that nest some levels deep. With no levels, it yields the object.
func (o object) leaves(levels int) objects {
	if levels <= 0 {
		return only(o)
	}
	return flatMap(o.each(o.elements()), func(inner object) objects { return inner.leaves(levels - 1) })
}

func only(some ...object) objects { return slices.Values(some) }

func concat(parts ...objects) objects {
	return func(yield func(object) bool) {
		for _, part := range parts {
			for o := range part {
				if !yield(o) {
					return
				}
			}
		}
	}
}

func flatMap(all objects, expand func(object) objects) objects {
	return func(yield func(object) bool) {
		for outer := range all {
			for inner := range expand(outer) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

func filter(all objects, keep func(object) bool) objects {
	return func(yield func(object) bool) {
		all(func(o object) bool { return !keep(o) || yield(o) })
	}
}

func withoutNulls(all objects) objects {
	return filter(all, func(o object) bool { return !o.isNull() })
}

// pluck yields one field of each node.
func pluck(nodes objects, names string) objects {
	return func(yield func(object) bool) {
		nodes(func(node object) bool { return yield(node.child(names)) })
	}
}

func count[T any](all iter.Seq[T]) (n int) {
	for range all {
		n++
	}
	return n
}

// rowFor finds the row of a class, or of its nearest superclass that has one.
func rowFor[Row any](table map[string]Row, c *vm.Class) (row Row, found bool) {
	for ; c != nil && !found; c = c.Super {
		row, found = table[c.Name]
	}
	return row, found
}

// addRows puts the rows for a package's classes into a table. A key may name several, separated by spaces.
func addRows[Row any](table map[string]Row, pkg string, rows map[string]Row) {
	for classes, row := range rows {
		for class := range strings.FieldsSeq(classes) {
			table[pkg+class] = row
		}
	}
}

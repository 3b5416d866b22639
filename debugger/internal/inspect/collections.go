package inspect

// The JDK's collections are read from their private fields. The program may be stopped in the
// middle of changing one, so every index is checked and every walk is bounded.

import (
	"iter"
	"slices"
	"strings"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	// mostWrappers bounds a chain of views, which may be a cycle.
	mostWrappers = 16
	// mostLinks bounds a chain of nodes whose length is not recorded.
	mostLinks = 1 << 24
)

// contents are a collection's elements, or a map's entries, in the order of its iterator. Only the
// immutable sets and maps differ, whose order changes from run to run.
type contents struct {
	count int
	keyed bool
	all   iter.Seq[Child]
}

type refs = iter.Seq[heap.Ref]

func nothing() contents { return contents{all: func(func(Child) bool) {}} }

// field reads one of the JDK's own fields, and is zero for null or a field that is missing.
func (in *Inspector) field(object heap.Ref, name string) interp.Slot {
	if object == heap.Null {
		return 0
	}
	for c := in.machine.ClassOf(object); c != nil; c = c.Super {
		if f := c.FindField(name, ""); f != nil && isJDK(f.Class) && !f.IsStatic() {
			return f.Get(object)
		}
	}
	return 0
}

func (in *Inspector) ref(object heap.Ref, name string) heap.Ref { return in.field(object, name).Ref() }

func (in *Inspector) number(object heap.Ref, name string) int {
	return int(in.field(object, name).Int())
}

func (in *Inspector) array(object heap.Ref, name string) []heap.Ref {
	if array := in.ref(object, name); array != heap.Null {
		return in.machine.Elements(array)
	}
	return nil
}

func (in *Inspector) contentsOf(object heap.Ref) (c contents, ok bool) {
	return in.unwrap(object, mostWrappers)
}

func (in *Inspector) unwrap(object heap.Ref, wrappers int) (contents, bool) {
	if object == heap.Null || wrappers == 0 {
		return nothing(), false
	}
	for c := in.machine.ClassOf(object); c != nil; c = c.Super {
		name, inUtil := strings.CutPrefix(c.Name, "java/util/")
		if !inUtil {
			continue
		}
		switch name {
		case "Collections$UnmodifiableCollection", "Collections$SynchronizedCollection", "Collections$CheckedCollection":
			return in.unwrap(in.ref(object, "c"), wrappers-1)
		case "Collections$UnmodifiableMap", "Collections$SynchronizedMap", "Collections$CheckedMap":
			return in.unwrap(in.ref(object, "m"), wrappers-1)
		case "Properties":
			return in.unwrap(in.ref(object, "map"), wrappers-1)
		case "concurrent/CopyOnWriteArraySet":
			return in.unwrap(in.ref(object, "al"), wrappers-1)
		case "HashSet", "concurrent/ConcurrentHashMap$KeySetView":
			return keys(in.unwrap(in.ref(object, "map"), wrappers-1))
		case "TreeSet", "Collections$SetFromMap":
			return keys(in.unwrap(in.ref(object, "m"), wrappers-1))
		case "HashMap$KeySet", "LinkedHashMap$LinkedKeySet":
			return keys(in.unwrap(in.ref(object, "this$0"), wrappers-1))
		}
		if found, ok := in.sequence(name, object); ok {
			return found, true
		}
		if found, ok := in.mapping(name, object); ok {
			return found, true
		}
	}
	return nothing(), false
}

func (in *Inspector) sequence(class string, o heap.Ref) (contents, bool) {
	switch class {
	case "ArrayList":
		return ring(in.array(o, "elementData"), 0, in.number(o, "size")), true
	case "ArrayList$SubList":
		return ring(in.array(in.ref(o, "root"), "elementData"), in.number(o, "offset"), in.number(o, "size")), true
	case "Vector":
		return ring(in.array(o, "elementData"), 0, in.number(o, "elementCount")), true
	case "PriorityQueue", "concurrent/PriorityBlockingQueue":
		return ring(in.array(o, "queue"), 0, in.number(o, "size")), true
	case "concurrent/ArrayBlockingQueue":
		return ring(in.array(o, "items"), in.number(o, "takeIndex"), in.number(o, "count")), true
	case "ArrayDeque":
		elements, head := in.array(o, "elements"), in.number(o, "head")
		return ring(elements, head, (in.number(o, "tail")-head+len(elements))%max(len(elements), 1)), true
	case "Arrays$ArrayList":
		return whole(in.array(o, "a")), true
	case "concurrent/CopyOnWriteArrayList":
		return whole(in.array(o, "array")), true
	case "ImmutableCollections$ListN":
		return whole(in.array(o, "elements")), true
	case "ImmutableCollections$SetN":
		return elements(in.number(o, "size"), present(slices.Values(in.array(o, "elements")))), true
	case "ImmutableCollections$List12", "ImmutableCollections$Set12":
		pair := []heap.Ref{in.ref(o, "e0"), in.ref(o, "e1")}
		if pair[1] == in.machine.Static("java/util/ImmutableCollections", "EMPTY").Get(heap.Null).Ref() {
			pair = pair[:1]
		}
		return whole(pair), true
	case "Collections$SingletonList", "Collections$SingletonSet":
		return whole([]heap.Ref{in.ref(o, "element")}), true
	case "Collections$EmptyList", "Collections$EmptySet":
		return nothing(), true
	case "RegularEnumSet":
		var members []heap.Ref
		for i, constant := range in.array(o, "universe") {
			if in.field(o, "elements")>>i&1 != 0 {
				members = append(members, constant)
			}
		}
		return whole(members), true
	case "LinkedList":
		return elements(in.number(o, "size"), in.each(in.chain(in.ref(o, "first"), "next"), "item")), true
	case "concurrent/LinkedBlockingDeque":
		return elements(in.number(o, "count"), in.each(in.chain(in.ref(o, "first"), "next"), "item")), true
	case "concurrent/LinkedBlockingQueue", "concurrent/ConcurrentLinkedQueue", "concurrent/ConcurrentLinkedDeque":
		items := present(in.each(in.chain(in.ref(o, "head"), "next"), "item"))
		return elements(length(items), items), true
	}
	return contents{}, false
}

func (in *Inspector) mapping(class string, o heap.Ref) (contents, bool) {
	switch class {
	case "LinkedHashMap":
		return in.entries(in.number(o, "size"), in.chain(in.ref(o, "head"), "after"), "key", "value"), true
	case "HashMap":
		return in.entries(in.number(o, "size"), in.buckets(in.array(o, "table")), "key", "value"), true
	case "Hashtable":
		table := slices.Clone(in.array(o, "table"))
		slices.Reverse(table)
		return in.entries(in.number(o, "count"), in.buckets(table), "key", "value"), true
	case "concurrent/ConcurrentHashMap":
		count := in.field(o, "baseCount").Long()
		for _, cell := range in.array(o, "counterCells") {
			count += in.field(cell, "value").Long()
		}
		return in.entries(int(count), in.buckets(slices.Concat(in.array(o, "table"), in.array(o, "nextTable"))), "key", "val"), true
	case "TreeMap":
		return in.entries(in.number(o, "size"), in.inOrder(in.ref(o, "root")), "key", "value"), true
	case "ImmutableCollections$Map1":
		return in.entries(1, slices.Values([]heap.Ref{o}), "k0", "v0"), true
	case "Collections$SingletonMap":
		return in.entries(1, slices.Values([]heap.Ref{o}), "k", "v"), true
	case "Collections$EmptyMap":
		return pairs(nil), true
	case "ImmutableCollections$MapN", "IdentityHashMap":
		return pairs(in.array(o, "table")), true
	case "EnumMap":
		var table []heap.Ref
		universe := in.array(o, "keyUniverse")
		for i, value := range in.array(o, "vals") {
			if value != heap.Null && i < len(universe) {
				if value == in.machine.Static("java/util/EnumMap", "NULL").Get(heap.Null).Ref() {
					value = heap.Null
				}
				table = append(table, universe[i], value)
			}
		}
		return pairs(table), true
	}
	return contents{}, false
}

func length(all refs) (n int) {
	for range all {
		n++
	}
	return n
}

func elements(count int, all refs) contents {
	return contents{count: max(count, 0), all: func(yield func(Child) bool) {
		left := count
		for object := range all {
			if left--; left < 0 || !yield(Child{Variable: Reference(object)}) {
				return
			}
		}
	}}
}

func whole(array []heap.Ref) contents { return elements(len(array), slices.Values(array)) }

// ring is a run of an array that may wrap around its end.
func ring(array []heap.Ref, first, count int) contents {
	return elements(min(count, len(array)), func(yield func(heap.Ref) bool) {
		for i := max(first, 0); len(array) > 0 && yield(array[i%len(array)]); {
			i++
		}
	})
}

func (in *Inspector) entries(count int, nodes refs, key, value string) contents {
	each := elements(count, nodes)
	return contents{each.count, true, func(yield func(Child) bool) {
		for node := range each.all {
			if !yield(Child{Reference(in.ref(node.Object(), value)), new(Reference(in.ref(node.Object(), key)))}) {
				return
			}
		}
	}}
}

// pairs reads a table in which keys and values alternate.
func pairs(table []heap.Ref) contents {
	c := contents{keyed: true, all: func(yield func(Child) bool) {
		for i := 0; i+1 < len(table); i += 2 {
			if table[i] != heap.Null && !yield(Child{Reference(table[i+1]), new(Reference(table[i]))}) {
				return
			}
		}
	}}
	for range c.all {
		c.count++
	}
	return c
}

func keys(of contents, ok bool) (contents, bool) {
	return elements(of.count, func(yield func(heap.Ref) bool) {
		for entry := range of.all {
			if entry.Key == nil || !yield(entry.Key.Object()) {
				return
			}
		}
	}), ok
}

func present(all refs) refs {
	return func(yield func(heap.Ref) bool) {
		all(func(object heap.Ref) bool { return object == heap.Null || yield(object) })
	}
}

func (in *Inspector) each(nodes refs, field string) refs {
	return func(yield func(heap.Ref) bool) {
		nodes(func(node heap.Ref) bool { return yield(in.ref(node, field)) })
	}
}

func (in *Inspector) chain(first heap.Ref, link string) refs {
	return func(yield func(heap.Ref) bool) {
		for node, n := first, 0; node != heap.Null && n < mostLinks && yield(node); n++ {
			next := in.ref(node, link)
			if next == node { // how the concurrent queues mark a node that has left
				return
			}
			node = next
		}
	}
}

// buckets yields the entries of a hash table.
func (in *Inspector) buckets(table []heap.Ref) refs {
	return func(yield func(heap.Ref) bool) {
		for bucket := range present(slices.Values(table)) {
			switch name := in.machine.ClassOf(bucket).Name; {
			case strings.HasSuffix(name, "$TreeBin"):
				bucket = in.ref(bucket, "first")
			case strings.HasSuffix(name, "$ForwardingNode"), strings.HasSuffix(name, "$ReservationNode"):
				continue
			}
			for node := range in.chain(bucket, "next") {
				if !yield(node) {
					return
				}
			}
		}
	}
}

func (in *Inspector) inOrder(root heap.Ref) refs {
	const deepest = 64 // of a red-black tree
	return func(yield func(heap.Ref) bool) {
		var visit func(node heap.Ref, depth int) bool
		visit = func(node heap.Ref, depth int) bool {
			return node == heap.Null || depth < deepest && visit(in.ref(node, "left"), depth+1) && yield(node) && visit(in.ref(node, "right"), depth+1)
		}
		visit(root, 0)
	}
}

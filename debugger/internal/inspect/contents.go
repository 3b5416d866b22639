package inspect

import (
	"iter"
	"slices"

	"example.com/vmdbg/vm/heap"
)

// contents are a collection's elements, or a map's entries, in the order of its iterator. Only the
// JDK's immutable sets and maps differ, whose order changes from run to run. The zero value stands
// for an object that cannot be read as a collection.
type contents struct {
	count int
	keyed bool
	all   iter.Seq[Child]
}

// A reader is a row of the table of collections.
type reader = func(object) contents

func collectionTable() map[string]reader {
	table := map[string]reader{}
	addRows(table, "java/util/", jdkCollections())
	addRows(table, "java/util/concurrent/", concurrentCollections())
	addRows(table, "kotlin/", kotlinCollections())
	addRows(table, "scala/collection/", scalaCollections())
	addRows(table, "clojure/lang/", clojureCollections())
	addRows(table, "com/google/common/collect/", guavaCollections())
	return table
}

func (in *Inspector) contentsOf(ref heap.Ref) (c contents, isCollection bool) {
	c = in.at(ref).contents()
	if c.all == nil {
		return empty(object{}), false
	}
	return c, true
}

func (o object) contents() contents {
	read, found := rowFor(o.in.collections(), o.class())
	if !found || o.wrappers >= mostWrappers {
		return contents{}
	}
	o.wrappers++
	return read(o)
}

func empty(object) contents { return sequence(0, only()) }

func emptyMap(object) contents { return mapping(0, only()) }

// viewOf is the row of a collection that has the contents of the one in a field.
func viewOf(field string) reader {
	return func(o object) contents { return o.child(field).contents() }
}

// keysOf is the row of a set that is kept as a map in a field.
func keysOf(field string) reader {
	return func(o object) contents {
		of := o.child(field).contents()
		return o.project(of, func(entry Child) *Variable { return entry.Key })
	}
}

// valuesOf is the row of a view of the values of the map in a field.
func valuesOf(field string) reader {
	return func(o object) contents {
		of := o.child(field).contents()
		return o.project(of, func(entry Child) *Variable { return &entry.Variable })
	}
}

func (o object) project(of contents, part func(Child) *Variable) contents {
	if !of.keyed {
		return contents{}
	}
	return sequence(of.count, func(yield func(object) bool) {
		of.all(func(entry Child) bool { return yield(o.other(part(entry).Object())) })
	})
}

// arrayIn is the row of a collection that is all of the array in a field.
func arrayIn(field string) reader {
	return func(o object) contents {
		if !o.has(field) {
			return contents{}
		}
		array := o.array(field)
		return sequence(len(array), o.each(array))
	}
}

// ringIn is the row of a collection that is a run of an array, which may wrap around its end. The
// arguments name the fields that hold the array, the first index and the size.
func ringIn(array, first, size string) reader {
	return func(o object) contents { return o.ring(o.array(array), o.number(first), o.number(size)) }
}

func (o object) ring(array []heap.Ref, first, size int) contents {
	return sequence(min(size, len(array)), func(yield func(object) bool) {
		for i := range array {
			if !yield(o.other(array[(max(first, 0)+i)%len(array)])) {
				return
			}
		}
	})
}

// inFields is the row of a small collection that has a field for each element, or for each key and
// value in turn. Fields that the class lacks are left out.
func inFields(collect func(int, objects) contents, fields ...string) reader {
	return func(o object) contents {
		var found []object
		for _, field := range fields {
			if o.has(field) {
				found = append(found, o.child(field))
			}
		}
		return collect(uncounted, slices.Values(found))
	}
}

// uncounted is the size of a collection that does not record it.
const uncounted = -1 << 62

// sequence makes contents of at most size elements.
func sequence(size int, elements objects) contents {
	return limited(size, false, func(yield func(Child) bool) {
		elements(func(o object) bool { return yield(Child{Variable: Reference(o.ref)}) })
	})
}

// mapping makes contents of at most size entries, whose keys and values come in turn.
func mapping(size int, keysAndValues objects) contents {
	return limited(size, true, func(yield func(Child) bool) {
		var key *Variable
		for o := range keysAndValues {
			if key == nil {
				key = new(Reference(o.ref))
				continue
			}
			if !yield(Child{Reference(o.ref), key}) {
				return
			}
			key = nil
		}
	})
}

func limited(size int, keyed bool, all iter.Seq[Child]) contents {
	if size == uncounted {
		size = count(all)
	}
	return contents{max(size, 0), keyed, func(yield func(Child) bool) {
		left := size
		for child := range all {
			if left <= 0 || !yield(child) {
				return
			}
			left--
		}
	}}
}

// entries yields the key and then the value of each node.
func entries(nodes objects, key, value string) objects {
	return flatMap(nodes, func(node object) objects { return only(node.child(key), node.child(value)) })
}

// pairs yields the keys and values of a table in which they alternate, and a null key is a gap.
func (o object) pairs(table []heap.Ref) objects {
	return func(yield func(object) bool) {
		for pair := range slices.Chunk(table, 2) {
			if len(pair) < 2 || pair[0] == heap.Null {
				continue
			}
			if !yield(o.other(pair[0])) || !yield(o.other(pair[1])) {
				return
			}
		}
	}
}

// members yields a collection's elements, or a map's keys and values in turn.
func (o object) members() objects {
	return func(yield func(object) bool) {
		of := o.contents()
		if of.all == nil {
			return
		}
		for child := range of.all {
			if child.Key != nil && !yield(o.other(child.Key.Object())) {
				return
			}
			if !yield(o.other(child.Object())) {
				return
			}
		}
	}
}

// slice is the part of a list that starts at an index.
func (o object) slice(first, size int) contents {
	return sequence(size, func(yield func(object) bool) {
		i := 0
		for element := range o.members() {
			if i >= first && !yield(element) {
				return
			}
			i++
		}
	})
}

// buckets yields the nodes of a hash table whose buckets are chains.
func (o object) buckets(table []heap.Ref) objects {
	return flatMap(o.each(table), func(bucket object) objects {
		switch {
		case bucket.is("$TreeBin"):
			bucket = bucket.child("first")
		case bucket.is("$ForwardingNode"), bucket.is("$ReservationNode"):
			return only()
		}
		return bucket.chain("next _next")
	})
}

package inspect

// The rows for Scala's collections. Their layouts changed in 2.13, which Scala 3 shares, and a row
// tells the two apart by their fields.

import (
	"fmt"
	"math/bits"
)

func scalaCollections() map[string]reader {
	return map[string]reader{
		"immutable/Nil$ immutable/Set$EmptySet$": empty,

		"immutable/Set$Set1 immutable/Set$Set2 immutable/Set$Set3 immutable/Set$Set4": inFields(sequence,
			"elem1", "elem2", "elem3", "elem4"),
		"immutable/Map$Map1 immutable/Map$Map2 immutable/Map$Map3 immutable/Map$Map4": inFields(mapping,
			"key1", "value1", "key2", "value2", "key3", "value3", "key4", "value4"),
		"mutable/WrappedArray$ofRef mutable/ArraySeq$ofRef immutable/ArraySeq$ofRef": arrayIn("array unsafeArray"),

		"immutable/Map$EmptyMap$": emptyMap,
		"immutable/Vector":        scalaVector,
		"mutable/ArrayBuffer":     ringIn("array", "", "size0"),
		"mutable/ListBuffer":      viewOf("first start"),
		"mutable/HashSet":         scalaMutableSet,

		"immutable/$colon$colon": func(o object) contents {
			cells := filter(o.chain("next tl"), func(cell object) bool { return !cell.is("/Nil$") })
			return sequence(uncounted, pluck(cells, "head"))
		},
		"immutable/HashMap": func(o object) contents { return mapping(uncounted, scalaTrie(o, true, deepestTree)) },
		"immutable/HashSet": func(o object) contents { return sequence(uncounted, scalaTrie(o, false, deepestTree)) },
		"immutable/TreeMap": func(o object) contents {
			return mapping(uncounted, entries(o.child("tree").inOrder(), "key _key", "value _value"))
		},
		"immutable/TreeSet": func(o object) contents {
			return sequence(uncounted, pluck(o.child("tree").inOrder(), "key _key"))
		},
		"mutable/HashMap": func(o object) contents {
			return mapping(o.number("contentSize tableSize"), entries(o.buckets(o.array("table")), "key _key", "value _value"))
		},
		"mutable/LinkedHashMap": func(o object) contents {
			return mapping(uncounted, entries(o.child("firstEntry").chain("later"), "key", "value"))
		},
	}
}

func scalaMutableSet(o object) contents {
	if o.has("contentSize") {
		return sequence(o.number("contentSize"), pluck(o.buckets(o.array("table")), "_key"))
	}
	return sequence(o.number("tableSize"), withoutNulls(o.each(o.array("table"))))
}

// scalaVector reads 2.13's finger tree: ever deeper prefixes, the data, and ever shallower suffixes.
func scalaVector(o object) contents {
	const mostLevels = 6
	if o.has("display0") {
		return oldScalaVector(o)
	}
	var parts []objects
	for level := 1; level <= mostLevels; level++ {
		parts = append(parts, o.child(fmt.Sprintf("prefix%d data%[1]d", level)).leaves(level))
	}
	for level := mostLevels; level >= 1; level-- {
		parts = append(parts, o.child(fmt.Sprint("suffix", level)).leaves(level))
	}
	return sequence(uncounted, concat(parts...))
}

// oldScalaVector reads a trie whose path to the latest change, the focus, is kept in fields of its own.
func oldScalaVector(o object) contents {
	const bitsPerLevel, mask = 5, 31
	start, end, focus := o.number("startIndex"), o.number("endIndex"), o.number("focus")
	return sequence(end-start, func(yield func(object) bool) {
		for i := start; i < end; i++ {
			level := max(bits.Len32(uint32(i^focus))-1, 0) / bitsPerLevel
			node := o.child(fmt.Sprint("display", level))
			for ; level >= 0; level-- {
				node = node.element(i >> (bitsPerLevel * level) & mask)
			}
			if !yield(node) {
				return
			}
		}
	})
}

// scalaTrie yields the members below a node of an immutable hash set or map.
func scalaTrie(node object, keyed bool, levels int) objects {
	below := func(inner object) objects { return scalaTrie(inner, keyed, levels-1) }
	switch {
	case levels == 0:
		return only()
	case node.has("rootNode"):
		return below(node.child("rootNode"))
	case node.has("elems"):
		return flatMap(node.child("elems").leaves(1), below)
	case node.has("key") && keyed:
		return only(node.child("key"), node.child("value"))
	case node.has("key"):
		return only(node.child("key"))
	case node.has("kvs"):
		return entries(filter(node.child("kvs").chain("$outer"), func(o object) bool { return o.has("key") }), "key", "value")
	case node.has("ks"):
		return pluck(filter(node.child("ks").chain("$outer"), func(o object) bool { return o.has("head elem") }), "head elem")
	case !node.has("dataMap") && keyed: // keys with one hash, in a vector
		return entries(node.child("content").members(), "_1", "_2")
	case !node.has("dataMap"):
		return node.child("content").members()
	}
	// The members stand at the start of the array, and the nodes below at its end, in reverse.
	content := node.child("content")
	var parts []objects
	own := content.length() - bits.OnesCount32(uint32(node.number("nodeMap")))
	parts = append(parts, node.each(content.elements()[:max(own, 0)]))
	for i := content.length() - 1; i >= max(own, 0); i-- {
		parts = append(parts, flatMap(only(content.element(i)), below))
	}
	return concat(parts...)
}

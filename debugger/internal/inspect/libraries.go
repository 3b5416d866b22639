package inspect

// The rows for the collections of Kotlin, Guava and Clojure.

import "example.com/vmdbg/vm/heap"

func kotlinCollections() map[string]reader {
	return map[string]reader{
		"collections/EmptyList collections/EmptySet": empty,

		"collections/EmptyMap":             emptyMap,
		"collections/ArrayDeque":           ringIn("elementData", "head", "size"),
		"collections/ArrayAsCollection":    arrayIn("values"),
		"collections/builders/ListBuilder": ringIn("backing array", "offset", "length"),
		"collections/builders/MapBuilder":  kotlinMapBuilder,
		"collections/builders/SetBuilder":  keysOf("backing"),
		"enums/EnumEntriesList":            arrayIn("entries"),
	}
}

func kotlinMapBuilder(o object) contents {
	keys, values, presence := o.child("keysArray"), o.child("valuesArray"), o.child("presenceArray")
	return mapping(o.number("size"), func(yield func(object) bool) {
		for i := range min(o.number("length"), keys.length()) {
			if presence.primitive(i).Int() < 0 { // the entry has been removed
				continue
			}
			if !yield(keys.element(i)) || !yield(values.element(i)) {
				return
			}
		}
	})
}

func guavaCollections() map[string]reader {
	return map[string]reader{
		"SingletonImmutableList SingletonImmutableSet":             inFields(sequence, "element"),
		"ImmutableEnumSet ImmutableEnumMap RegularImmutableAsList": viewOf("delegate"),
		"AbstractMapBasedMultimap ImmutableMultimap":               viewOf("map"),
		"RegularImmutableMap RegularImmutableBiMap":                guavaMap,

		"RegularImmutableList":      arrayIn("array"),
		"RegularImmutableSet":       arrayIn("elements"),
		"RegularImmutableSortedSet": viewOf("elements"),
		"SingletonImmutableBiMap":   inFields(mapping, "singleKey", "singleValue"),
		"ImmutableSortedMap":        guavaSortedMap,
		"AbstractMapBasedMultiset":  viewOf("backingMap"),
		"StandardTable":             viewOf("backingMap"),

		"AbstractMapBasedMultimap$WrappedCollection": viewOf("delegate"),

		"ImmutableList$SubList": func(o object) contents {
			return o.child("this$0").slice(o.number("offset"), o.number("length"))
		},
		"HashBiMap": func(o object) contents {
			nodes := o.child("firstInKeyInsertionOrder").chain("nextInKeyInsertionOrder")
			return mapping(o.number("size"), entries(nodes, "key", "value"))
		},
	}
}

func guavaMap(o object) contents {
	if o.has("alternatingKeysAndValues") { // the Android flavour
		return mapping(o.number("size"), o.each(o.array("alternatingKeysAndValues")))
	}
	nodes := o.array("entries")
	return mapping(len(nodes), entries(o.each(nodes), "key", "value"))
}

func guavaSortedMap(o object) contents {
	keys, values := o.child("keySet"), o.child("valueList")
	return mapping(keys.contents().count, func(yield func(object) bool) {
		var waiting []object
		for value := range values.members() {
			waiting = append(waiting, value)
		}
		for key := range keys.members() {
			if len(waiting) == 0 || !yield(key) || !yield(waiting[0]) {
				return
			}
			waiting = waiting[1:]
		}
	})
}

func clojureCollections() map[string]reader {
	return map[string]reader{
		"PersistentList$EmptyList": empty,
		"PersistentVector":         clojureVector,
		"APersistentSet":           keysOf("impl"),
		"MapEntry":                 inFields(sequence, "_key", "_val"),

		"PersistentList": func(o object) contents {
			return sequence(o.number("_count"), pluck(o.chain("_rest"), "_first"))
		},
		"APersistentVector$SubVector": func(o object) contents {
			return o.child("v").slice(o.number("start"), o.number("end")-o.number("start"))
		},
		"PersistentArrayMap": func(o object) contents {
			array := o.array("array")
			return mapping(len(array)/2, o.each(array))
		},
		"PersistentTreeMap": func(o object) contents {
			return mapping(o.number("_count"), entries(o.child("tree").inOrder(), "key", "val"))
		},
		"PersistentHashMap": func(o object) contents {
			all := clojureTrie(o.child("root"), deepestTree)
			if o.number("hasNull") != 0 {
				all = concat(only(o.other(heap.Null), o.child("nullValue")), all)
			}
			return mapping(o.number("count"), all)
		},
	}
}

// clojureVector is a trie of 32 elements to a leaf, and then a tail.
func clojureVector(o object) contents {
	const bitsPerLevel = 5
	elements := only(o.child("root"))
	for range min(o.number("shift")/bitsPerLevel+1, deepestTree) {
		elements = flatMap(elements, func(node object) objects { return node.each(node.array("array")) })
	}
	return sequence(o.number("cnt"), concat(elements, o.each(o.array("tail"))))
}

// clojureTrie yields the keys and values below a node of a hash map.
func clojureTrie(node object, levels int) objects {
	array := node.child("array")
	if levels == 0 {
		return only()
	}
	if node.is("$ArrayNode") {
		return flatMap(array.leaves(1), func(inner object) objects { return clojureTrie(inner, levels-1) })
	}
	var parts []objects
	for i := 0; i+1 < array.length(); i += 2 {
		key, value := array.element(i), array.element(i+1)
		if !key.isNull() {
			parts = append(parts, only(key, value))
		} else if !value.isNull() { // a null key marks a node further down
			parts = append(parts, flatMap(only(value), func(inner object) objects { return clojureTrie(inner, levels-1) }))
		}
	}
	return concat(parts...)
}

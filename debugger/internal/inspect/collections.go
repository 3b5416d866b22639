package inspect

// The rows for the JDK's collections.

import (
	"slices"

	"example.com/vmdbg/vm/heap"
)

func jdkCollections() map[string]reader {
	return map[string]reader{
		"Collections$UnmodifiableCollection Collections$SynchronizedCollection Collections$CheckedCollection": viewOf("c"),
		"Collections$UnmodifiableMap Collections$SynchronizedMap Collections$CheckedMap":                      viewOf("m"),

		"HashMap$KeySet LinkedHashMap$LinkedKeySet":                keysOf("this$0"),
		"HashMap$Values LinkedHashMap$LinkedValues TreeMap$Values": valuesOf("this$0"),
		"TreeSet TreeMap$KeySet Collections$SetFromMap":            keysOf("m"),

		"Collections$SingletonList Collections$SingletonSet":     inFields(sequence, "element"),
		"Collections$SingletonMap ImmutableCollections$Map1":     inFields(mapping, "k k0", "v v0"),
		"Collections$EmptyList Collections$EmptySet":             empty,
		"Collections$EmptyMap":                                   emptyMap,
		"ImmutableCollections$List12 ImmutableCollections$Set12": oneOrTwo,

		"ArrayList":                  ringIn("elementData", "", "size"),
		"Vector":                     ringIn("elementData", "", "elementCount"),
		"PriorityQueue":              ringIn("queue", "", "size"),
		"Arrays$ArrayList":           arrayIn("a"),
		"ImmutableCollections$ListN": arrayIn("elements"),
		"ArrayDeque":                 arrayDeque,
		"LinkedList":                 linkedFromFirst,
		"HashSet":                    keysOf("map"),
		"Properties":                 viewOf("map"),
		"RegularEnumSet":             enumSet,
		"EnumMap":                    enumMap,
		"Hashtable":                  hashtable,

		"ArrayList$SubList ImmutableCollections$SubList": func(o object) contents {
			return o.child("root").slice(o.number("offset"), o.number("size"))
		},
		"ImmutableCollections$SetN": func(o object) contents {
			return sequence(o.number("size"), withoutNulls(o.each(o.array("elements"))))
		},
		"ImmutableCollections$MapN IdentityHashMap": func(o object) contents {
			return mapping(o.number("size"), o.pairs(o.array("table")))
		},
		"HashMap": func(o object) contents {
			return mapping(o.number("size"), entries(o.buckets(o.array("table")), "key", "value"))
		},
		"LinkedHashMap": func(o object) contents {
			return mapping(o.number("size"), entries(o.child("head").chain("after"), "key", "value"))
		},
		"TreeMap": func(o object) contents {
			return mapping(o.number("size"), entries(o.child("root").inOrder(), "key", "value"))
		},
	}
}

func concurrentCollections() map[string]reader {
	return map[string]reader{
		"ArrayBlockingQueue":           ringIn("items", "takeIndex", "count"),
		"PriorityBlockingQueue":        ringIn("queue", "", "size"),
		"CopyOnWriteArrayList":         arrayIn("array"),
		"CopyOnWriteArraySet":          viewOf("al"),
		"LinkedBlockingDeque":          linkedFromFirst,
		"ConcurrentHashMap":            concurrentHashMap,
		"ConcurrentHashMap$KeySetView": keysOf("map"),
		"ConcurrentHashMap$ValuesView": valuesOf("map"),
		"ConcurrentSkipListSet":        keysOf("m"),
		"atomic/AtomicReferenceArray":  arrayIn("array"),

		"LinkedBlockingQueue ConcurrentLinkedQueue ConcurrentLinkedDeque": func(o object) contents {
			return sequence(uncounted, withoutNulls(pluck(o.child("head").chain("next"), "item")))
		},
		"ConcurrentSkipListMap": func(o object) contents {
			nodes := o.child("head").child("node").chain("next")
			live := filter(nodes, func(node object) bool { return !node.child("val").isNull() })
			return mapping(uncounted, entries(live, "key", "val"))
		},
	}
}

func oneOrTwo(o object) contents {
	second := o.child("e1")
	if second.ref == o.static("java/util/ImmutableCollections", "EMPTY").ref {
		return sequence(1, only(o.child("e0")))
	}
	return sequence(2, only(o.child("e0"), second))
}

func arrayDeque(o object) contents {
	array := o.array("elements")
	head := o.number("head")
	size := (o.number("tail") - head + len(array)) % max(len(array), 1)
	return o.ring(array, head, size)
}

func linkedFromFirst(o object) contents {
	return sequence(o.number("size count"), pluck(o.child("first").chain("next"), "item"))
}

func enumSet(o object) contents {
	var members []heap.Ref
	for i, constant := range o.array("universe") {
		if o.long("elements")>>i&1 != 0 {
			members = append(members, constant)
		}
	}
	return sequence(len(members), o.each(members))
}

func enumMap(o object) contents {
	var table []heap.Ref
	for i, value := range o.array("vals") {
		if value == heap.Null {
			continue
		}
		if value == o.static("java/util/EnumMap", "NULL").ref {
			value = heap.Null
		}
		table = append(table, o.child("keyUniverse").element(i).ref, value)
	}
	return mapping(len(table)/2, o.each(table))
}

func hashtable(o object) contents {
	table := slices.Clone(o.array("table"))
	slices.Reverse(table)
	return mapping(o.number("count"), entries(o.buckets(table), "key", "value"))
}

func concurrentHashMap(o object) contents {
	size := o.long("baseCount")
	for cell := range o.each(o.array("counterCells")) {
		size += cell.long("value")
	}
	table := slices.Concat(o.array("table"), o.array("nextTable"))
	return mapping(int(size), entries(o.buckets(table), "key", "val"))
}

package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// numbering follows the objects that have a number. An object moves at its first collection and then
// only in major ones, so a minor collection costs just the numbers given since the last. Only
// the latest of the dead are remembered: a trace may number any number of them.
type numbering struct {
	machine *vm.Machine
	last    int
	byPlace map[heap.Ref]int
	settled []numbered // have lived through a collection
	fresh   []numbered // were numbered since the last collection
	// minor and major count the collections that byPlace knows of.
	minor, major int64
	unsorted     bool // fresh may have numbers below those of settled
	absentees
}

type numbered struct {
	number int
	handle heap.WeakHandle
	place  heap.Ref
	seen   heap.Sighting
}

func newNumbering(machine *vm.Machine) numbering {
	return numbering{machine: machine, byPlace: map[heap.Ref]int{}}
}

// catchUp takes account of what the machine has done since it was last called.
func (n *numbering) catchUp() {
	n.followMoves()
	n.findNewborn()
}

func (n *numbering) followMoves() {
	h := n.machine.Heap
	tally := &n.machine.Tally
	if tally.Minor.Count == n.minor && tally.Major.Count == n.major {
		return
	}
	moved := n.fresh
	if tally.Major.Count != n.major {
		moved = append(n.settled, n.fresh...)
		n.settled = nil
	}
	for _, object := range moved {
		delete(n.byPlace, object.place)
	}
	for _, object := range moved {
		object.place = h.GetWeak(object.handle)
		if object.place == heap.Null {
			h.FreeWeakHandle(object.handle)
			n.rememberGone(absent{object.number, object.seen})
		} else {
			object.seen = heap.Sighting{Epoch: h.Epoch(), Ref: object.place}
			n.byPlace[object.place] = object.number
			n.settled = append(n.settled, object)
		}
	}
	if n.unsorted {
		slices.SortFunc(n.settled, byNumber)
	}
	n.unsorted = false
	n.fresh = n.fresh[:0]
	n.minor, n.major = tally.Minor.Count, tally.Major.Count
}

// ID is an object's number, given in the order of asking. Having one does not keep an object alive.
func (in *Inspector) ID(object heap.Ref) int {
	n := &in.numbers
	n.catchUp()
	number := n.byPlace[object]
	if number == 0 {
		n.last++
		number = n.last
		n.byPlace[object] = number
		h := in.machine.Heap
		n.fresh = append(n.fresh, numbered{number, h.NewWeakHandle(object), object, heap.Sighting{Epoch: h.Epoch(), Ref: object}})
	}
	return number
}

// Object is the object with a number.
func (in *Inspector) Object(id int) (heap.Ref, error) {
	n := &in.numbers
	if id < 1 || id > n.last {
		return heap.Null, fmt.Errorf("there is no object #%d", id)
	}
	n.catchUp()
	for _, objects := range [][]numbered{n.settled, n.fresh} {
		if i, found := slices.BinarySearchFunc(objects, id, func(o numbered, id int) int { return o.number - id }); found {
			return objects[i].place, nil
		}
	}
	if slices.ContainsFunc(n.unborn, func(o absent) bool { return o.number == id }) {
		return heap.Null, fmt.Errorf("object #%d has not been made yet", id)
	}
	return heap.Null, fmt.Errorf("object #%d has been collected", id)
}

type typeNames struct{ full, short string }

// ClassName is a class as Java source spells it, in UTF-8.
func (in *Inspector) ClassName(c *vm.Class) string { return in.namesOf(c).full }

func (in *Inspector) namesOf(c *vm.Class) *typeNames {
	id := int(c.Record().ID)
	if missing := id + 1 - len(in.typeNames); missing > 0 {
		in.typeNames = append(in.typeNames, make([]typeNames, missing)...)
	}
	names := &in.typeNames[id]
	if names.full == "" {
		names.full = UTF8(c.SourceName())
		names.short = names.full[strings.LastIndexByte(names.full, '.')+1:]
	}
	return names
}

// AppendName appends an object's Name.
func (in *Inspector) AppendName(text []byte, object heap.Ref) []byte {
	return strconv.AppendInt(append(append(text, in.shortType(object)...), '#'), int64(in.ID(object)), 10)
}

// AppendText appends a variable's Text, with at most limit characters of a string.
func (in *Inspector) AppendText(text []byte, v Variable, limit int) (longer []byte, truncated bool) {
	object := v.Object()
	switch {
	case v.Descriptor == "I":
		return strconv.AppendInt(text, int64(v.Slot.Int()), 10), false
	case v.Descriptor == "J":
		return strconv.AppendInt(text, v.Slot.Long(), 10), false
	case object == heap.Null:
		return append(text, Primitive(v.Descriptor[0], v.Slot)...), false
	case in.IsString(object):
		chars, truncated := in.chars(object, math.MaxInt, limit)
		return append(text, chars...), truncated
	default:
		return in.AppendName(text, object), false
	}
}

// IsString reports whether a reference is to a java.lang.String.
func (in *Inspector) IsString(object heap.Ref) bool {
	return object != heap.Null && isString(in.machine.ClassOf(object))
}

// ThreadName is how users know a thread: by its name, or by # and its ID if that is empty, as a virtual thread's often is.
func ThreadName(t *vm.Thread) string {
	if name := t.Name(); name != "" {
		return name
	}
	return fmt.Sprint("#", t.ID)
}

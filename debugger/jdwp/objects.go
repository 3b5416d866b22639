package jdwp

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func objectCommands() map[byte]command {
	return map[byte]command{
		1:  {run: func(c *client, in *reader, out *writer) { out.taggedClass(c.machine.ClassOf(in.object())) }},
		2:  {run: fieldValues},
		3:  {setFieldValues, changes},
		5:  {run: monitorInfo},
		6:  {invokeOnObject, allocates},
		7:  {run: disableCollection},
		8:  {run: func(c *client, in *reader, _ *writer) { c.pins.enableCollection(in.objectID()) }},
		9:  {run: isCollected},
		10: {run: referringObjects},
	}
}

func fieldValues(c *client, in *reader, out *writer) {
	object := in.object()
	writeList(out, readList(in, func() *vm.Field { return in.fieldOf(c.machine.ClassOf(object)) }), func(f *vm.Field) {
		out.value(f.Descriptor[0], c.fieldValue(f, object))
	})
}

func setFieldValues(c *client, in *reader, _ *writer) {
	object := in.object()
	setFields(in, c.machine.ClassOf(object), object)
}

func monitorInfo(c *client, in *reader, out *writer) {
	object := in.object()
	if owner := c.machine.MonitorOwner(object); owner != nil {
		out.thread(owner)
	} else {
		out.object(heap.Null)
	}
	out.int(c.machine.MonitorEntries(object))
	var waiters []*vm.Thread
	for _, t := range c.machine.Threads() {
		if awaitedMonitor(t) == object {
			waiters = append(waiters, t)
		}
	}
	writeList(out, waiters, out.thread)
}

// awaitedMonitor is the object whose monitor a thread waits to enter or to be notified on, or null.
func awaitedMonitor(t *vm.Thread) heap.Ref {
	if t.Wait.Kind == vm.WaitMonitor || t.Wait.Kind == vm.WaitNotify {
		return t.Wait.Object
	}
	return t.ContendedMonitor()
}

// disableCollection does nothing in a replay, where an object must die when it did in the recorded run.
func disableCollection(c *client, in *reader, _ *writer) {
	object := in.object()
	if !c.isReplay() {
		c.changing()
		c.pins.disableCollection(c.target.ObjectIDOf(object), object)
	}
}

func isCollected(c *client, in *reader, out *writer) {
	id := in.objectID()
	require(id != 0, errInvalidObject)
	_, err := c.target.Object(id)
	out.bool(err != nil)
}

// liveObjects lists the chosen ones among the reachable objects: at most limit, unless that is zero.
func (c *client) liveObjects(limit int, chosen func(heap.Ref) bool) (objects []heap.Ref) {
	require(limit >= 0, errIllegalArgument)
	for object := range c.target.Inspector.ReachWeakly().Objects() {
		if limit > 0 && len(objects) == limit {
			break
		}
		if chosen(object) {
			objects = append(objects, object)
		}
	}
	return objects
}

func referringObjects(c *client, in *reader, out *writer) {
	wanted := in.object()
	writeList(out, c.liveObjects(in.int(), func(object heap.Ref) bool { return c.refersTo(object, wanted) }), out.taggedObject)
}

// refersTo counts a class's static fields as those of its Class object, and the referent of a weak reference too.
func (c *client) refersTo(from, to heap.Ref) (refers bool) {
	m := c.machine
	m.Heap.EachRef(from, func(_ uint64, target heap.Ref) { refers = refers || target == to })
	class := m.ClassOf(from)
	switch {
	case refers:
		return true
	case class.Name == "java/lang/Class":
		return slices.ContainsFunc(m.ClassOfMirror(from).Fields, func(f *vm.Field) bool {
			return f.IsStatic() && f.IsReference() && f.Get(heap.Null).Ref() == to
		})
	}
	return class.Extends("java/lang/ref/Reference") && m.RefField(from, "referent") == to
}

func stringValue(c *client, in *reader, out *writer) {
	text := in.instance("java/lang/String", errInvalidString)
	if c.machine.RefField(text, "value") == heap.Null { // Its constructor has yet to run.
		out.string("")
		return
	}
	out.string(c.machine.GoString(text))
}

func newArray(c *client, in *reader, out *writer) {
	class := in.class()
	length := in.int()
	require(class.IsArray(), errInvalidClass)
	require(length >= 0, errOutOfMemory)
	require(c.machine.Heap.Fits(class.Record().ArraySize(int32(length))), errOutOfMemory)
	array := c.machine.NewArray(class.Element, length)
	c.pins.keepMade(array)
	out.taggedObject(array)
}

func arrayLength(c *client, in *reader, out *writer) { out.int(c.machine.Heap.Length(in.array())) }

func arrayValues(c *client, in *reader, out *writer) {
	array := in.array()
	first, count := in.int(), in.int()
	length := c.machine.Heap.Length(array)
	if count == -1 {
		count = length - first
	}
	require(first >= 0 && first < length, errInvalidIndex)
	require(count >= 0 && first+count <= length, errInvalidLength)
	descriptor := c.machine.ClassOf(array).Name[1]
	out.byte(descriptor)
	out.int(count)
	for i := range count {
		element := c.target.Inspector.Element(array, first+i).Slot
		if tagOfType(descriptor) == tagObject {
			out.taggedObject(element.Ref())
		} else {
			out.primitive(descriptor, element)
		}
	}
}

func setArrayValues(c *client, in *reader, _ *writer) {
	m := c.machine
	array := in.array()
	first, count := in.int(), in.int()
	require(first >= 0 && first < m.Heap.Length(array), errInvalidIndex)
	require(count >= 0 && first+count <= m.Heap.Length(array), errInvalidLength)
	element := m.ClassOf(array).Element
	var values []value
	for range count {
		v := in.untagged(tagOfType(element.Descriptor()[0]))
		require(v.tag != tagObject || v.slot.Ref() == heap.Null || m.ClassOf(v.slot.Ref()).IsSubtypeOf(element), errTypeMismatch)
		values = append(values, v)
	}
	for i, v := range values {
		if v.tag == tagObject {
			m.SetElement(array, first+i, v.slot.Ref())
		} else {
			vm.Store(c.target.Inspector.ElementAddr(array, first+i), byte(v.tag), v.slot)
		}
	}
}

package snapshot

// This file owns the raw view of Go values. It reads them through pointers and offsets, for speed
// and because most fields are unexported, but writes only through package reflect, which tells Go's
// collector.

import (
	"bytes"
	"maps"
	"reflect"
	"unsafe"
)

const wordBytes = 8

// A place is a run of values of one type, or a map.
type place struct {
	start unsafe.Pointer
	count int
	plan  *plan
}

// A track follows one place from snapshot to snapshot.
type track struct {
	pass   int     // that last came by
	latest *copied // what it held at the latest Save or Restore
}

// copied is the contents of a place. It never changes.
type copied struct {
	place
	values unsafe.Pointer
	table  *table // in place of values, for a map
	users  int32
}

type table struct {
	live, keys, values reflect.Value
	grows              bool
}

func (c *copied) size() int64 {
	size := unsafe.Sizeof(*c) + uintptr(c.count)*c.plan.bytes
	if t := c.table; t != nil {
		size += unsafe.Sizeof(*t) + uintptr(t.keys.Len())*(c.plan.Key().Size()+c.plan.Elem().Size())
	}
	return int64(size)
}

func (p place) holds(values unsafe.Pointer) bool {
	size := uintptr(p.count) * p.plan.bytes
	return bytes.Equal(unsafe.Slice((*byte)(p.start), size), unsafe.Slice((*byte)(values), size))
}

func (p place) sliceAt(start unsafe.Pointer) reflect.Value {
	return reflect.SliceAt(p.plan.Type, start, p.count)
}

// A walk is one Save of a graph.
type walk struct {
	*Keeper
	copies  []*copied
	waiting []place // whose links have yet to be followed
}

func (k *Keeper) saveGraph(root reflect.Value) []*copied {
	k.pass++
	w := walk{Keeper: k, copies: make([]*copied, 0, len(k.tracks)+len(k.tracks)/8)}
	w.values(place{root.UnsafePointer(), 1, k.planOf(root.Type().Elem())})
	for n := len(w.waiting); n > 0; n = len(w.waiting) {
		next := w.waiting[n-1]
		w.waiting = w.waiting[:n-1]
		w.follow(next)
	}
	if len(k.tracks) > len(w.copies)+len(w.copies)/4 {
		maps.DeleteFunc(k.tracks, func(_ place, t *track) bool { return t.pass != k.pass })
	}
	k.size += wordBytes * int64(len(w.copies))
	return w.copies
}

// visit returns the track of a place, or nil if this walk has been there.
func (w *walk) visit(p place) *track {
	t := w.tracks[p]
	if t == nil {
		t = new(track)
		w.tracks[p] = t
	} else if t.pass == w.pass {
		return nil
	}
	t.pass = w.pass
	return t
}

func (w *walk) keep(c *copied) {
	c.users++
	if c.users == 1 {
		w.size += c.size()
	}
	w.copies = append(w.copies, c)
}

func (w *walk) values(p place) {
	if p.start == nil || p.count == 0 || p.plan.bytes == 0 {
		return
	}
	t := w.visit(p)
	switch {
	case t == nil:
		return
	case p.plan.parts != nil:
		for i := range uintptr(p.count) {
			for _, part := range p.plan.parts {
				w.values(place{unsafe.Add(p.start, i*p.plan.bytes+part.offset), 1, part.plan})
			}
		}
		return
	case t.latest == nil || !p.holds(t.latest.values):
		values := reflect.MakeSlice(reflect.SliceOf(p.plan.Type), p.count, p.count)
		reflect.Copy(values, p.sliceAt(p.start))
		t.latest = &copied{place: p, values: values.UnsafePointer()}
	}
	w.keep(t.latest)
	w.lookInto(p)
}

func (w *walk) lookInto(p place) {
	if len(p.plan.links) > 0 {
		w.waiting = append(w.waiting, p)
	}
}

func (w *walk) follow(p place) {
	for i := range uintptr(p.count) {
		for j := range p.plan.links {
			l := &p.plan.links[j]
			at := unsafe.Add(p.start, i*p.plan.bytes+l.offset)
			first := *(*unsafe.Pointer)(at)
			switch {
			case first == nil:
			case l.kind == reflect.Pointer:
				w.values(place{first, 1, l.target})
			case l.kind == reflect.Slice:
				w.values(place{first, *(*int)(unsafe.Add(at, wordBytes)), l.target})
			case l.kind == reflect.Map:
				w.table(first, at, l)
			default:
				w.boxed(reflect.NewAt(l.typ, at).Elem().Elem())
			}
		}
	}
}

// boxed follows the value in an interface, which itself cannot change.
func (w *walk) boxed(v reflect.Value) {
	holder := reflect.New(v.Type())
	holder.Elem().Set(v)
	w.lookInto(place{holder.UnsafePointer(), 1, w.planOf(v.Type())})
}

func (w *walk) table(identity, at unsafe.Pointer, l *link) {
	p := place{identity, 0, w.planOf(l.typ)}
	t := w.visit(p)
	if t == nil {
		return
	}
	if t.latest == nil || !t.latest.table.isCurrent() {
		live := reflect.New(l.typ).Elem()
		live.Set(reflect.NewAt(l.typ, at).Elem())
		t.latest = &copied{place: p, table: copyTable(live, l.grows)}
	}
	w.keep(t.latest)
	for _, column := range []reflect.Value{t.latest.table.keys, t.latest.table.values} {
		w.lookInto(place{column.UnsafePointer(), column.Len(), w.planOf(column.Type().Elem())})
	}
}

// isCurrent reports whether the map is known to be as it was when last it had these entries.
func (t *table) isCurrent() bool {
	return (t.grows || t.keys.Len() == 0) && t.live.Len() == t.keys.Len()
}

func copyTable(live reflect.Value, grows bool) *table {
	column := func(t reflect.Type) reflect.Value {
		return reflect.MakeSlice(reflect.SliceOf(t), live.Len(), live.Len())
	}
	t := &table{live, column(live.Type().Key()), column(live.Type().Elem()), grows}
	for i, entries := 0, live.MapRange(); entries.Next(); i++ {
		t.keys.Index(i).SetIterKey(entries)
		t.values.Index(i).SetIterValue(entries)
	}
	return t
}

// putBack writes nothing that is right already, since a pointer may lead to read-only or shared data.
func (k *Keeper) putBack(c *copied) {
	t := c.table
	if t == nil {
		if !c.holds(c.values) {
			reflect.Copy(c.sliceAt(c.start), c.sliceAt(c.values))
		}
		return
	}
	known := k.tracks[c.place]
	if known != nil && known.latest == c && t.isCurrent() {
		return
	}
	t.live.Clear()
	for i := range t.keys.Len() {
		t.live.SetMapIndex(t.keys.Index(i), t.values.Index(i))
	}
	k.tracks[c.place] = &track{latest: c}
}

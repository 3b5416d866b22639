package snapshot

// This file owns the raw view of Go values. It reads them through pointers and offsets, for speed
// and because most fields are unexported, but writes only through package reflect, which tells Go's
// collector.

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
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
	place
	pass   int     // that last came by
	latest *copied // what it held at the latest Save, or for a map Restore
	// reached is where the links in latest lead. While a place is unchanged, a walk need not look them up again.
	reached []*track
	listing int // the last of the Keeper's listings that it was put in

	// These are for a map.
	live       reflect.Value
	grows      bool
	isRefilled bool // by a Restore, so reached is out of date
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
	waiting []*track
	reached []*track // of the place that is being copied
}

func (k *Keeper) saveGraph(root reflect.Value) []*copied {
	k.pass++
	w := walk{Keeper: k, copies: make([]*copied, 0, len(k.tracks)+len(k.tracks)/8)}
	w.come(k.trackOf(place{root.UnsafePointer(), 1, k.planOf(root.Type().Elem())}))
	visited := 0
	for n := len(w.waiting); n > 0; n = len(w.waiting) {
		next := w.waiting[n-1]
		w.waiting = w.waiting[:n-1]
		w.visit(next)
		visited++
	}
	if len(k.tracks) > visited+visited/4 {
		maps.DeleteFunc(k.tracks, func(_ place, t *track) bool { return t.pass != k.pass })
	}
	k.size += wordBytes * int64(len(w.copies))
	return w.copies
}

func (k *Keeper) trackOf(p place) *track {
	t := k.tracks[p]
	if t == nil {
		t = &track{place: p}
		k.tracks[p] = t
	}
	return t
}

// come has a track visited, unless this walk has come to it before.
func (w *walk) come(t *track) {
	if t.pass != w.pass {
		t.pass = w.pass
		w.waiting = append(w.waiting, t)
	}
}

func (w *walk) visit(t *track) {
	if !t.isUnchanged() {
		w.listings++
		w.reached = w.reached[:0]
		w.copyAnew(t)
		t.reached = slices.Clone(w.reached)
	}
	if t.latest != nil {
		w.keep(t.latest)
	}
	for _, next := range t.reached {
		w.come(next)
	}
}

func (t *track) isUnchanged() bool {
	switch {
	case t.plan.parts != nil:
		return t.reached != nil
	case t.latest == nil:
		return false
	case t.live.IsValid():
		return t.latest.table.isCurrent() && !t.isRefilled
	}
	return t.holds(t.latest.values)
}

// copyAnew copies a place, and lists where its links lead.
func (w *walk) copyAnew(t *track) {
	switch {
	case t.plan.parts != nil:
		for i := range uintptr(t.count) {
			for _, part := range t.plan.parts {
				w.list(place{unsafe.Add(t.start, i*t.plan.bytes+part.offset), 1, part.plan})
			}
		}
	case t.live.IsValid():
		if t.latest == nil || !t.latest.table.isCurrent() {
			t.latest = &copied{place: t.place, table: copyTable(t.live, t.grows)}
		}
		t.isRefilled = false
		for _, column := range []reflect.Value{t.latest.table.keys, t.latest.table.values} {
			w.follow(place{column.UnsafePointer(), column.Len(), w.planOf(column.Type().Elem())})
		}
	default:
		values := reflect.MakeSlice(t.plan.sliceType(), t.count, t.count)
		reflect.Copy(values, t.sliceAt(t.start))
		t.latest = &copied{place: t.place, values: values.UnsafePointer()}
		w.follow(t.place)
	}
}

func (w *walk) keep(c *copied) {
	c.users++
	if c.users == 1 {
		w.size += c.size()
	}
	w.copies = append(w.copies, c)
}

// follow lists where the links in a place lead.
func (w *walk) follow(p place) {
	for j := range p.plan.links {
		l := &p.plan.links[j]
		var previous unsafe.Pointer
		for i := range uintptr(p.count) {
			at := unsafe.Add(p.start, i*p.plan.bytes+l.offset)
			first := *(*unsafe.Pointer)(at)
			switch {
			case first == nil, first == previous && l.kind == reflect.Pointer:
			case l.kind == reflect.Pointer:
				w.list(place{first, 1, l.target})
			case l.kind == reflect.Slice:
				w.list(place{first, *(*int)(unsafe.Add(at, wordBytes)), l.target})
			case l.kind == reflect.Map:
				w.listTable(first, at, l)
			default:
				w.followBoxed(reflect.NewAt(l.typ, at).Elem().Elem())
			}
			previous = first
		}
	}
}

// followBoxed follows the value in an interface, which itself cannot change.
func (w *walk) followBoxed(v reflect.Value) {
	holder := reflect.New(v.Type())
	holder.Elem().Set(v)
	w.follow(place{holder.UnsafePointer(), 1, w.planOf(v.Type())})
}

func (w *walk) list(p place) {
	if p.count != 0 && p.plan.bytes != 0 {
		w.listTrack(w.trackOf(p))
	}
}

func (w *walk) listTable(identity, at unsafe.Pointer, l *link) {
	t := w.trackOf(place{identity, 0, w.planOf(l.typ)})
	if !t.live.IsValid() {
		t.live = reflect.New(l.typ).Elem()
		t.live.Set(reflect.NewAt(l.typ, at).Elem())
		t.grows = l.grows
	}
	w.listTrack(t)
}

func (w *walk) listTrack(t *track) {
	if t.listing != w.listings {
		t.listing = w.listings
		w.reached = append(w.reached, t)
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
	known = k.trackOf(c.place)
	known.latest = c
	known.live = t.live
	known.grows = t.grows
	known.isRefilled = true
}

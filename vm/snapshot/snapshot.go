// Package snapshot saves a graph of Go values and some mapped memory, and puts both back in place.
//
// Restoring writes the saved contents to the same addresses, so every pointer stays valid, those in
// closures too, and whatever was made since is simply no longer reached. Closures and channels are
// kept as they are, and not looked into. A field's tag can ask for less:
//
//	`snapshot:"-"`        it is outside history: neither saved nor restored
//	`snapshot:"shallow"`  it is restored, but what it points to never changes, or need not go back
//	`snapshot:"grows"`    it is a map whose entries never change or go, so its length says if it has changed
//
// Snapshots share what is the same in them, so one costs the memory of what has changed. It costs the
// time to compare everything, except in large spans, of which the kernel says what has been written.
//
// It is not offered as API.
package snapshot

import (
	"reflect"
	"sync"

	"example.com/vmdbg/vm/memory"
)

// A Keeper makes the snapshots of one graph.
type Keeper struct {
	planner
	tracks   map[place]*track
	pass     int   // counts the walks
	listings int   // counts the lists of what a place reaches
	size     int64 // of the copies
	pages    pageStore
}

// A Snapshot is the state at one moment.
type Snapshot struct {
	copies []*copied
	spans  []savedSpan
}

// NewKeeper makes a Keeper that follows no pointers to the given types. Those never change, or lie
// inside something that is saved anyway.
func NewKeeper(opaque ...reflect.Type) *Keeper {
	return &Keeper{planner: newPlanner(opaque), tracks: map[place]*track{}}
}

// Save saves all that can be reached from root, which is a pointer, and the spans. It shares pages with
// what was last saved or restored, and with alike unless that is nil.
func (k *Keeper) Save(root any, spans []memory.Span, alike *Snapshot) *Snapshot {
	s := new(Snapshot)
	var others []savedSpan
	if alike != nil {
		others = alike.spans
	}
	var graph sync.WaitGroup
	defer graph.Wait()
	graph.Go(func() { s.copies = k.saveGraph(reflect.ValueOf(root)) })
	s.spans = k.pages.save(spans, others)
	return s
}

// Restore goes back, or forward, to a snapshot. The spans are those in use now.
func (k *Keeper) Restore(s *Snapshot, spans []memory.Span) {
	for _, c := range s.copies {
		k.putBack(c)
	}
	k.pages.restore(s.spans, spans)
}

// Release ends a snapshot.
func (k *Keeper) Release(s *Snapshot) {
	for _, c := range s.copies {
		c.users--
		if c.users == 0 {
			k.size -= c.size()
		}
	}
	k.size -= wordBytes * int64(len(s.copies))
	k.pages.use(s.spans, -1)
	*s = Snapshot{}
}

// Size is the number of bytes that the snapshots take together, with the pages of the latest.
func (k *Keeper) Size() int64 { return k.size + k.pages.bytes }

// PageBytes is the memory that the snapshot's pages would take if it shared none.
func (s *Snapshot) PageBytes() (total int64) {
	for _, span := range s.spans {
		for _, p := range span.pages {
			if p != nil {
				total += pageBytes
			}
		}
	}
	return total
}

// Close frees the memory of all snapshots. The keeper can then begin anew.
func (k *Keeper) Close() error {
	k.tracks = map[place]*track{}
	k.size = 0
	return k.pages.close()
}

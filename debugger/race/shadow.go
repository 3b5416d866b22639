package race

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const (
	// fewVariables is how many variables of an object are searched one by one.
	fewVariables = 12
	// mostVariables bounds the memory. Beyond it, all plain accesses so far are forgotten.
	mostVariables = 200_000
)

// An offset names a variable of an object as Unsafe does, or a static one by its address.
type offset uint64

// These name what an object has beside its fields. No field lies in the header.
const (
	monitorOffset  offset = iota + 1
	endOffset             // of a thread
	handOverOffset        // of a fork/join task
)

// An access is a read or write of a plain variable.
type access struct {
	epoch
	thread *vm.Thread `snapshot:"shallow"`
	stack  *stack     `snapshot:"shallow"`
	when   *vm.Moment `snapshot:"shallow"`
}

type variable struct {
	offset offset
	clock  vector `snapshot:"shallow"` // of its releases
	write  access
	reads  []access // since the write, one for each thread
}

// A shadow is what the detector keeps of one object.
type shadow struct {
	handle heap.WeakHandle
	few    []*variable
	many   map[offset]*variable
	// frozen is when the last constructor ended that left the object reachable from a final field.
	frozen epoch
	lock   *lock
	// isMonitor says that a thread may be about to acquire it, and so holds on to this shadow.
	isMonitor bool
}

// shadows finds an object's shadow by its address, and so is renewed after each collection.
type shadows struct {
	heap    *heap.Heap `snapshot:"shallow"`
	statics shadow
	// A minor collection moves only the objects that are young, which are among those shadowed since the last.
	recent, settled map[heap.Ref]*shadow
	majors          int
	variables       int
}

func (s *shadows) find(object heap.Ref) *shadow {
	if object == heap.Null {
		return &s.statics
	}
	if found := s.recent[object]; found != nil {
		return found
	}
	return s.settled[object]
}

func (s *shadows) of(object heap.Ref) *shadow {
	found := s.find(object)
	if found == nil {
		found = &shadow{handle: s.heap.NewWeakHandle(object)}
		s.recent[object] = found
	}
	return found
}

// find takes nil for an object without a shadow.
func (s *shadow) find(at offset) *variable {
	if s == nil {
		return nil
	}
	for _, v := range s.few {
		if v.offset == at {
			return v
		}
	}
	return s.many[at]
}

func (s *shadows) variable(of *shadow, at offset) *variable {
	if v := of.find(at); v != nil {
		return v
	}
	v := &variable{offset: at}
	s.variables++
	switch {
	case len(of.few) < fewVariables:
		of.few = append(of.few, v)
	case of.many == nil:
		of.many = map[offset]*variable{at: v}
	default:
		of.many[at] = v
	}
	return v
}

func (s *shadows) collected() {
	moved := []map[heap.Ref]*shadow{s.recent}
	s.recent = map[heap.Ref]*shadow{}
	if majors := s.heap.Stats().Major; majors != s.majors {
		s.majors = majors
		moved = append(moved, s.settled)
		s.settled = make(map[heap.Ref]*shadow, len(s.settled))
	}
	var dead []heap.WeakHandle
	for _, table := range moved {
		for _, each := range table {
			object := s.heap.GetWeak(each.handle)
			if object != heap.Null {
				s.settled[object] = each
				continue
			}
			s.variables -= len(each.few) + len(each.many)
			dead = append(dead, each.handle)
		}
	}
	s.free(dead)
}

// free keeps the numbers of later handles from depending on the order of a map.
func (s *shadows) free(handles []heap.WeakHandle) {
	slices.Sort(handles)
	for _, handle := range handles {
		s.heap.FreeWeakHandle(handle)
	}
}

// forgetAccesses keeps only the variables that have been released, since losing one would make races up.
func (s *shadows) forgetAccesses() {
	var dead []heap.WeakHandle
	for _, table := range []map[heap.Ref]*shadow{s.recent, s.settled} {
		for object, each := range table {
			each.few = slices.DeleteFunc(each.few, func(v *variable) bool { return v.clock == nil })
			for at, v := range each.many {
				if v.clock == nil {
					delete(each.many, at)
				}
			}
			if len(each.few)+len(each.many) == 0 && each.lock == nil && !each.isMonitor {
				delete(table, object)
				dead = append(dead, each.handle)
			}
		}
	}
	s.free(dead)
	s.variables = 0
}

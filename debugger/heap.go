package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A HeapShare is how much of the heap the instances of one class take by themselves.
type HeapShare struct {
	Class     string `json:"class"` // as in Java source
	Instances int    `json:"instances"`
	Bytes     int64  `json:"bytes"`
}

// Histogram counts the objects that strong references keep alive, by class, the most bytes first.
// Like Instances and PathTo, it runs no collection and none of the program's code.
func (s *Session) Histogram() (uses []HeapShare, err error) {
	if err := s.alive(); err != nil {
		return nil, err
	}
	places := map[*vm.Class]int{}
	for object := range s.inspector.Reach().Objects() {
		c := s.machine.ClassOf(object)
		i, known := places[c]
		if !known {
			i = len(uses)
			places[c] = i
			uses = append(uses, HeapShare{Class: inspect.UTF8(c.SourceName())})
		}
		uses[i].Instances++
		uses[i].Bytes += int64(s.machine.Heap.SizeOf(object))
	}
	slices.SortFunc(uses, func(a, b HeapShare) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Class, b.Class)) })
	return uses, nil
}

// Instances counts the live instances of a class and its subtypes, and returns at most limit of them.
func (s *Session) Instances(class string, limit int) (count int, some []Value, err error) {
	if err := s.alive(); err != nil {
		return 0, nil, err
	}
	named := slices.DeleteFunc(slices.Clone(s.machine.Classes()), func(c *vm.Class) bool { return !symbols.IsCalled(c, class) })
	isLibrary := func(c *vm.Class) bool { return s.catalog.InLibrary(c.Innermost().Name) }
	if slices.ContainsFunc(named, func(c *vm.Class) bool { return !isLibrary(c) }) {
		named = slices.DeleteFunc(named, isLibrary)
	}
	if len(named) == 0 {
		found, err := s.symbols.ClassNamed(strings.TrimRight(class, "[]"))
		return 0, nil, errors.Join(err, found.Doubt)
	}
	for object := range s.inspector.Reach().Objects() {
		if slices.ContainsFunc(named, s.machine.ClassOf(object).IsSubtypeOf) {
			count++
			if len(some) != limit {
				some = append(some, s.value(inspect.Reference(object)))
			}
		}
	}
	return count, some, nil
}

// PathTo returns a shortest chain of strong references from a root to an object. The first value's
// Name describes the root, and each other's is the field or element that refers to it. Of a chain
// longer than limit it gives the two ends, and says how many were left out between them.
func (s *Session) PathTo(id ObjectID, limit int) (path []Value, omitted int, err error) {
	object, err := s.target.Object(core.ObjectID(id))
	if err := cmp.Or(s.alive(), err); err != nil {
		return nil, 0, err
	}
	root, objects := s.inspector.Reach().Path(object)
	if objects == nil {
		return nil, 0, fmt.Errorf("nothing keeps %s alive: no chain of strong references leads to it", s.inspector.Name(object))
	}
	omitted = max(len(objects)-max(limit, 2), 0)
	gap := (len(objects) - omitted) / 2
	for i := 0; i < len(objects); i++ {
		if i == gap {
			i += omitted
		}
		step := inspect.Reference(objects[i])
		if i == 0 {
			step.Name = s.describeRoot(root, objects[0])
		} else {
			step.Name = s.inspector.Link(objects[i-1], objects[i])
		}
		path = append(path, s.value(step))
	}
	return path, omitted, nil
}

func (s *Session) describeRoot(root inspect.Root, object heap.Ref) string {
	switch {
	case root.Field != nil:
		return "static " + inspect.UTF8(root.Field.String())
	case root.Thread == nil:
		return "the VM"
	}
	holder := "an operand or lock"
	slots := root.Frame.Locals()
	for _, v := range core.VariablesOf(root.Frame, slots) {
		if slots[v.Slot].Kind == bytecode.Reference && slots[v.Slot].Slot.Ref() == object {
			holder = inspect.UTF8(v.Name)
		}
	}
	return fmt.Sprintf("%s in %s (thread %s, frame %d)", holder, s.names.methodOf(root.Frame.Method).Short(), inspect.ThreadName(root.Thread), root.Depth)
}

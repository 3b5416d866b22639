package ssa

// Escape analysis. The builder has already forwarded the fields of a new object to their loads, so
// often nothing reads the object at all: it is only written, and named by exits. Its stores are then
// removed, and each exit that can reach the object gets the values with which to rebuild its fields.
//
// The allocation itself stays. It takes a few instructions, and it keeps the address of every later
// object, and the moment of each collection, the same as in the other tiers. So an exit finds the
// object in its place with its fields zero, and no collection can have come since it was made.

import "slices"

// A Field is a store that an Exit must make.
type Field struct {
	Object, Value *Value
	Offset        int32
	Width         Width
}

// A virtual object is one that has not been seen to escape.
type virtual struct {
	// stores are those that can be removed, in order. All lie in the object's own block.
	stores []*Value
}

type virtuals map[*Value]*virtual

func removeUnreadStores(f *Func) {
	if f.KeepsStores {
		return
	}
	objects := findVirtuals(f)
	if len(objects) == 0 {
		return
	}
	removed := map[*Value]bool{}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			objects.rebuildAt(v.Exit, removed)
			if v.isFieldStore() && objects[v.Args[0]] != nil && slices.Contains(objects[v.Args[0]].stores, v) {
				removed[v] = true
			}
			return removed[v]
		})
		objects.rebuildAt(b.Exit, removed)
	}
}

func (v *Value) isFieldStore() bool { return v.Op == Store && v.Place == InObject }

func findVirtuals(f *Func) virtuals {
	objects := virtuals{}
	var stores []*Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == New && len(v.Args) == 0 {
				objects[v] = &virtual{}
			}
		}
	}
	escape := func(args []*Value) {
		for _, arg := range args {
			delete(objects, arg)
		}
	}
	for _, b := range f.Blocks {
		for _, v := range slices.Concat(b.Phis, b.Values) {
			if v.isFieldStore() {
				stores = append(stores, v)
			} else {
				escape(v.Args)
			}
		}
		escape(b.Args)
	}

	// A field that is also written in another block keeps all its stores, or they would be out of order.
	type place struct {
		object *Value
		offset int64
	}
	stays := map[place]bool{}
	for _, s := range stores {
		if s.Block != s.Args[0].Block {
			stays[place{s.Args[0], s.Aux}] = true
		}
	}
	isRemoved := func(s *Value) bool { return objects[s.Args[0]] != nil && !stays[place{s.Args[0], s.Aux}] }
	// An object escapes by a store that stays, which may keep the stores to that object in turn.
	for before := -1; before != len(objects); {
		before = len(objects)
		for _, s := range stores {
			if !isRemoved(s) {
				escape(s.Args[1:])
			}
		}
	}
	for _, s := range stores {
		if isRemoved(s) {
			objects[s.Args[0]].stores = append(objects[s.Args[0]].stores, s)
		}
	}
	return objects
}

// rebuildAt gives an exit the stores that have been removed so far, of the objects that it can reach.
func (objects virtuals) rebuildAt(exit *Exit, removed map[*Value]bool) {
	if exit == nil {
		return
	}
	var reached []*Value
	var reach func(v *Value)
	reach = func(v *Value) {
		if v.Op != New || objects[v] == nil || slices.Contains(reached, v) {
			return
		}
		reached = append(reached, v)
		var written []int64
		for _, s := range slices.Backward(objects[v].stores) {
			if removed[s] && !slices.Contains(written, s.Aux) {
				written = append(written, s.Aux)
				exit.Fields = append(exit.Fields, Field{v, s.Args[1], int32(s.Aux), s.Width})
				reach(s.Args[1])
			}
		}
	}
	for _, save := range exit.Saves {
		reach(save.Value)
	}
}

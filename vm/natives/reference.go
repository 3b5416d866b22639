package natives

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func registerReference(table vm.Natives) {
	referent := func(c *vm.Call) *heap.Ref { return heap.Field[heap.Ref](c.Heap, c.This(), c.Heap.ReferentOffset) }
	ofReferent := vm.Natives{
		"refersTo0": func(c *vm.Call) error { return c.ReturnBool(*referent(c) == c.Ref(0)) },
		"clear0": func(c *vm.Call) error {
			*referent(c) = heap.Null
			return nil
		},
	}
	table.Define("java/lang/ref/PhantomReference", ofReferent)
	table.Define("java/lang/ref/Reference", ofReferent)
	table.Define("java/lang/ref/Reference", vm.Natives{
		"waitForReferencePendingList":     func(c *vm.Call) error { return c.AwaitPendingReferences() },
		"hasReferencePendingList":         func(c *vm.Call) error { return c.ReturnBool(c.HasPendingReferences()) },
		"getAndClearReferencePendingList": func(c *vm.Call) error { return c.ReturnRef(c.TakePendingReferences()) },
	})
	table["sun/rmi/transport/GC.maxObjectInspectionAge"] = func(c *vm.Call) error {
		if c.Tally().Major.Count == 0 {
			return c.ReturnLong(c.Now().Sub(c.Tally().Started).Milliseconds())
		}
		return c.ReturnLong(c.SinceMajorCollection().Milliseconds())
	}
	table.Define("java/lang/ref/Finalizer", vm.Natives{
		"isFinalizationEnabled": vm.BoolConstant(true),
		"reportComplete":        vm.NoWork, // for Flight Recorder
	})
}

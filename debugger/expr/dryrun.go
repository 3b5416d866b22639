package expr

// In the past a condition is first tested with a vm.DryRun, which needs no checkpoint. It can call
// methods, and make the strings and boxes that they take. Any other change ends the attempt.

import (
	"context"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A dryScope refuses every change.
type dryScope struct{ Scope }

func (dryScope) Changing() { giveUpDryRun() }

// Number refuses too, since the object may be one that is about to be taken back.
func (dryScope) Number(heap.Ref) int {
	giveUpDryRun()
	return 0
}

// giveUpDryRun ends the evaluation with an error that no catch clause gets.
func giveUpDryRun() { panic(&Error{Message: vm.ErrLastingEffect.Error()}) }

// TestDry is Test without any effect on the machine, in whose running thread the scope must lie.
// If it is not ok, only Test can tell.
func (x *Expr) TestDry(ctx context.Context, scope Scope) (holds, ok bool) {
	run := scope.Machine().NewDryRun()
	defer run.Undo()
	holds, err := x.test(ctx, dryScope{scope}, run)
	return holds, err == nil
}

func (e *evaluator) callDry(_ int, m *vm.Method, virtual bool, args []value) interp.Slot {
	slots := make([]interp.Slot, len(args))
	for i, arg := range args {
		if arg.isText {
			slots[i] = vm.RefSlot(e.dryString(arg))
		} else {
			slots[i] = e.stored(arg)
		}
	}
	result, err := e.dryRun.Call(m, virtual, slots)
	if err != nil {
		giveUpDryRun()
	}
	return result
}

func (e *evaluator) dryString(v value) heap.Ref {
	if !v.constant {
		e.allocating(2 * len(v.text))
		return e.machine.NewStringOfChars(v.text)
	}
	literal, err := e.dryRun.Literal(classfile.EncodeString(v.text))
	if err != nil {
		giveUpDryRun()
	}
	return literal
}

// allocating is Scope.Changing for a string or a box with so many bytes of data.
func (e *evaluator) allocating(bytes int) {
	if e.dryRun == nil || !e.dryRun.HasRoom(bytes) {
		e.scope.Changing()
	}
}

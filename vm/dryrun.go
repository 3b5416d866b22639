package vm

// A condition that calls a method must leave the past as it was, and a checkpoint for each test would
// cost a hundred times the call. So the call is first tried as a dry run: the interpreter takes one
// instruction at a time, and notes what each is about to overwrite. New objects come from the top of
// the nursery, which is then moved back. Whatever cannot be taken back in that way, such as loading a
// class, collecting or throwing, is refused before it happens.

import (
	"errors"
	"runtime/debug"
	"slices"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// ErrLastingEffect says that a dry run has come to something that only a checkpoint could undo.
var ErrLastingEffect = errors.New("the call has an effect that a dry run cannot take back")

const (
	dryStackSize = 16 << 10
	// mostDrySteps is about where compiled code would have paid for a checkpoint.
	mostDrySteps = 500_000
)

// A DryRun makes calls in the name of the running thread, which no listener hears of. No object moves
// before Undo, and the program must not run before it.
type DryRun struct {
	standIn *Thread
	ticks   int64
	cursor  heap.Cursor
	// overwritten lists the places that have changed, oldest first, and saved is what they held.
	overwritten []memory.Span
	saved       []byte
	// literals are the string constants that the program itself has not interned.
	literals map[string]heap.Ref
}

// NewDryRun begins a dry run, during an event.
func (m *Machine) NewDryRun() *DryRun {
	standIn := m.current.newStandIn()
	standIn.isDry = true
	return &DryRun{standIn: standIn, ticks: m.context.Ticks, cursor: m.Heap.Cursor()}
}

// Undo takes back all that the dry run has done.
func (d *DryRun) Undo() {
	t := d.standIn
	for _, span := range slices.Backward(d.overwritten) {
		rest := len(d.saved) - span.Size
		copy(span.Start.Bytes(span.Size), d.saved[rest:])
		d.saved = d.saved[:rest]
	}
	t.Heap.ReturnTo(d.cursor)
	t.Space.Stacks.Free(t.stack.start)
	t.context.Ticks = d.ticks
}

// refuseIfDry comes before the lasting effects that linking and native methods may have.
func (t *Thread) refuseIfDry() {
	if t.isDry {
		panic(ErrLastingEffect)
	}
}

func (d *DryRun) save(start memory.Addr, size int) {
	d.overwritten = append(d.overwritten, memory.Span{Start: start, Size: size})
	d.saved = append(d.saved, start.Bytes(size)...)
}

// HasRoom reports whether a string or a box with so many bytes of data can be made.
func (d *DryRun) HasRoom(bytes int) bool {
	const headers = 128 // at most
	return d.standIn.Heap.FitsNursery(uint64(headers + bytes))
}

// Literal is Store.InternName, but leaves the table of strings as it is.
func (d *DryRun) Literal(name string) (heap.Ref, error) {
	t := d.standIn
	if interned := t.Interned(name); interned != heap.Null {
		return interned, nil
	}
	if made, ok := d.literals[name]; ok {
		return made, nil
	}
	if !d.HasRoom(2 * len(name)) {
		return heap.Null, ErrLastingEffect
	}
	if d.literals == nil {
		d.literals = map[string]heap.Ref{}
	}
	d.literals[name] = t.NewName(name)
	return d.literals[name], nil
}

// Call is CallAside for a dry run.
func (d *DryRun) Call(method *Method, virtual bool, args []interp.Slot) (result interp.Slot, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil { // The call that is made in its place will report a fault.
			err = ErrLastingEffect
		}
	}()
	t := d.standIn
	if virtual && !method.IsStatic() {
		method, err = t.Select(t.ClassOf(args[0].Ref()), method)
	}
	if err != nil || method.Class.State != Initialized || method.Prepare() != nil || !t.growStack(dryStackSize-stackSlack) {
		return 0, ErrLastingEffect
	}
	t.top = interp.Frame(t.stack.end.Plus(-interp.SlotBytes - method.Record().ArgBytes))
	passArguments(t.top, method, args)
	t.top.Header().Link = 0
	if !d.enter(method) {
		return 0, ErrLastingEffect
	}
	return d.run()
}

// run runs the stand-in until its oldest frame returns.
func (d *DryRun) run() (interp.Slot, error) {
	t := d.standIn
	for range mostDrySteps {
		in := t.instrAt(t.top)
		if in.Real >= interp.StoreByte {
			d.saveTarget(in)
		}
		exit := interp.Step(t.Space.Base, t.top)
		t.top = t.context.Frame
		isPossible := true
		switch exit {
		case interp.Calling:
			isPossible = d.enter(t.Method(t.context.Callee))
		case interp.Returning:
			distance := t.top.Header().Link
			if distance == 0 {
				return t.context.Result, nil
			}
			t.top += interp.Frame(distance)
			*t.top.Slot(t.instrAt(t.top).Slot) = t.context.Result
			t.advance()
		case interp.Slow:
			isPossible = d.slowPath(in)
		default:
		}
		if !isPossible {
			break
		}
	}
	return 0, ErrLastingEffect
}

// enter is Thread.enter without tiers, ticks or observers.
func (d *DryRun) enter(method *Method) (isPossible bool) {
	t := d.standIn
	if method.Prepare() != nil || memory.Addr(t.top).Plus(-method.Record().FrameBytes) < t.stack.limit() {
		return false
	}
	header := t.top.Header()
	header.Method = method.Offset
	header.PC = method.Record().Start
	return true
}

// saveTarget saves the word outside the stack that an instruction may write.
func (d *DryRun) saveTarget(in *interp.Instr) {
	t := d.standIn
	object := t.top.Slot(in.Slot).Ref()
	var offset uint64
	switch op := in.Real; {
	case op >= interp.PutStaticBool && op <= interp.PutStatic64:
		d.saveWord(t.Space.Addr(memory.Offset(in.A)))
		return
	case op >= interp.PutBool && op <= interp.PutRef:
		offset = uint64(in.A)
	case op >= interp.StoreByte && op <= interp.StoreRef:
		index := t.top.Slot(in.Slot - interp.SlotBytes).Int()
		d.saveElements(object, index, 1)
		return
	case op == interp.LockMethod && in.A != 0:
		object = t.Heap.Get(heap.Handle(in.A))
		offset = heap.LockOffset
	case op == interp.ReturnSpecial && interp.ReturnMode(in.B)&interp.Unlock != 0:
		object = t.top.Header().Locked
		offset = heap.LockOffset
	case op >= interp.MonitorEnter && op <= interp.LockMethod:
		offset = heap.LockOffset
	default:
		return
	}
	if object != heap.Null {
		d.saveWord(t.Heap.Addr(object) + memory.Addr(offset))
	}
}

// saveWord saves the whole word around a value, which is aligned.
func (d *DryRun) saveWord(value memory.Addr) { d.save(value&^(interp.SlotBytes-1), interp.SlotBytes) }

// saveElements saves nothing where the store will throw.
func (d *DryRun) saveElements(array heap.Ref, first, count int32) {
	t := d.standIn
	if array == heap.Null || !t.ClassOf(array).IsArray() || first < 0 || count < 0 || int(first)+int(count) > t.Heap.Length(array) {
		return
	}
	shift := t.ClassOf(array).Record().ElementShift
	d.save(t.Heap.Addr(array)+heap.ElementsOffset+memory.Addr(first)<<shift, int(count)<<shift)
}

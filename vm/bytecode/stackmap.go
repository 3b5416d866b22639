package bytecode

import (
	"errors"
	"slices"

	"example.com/vmdbg/vm/classfile"
)

// The first frame type of each range in JVMS 4.7.4.
const (
	sameLocalsOneItem         = 64
	reservedFrames            = 128
	sameLocalsOneItemExtended = 247
	sameFrameExtended         = 251 // chop frames lie below it, append frames above
	fullFrame                 = 255
)

// The verification_type_info tags that have an operand; itemTypes holds the rest.
const objectItem, uninitializedItem = 7, 8

var itemTypes = [...]vtype{top, intType, floatType, doubleType, longType, nullType, uninitializedThis}

// checkAgainstStackMap verifies by type checking (JVMS 4.10.1).
func (v *verifier) checkAgainstStackMap() {
	locals, constructing := v.arguments()
	frame := slices.Grow(v.newFrame(locals, nil, constructing), v.code.MaxStack)
	r := stackMapReader{v: v, data: v.method.Code.StackMapTable(), locals: locals, constructing: constructing}
	declared := r.read()
	fallsIn, changed := true, true
	for i := 0; i < len(v.code.Instrs) && v.err == nil; i++ {
		in := v.code.Instrs[i]
		v.index = i
		if want, ok := declared[i]; ok {
			if fallsIn {
				v.conform(frame, declared, i)
			}
			frame, changed = append(frame[:0], want...), true
		} else if !fallsIn {
			v.failf("no stack map frame follows an unconditional jump")
		}
		v.conformHandlers(frame, declared, changed)
		frame = v.step(frame, i)
		changed = in.Op.isStore() || in.Op == New
		if in.Op == Invokespecial {
			v.conformHandlers(frame, declared, true)
		}
		v.code.Jumps(in, func(target int) { v.conform(frame, declared, target) })
		fallsIn = in.Op.FallsThrough()
	}
	if fallsIn {
		v.fail(errFallsOff)
	}
}

// conformHandlers checks the handlers of the current instruction; unless the locals changed, only those that start there.
func (v *verifier) conformHandlers(frame []vtype, declared map[int][]vtype, changed bool) {
	for _, h := range v.code.Handlers {
		if h.Covers(v.index) && (changed || h.Start == v.index) && v.err == nil {
			v.thrown = append(append(v.thrown[:0], frame[:v.base]...), v.caught(h))
			v.conform(v.thrown, declared, h.Target)
		}
	}
}

// conform checks a frame against the one declared for an instruction that it reaches.
func (v *verifier) conform(frame []vtype, declared map[int][]vtype, target int) {
	want, bci := declared[target], v.code.Instrs[target].BCI
	v.spend(len(frame))
	switch {
	case v.err != nil:
		return
	case want == nil:
		v.failf("bci %d is a jump target or handler but has no stack map frame", bci)
		return
	case len(want) != len(frame):
		v.failf("the stack has %d slots but the stack map frame at bci %d has %d", len(frame)-v.base, bci, len(want)-v.base)
		return
	}
	for i, t := range frame {
		if t == want[i] || v.assignable(t, want[i]) {
			continue
		}
		got, need := v.types.spell(t), v.types.spell(want[i])
		switch {
		case i >= v.base:
			v.failf("stack slot %d holds %s but the stack map frame at bci %d needs %s", i-v.base, got, bci, need)
		case i == v.base-1:
			v.failf("this is not yet constructed but the stack map frame at bci %d says that it is", bci)
		default:
			v.failf("local %d holds %s but the stack map frame at bci %d needs %s", i, got, bci, need)
		}
		return
	}
}

// stackMapReader expands a StackMapTable, in which each frame is written as a change to the one before.
type stackMapReader struct {
	v             *verifier
	data          []byte
	locals, stack []vtype
	constructing  bool
}

func (r *stackMapReader) u1() int {
	if len(r.data) == 0 {
		r.v.fail(errors.New("the StackMapTable is truncated"))
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return int(b)
}

func (r *stackMapReader) u2() int { return r.u1()<<8 | r.u1() }

// read returns the frames by instruction index.
func (r *stackMapReader) read() map[int][]vtype {
	if r.data == nil {
		return nil
	}
	v, count := r.v, r.u2()
	frames := make(map[int][]vtype, min(count, len(r.data)))
	for bci, slots := -1, 0; count > 0 && v.err == nil; count-- {
		bci += r.next() + 1
		index, ok := v.code.indexOf(bci)
		slots += v.base + len(r.stack)
		switch {
		case !ok:
			v.failf("there is a stack map frame at bci %d, where no instruction starts", bci)
		case len(r.locals) > v.code.MaxLocals || len(r.stack) > v.code.MaxStack:
			v.failf("the stack map frame at bci %d exceeds max_locals or max_stack", bci)
		case slots > MaxFrameSlots:
			v.fail(errFramesTooLarge)
		default:
			frames[index] = v.newFrame(r.locals, r.stack, r.constructing)
		}
	}
	if len(r.data) > 0 {
		v.failf("the StackMapTable has %d bytes too many", len(r.data))
	}
	return frames
}

// next reads one frame and returns its offset_delta.
func (r *stackMapReader) next() int {
	r.stack = r.stack[:0]
	kind := r.u1()
	switch {
	case kind < sameLocalsOneItem:
		return kind
	case kind < reservedFrames:
		r.stack = r.items(r.stack, 1)
		return kind - sameLocalsOneItem
	case kind < sameLocalsOneItemExtended:
		r.v.failf("the StackMapTable uses the reserved frame type %d", kind)
	}
	delta := r.u2()
	switch {
	case kind == sameLocalsOneItemExtended:
		r.stack = r.items(r.stack, 1)
	case kind < sameFrameExtended:
		r.chop(sameFrameExtended - kind)
	case kind < fullFrame:
		r.locals = r.items(r.locals, kind-sameFrameExtended)
	default:
		r.constructing = false
		r.locals = r.items(r.locals[:0], r.u2())
		r.stack = r.items(r.stack, r.u2())
	}
	return delta
}

func (r *stackMapReader) chop(values int) {
	for ; values > 0 && r.v.err == nil; values-- {
		n := len(r.locals)
		switch {
		case n == 0:
			r.v.failf("a stack map frame chops more locals than there are")
		case n > 1 && r.locals[n-2].wide():
			r.locals = r.locals[:n-2]
		default:
			r.locals = r.locals[:n-1]
		}
	}
	r.constructing = slices.Contains(r.locals, uninitializedThis)
}

func (r *stackMapReader) items(slots []vtype, count int) []vtype {
	for ; count > 0 && r.v.err == nil; count-- {
		t := r.item()
		r.constructing = r.constructing || t == uninitializedThis
		slots = appendValue(slots, t)
	}
	return slots
}

func (r *stackMapReader) item() vtype {
	v := r.v
	tag := r.u1()
	switch {
	case tag < len(itemTypes):
		return itemTypes[tag]
	case tag == objectItem:
		i := classfile.Index(r.u2())
		if v.pool.Tag(i) == classfile.TagClass {
			return v.types.named(v.pool.ClassName(i))
		}
		v.failf("a stack map frame names constant #%d, which is not a class", i)
	case tag == uninitializedItem:
		bci := r.u2()
		if index, ok := v.code.indexOf(bci); ok && v.code.Instrs[index].Op == New {
			return uninitialized.numbered(index)
		}
		v.failf("a stack map frame names an object made at bci %d, where there is no new", bci)
	default:
		v.failf("a stack map frame has the undefined type tag %d", tag)
	}
	return top
}

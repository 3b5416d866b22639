package natives

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// The bits of a walk's mode.
const (
	walkClassesOnly = 0x2
	walkForCaller   = 0x4
	walkHidden      = 0x20
	walkLiveFrames  = 0x100
)

const abstractWalker = "java/lang/StackStreamFactory$AbstractStackWalker"

// stackWalks holds the walks under way. Java takes their frames a batch at a time, from calls on
// top of those frames, which therefore stay as they are.
type stackWalks struct {
	// reached is, by a walk's anchor, the height of the last frame that it has passed.
	reached map[int64]vm.Height
	anchors int64
}

// walkProtocol is how one release passes batches. All end their parameters with a size, a first
// index and an array.
type walkProtocol struct {
	// sizeIsEnd says that the size counts from index zero, and that a fetch returns a count rather than an end.
	sizeIsEnd bool
	describe  func(c *vm.Call, array heap.Ref, i int, frame vm.Frame)
}

func registerStackWalker(table vm.Natives) {
	older, since22 := walkProtocol{describe: describeByMemberName}, walkProtocol{sizeIsEnd: true, describe: describeByFlags}
	table.Define(abstractWalker, vm.Natives{
		"callStackWalk":    startWalk(older),
		"fetchStackFrames": continueWalk(older),
		"callStackWalk(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;": startWalk(since22),
		"fetchStackFrames(IJIII[Ljava/lang/Object;)I": continueWalk(since22),
	})
	table["java/lang/StackStreamFactory.checkStackWalkModes"] = func(c *vm.Call) error {
		mode := func(name string) int32 { return c.StaticInt(c.Callee.Class.Name, name) }
		return c.ReturnBool(mode("SHOW_HIDDEN_FRAMES") == walkHidden && mode("FILL_LIVE_STACK_FRAMES") == walkLiveFrames)
	}
	table[stackTraceElement+".initStackTraceElement"] = func(c *vm.Call) error {
		describeFrame(c, c.Ref(0), methodOfFrameInfo(c, c.Ref(1)), int(c.IntField(c.Ref(1), "bci")))
		return nil
	}
	table["java/lang/StackFrameInfo.expandStackFrameInfo"] = func(c *vm.Call) error {
		method := methodOfFrameInfo(c, c.This())
		c.SetRefField(c.This(), "name", c.InternName(method.Name))
		if c.RefField(c.This(), "type") == heap.Null {
			c.SetRefField(c.This(), "type", c.InternName(method.Descriptor))
		}
		return nil
	}
}

func walksOf(c *vm.Call) *stackWalks {
	w := vm.StateOf[stackWalks](c)
	if w.reached == nil {
		w.reached = map[int64]vm.Height{}
	}
	return w
}

func startWalk(p walkProtocol) vm.Native {
	return func(c *vm.Call) error {
		w := walksOf(c)
		if c.Int(0)&walkLiveFrames != 0 {
			return refuse("LiveStackFrame")(c)
		}
		var reached vm.Height
		for frame := range c.Frames() {
			if class := frame.Method.Class; class.Name != "java/lang/StackWalker" && !class.Extends(abstractWalker) {
				break
			}
			reached = frame.Height
		}
		first, end, reached := p.fill(c, reached)
		size := c.Int(c.ArgCount() - 3)
		if p.sizeIsEnd {
			size = end - first
		}
		w.anchors++
		anchor := w.anchors
		w.reached[anchor] = reached
		args := []interp.Slot{vm.RefSlot(c.This()), interp.Slot(anchor), c.Arg(1), interp.IntSlot(size), interp.IntSlot(first), interp.IntSlot(end)}
		return c.Invoke(c.Callee.Class.DeclaredMethod("doStackWalk", ""), args, func(c *vm.Call, result interp.Slot, thrown heap.Ref) error {
			delete(w.reached, anchor)
			if thrown != heap.Null {
				return vm.Thrown{Exception: thrown}
			}
			return c.Return(result)
		})
	}
}

func continueWalk(p walkProtocol) vm.Native {
	return func(c *vm.Call) error {
		w := walksOf(c)
		first, end, reached := p.fill(c, w.reached[c.Long(1)])
		w.reached[c.Long(1)] = reached
		if p.sizeIsEnd {
			return c.ReturnInt(end - first)
		}
		return c.ReturnInt(end)
	}
}

// fill describes the next batch of frames below a height, and says which indexes it has filled.
func (p walkProtocol) fill(c *vm.Call, below vm.Height) (first, end int32, reached vm.Height) {
	last := c.ArgCount() - 1
	limit, first, array := c.Int(last-2), c.Int(last-1), c.Ref(last)
	if !p.sizeIsEnd {
		limit += first
	}
	showHidden := c.Int(0)&(walkHidden|walkForCaller) == walkHidden
	end, reached = first, below
	for frame := range c.Frames() {
		if end >= limit {
			break
		}
		if frame.Height >= below {
			continue
		}
		reached = frame.Height
		if (showHidden || !frame.Method.Hidden) && (!frame.IsPreamble() || frame.Method.Name != "<clinit>") {
			p.describe(c, array, int(end), frame)
			end++
		}
	}
	return first, end, reached
}

func describeByMemberName(c *vm.Call, array heap.Ref, i int, frame vm.Frame) {
	method := frame.Method
	if c.Int(0)&walkClassesOnly != 0 {
		c.SetElement(array, i, method.Class.Mirror())
		return
	}
	info := c.Elements(array)[i]
	bindMethod(c, c.RefField(info, "memberName"), method, method.Class, 0)
	c.SetIntField(info, "bci", int32(frame.BCI()))
}

func describeByFlags(c *vm.Call, array heap.Ref, i int, frame vm.Frame) {
	const memberBits, memberIsHidden = 0xFFFFFF, 0x400000
	info, method := c.Elements(array)[i], frame.Method
	flags, subject := c.IntField(info, "flags")&^memberBits|int32(method.Flags), method.Class.Mirror()
	if method.Hidden {
		flags |= memberIsHidden
	}
	if method.IsCallerSensitive() {
		flags |= memberCallerSensitive
	}
	if c.Int(0)&walkClassesOnly == 0 {
		subject = c.NewObject("java/lang/invoke/ResolvedMethodName")
		c.SetRefField(subject, "vmholder", method.Class.Mirror())
		c.SetIntField(subject, "vmTarget", int32(method.Offset))
		c.SetIntField(info, "bci", int32(frame.BCI()))
	}
	c.SetRefField(info, "classOrMemberName", subject)
	c.SetIntField(info, "flags", flags)
}

func methodOfFrameInfo(c *vm.Call, info heap.Ref) *vm.Method {
	field := "classOrMemberName"
	if c.HasField(info, "memberName") {
		field = "memberName"
	}
	return c.Method(memory.Offset(c.IntField(c.RefField(info, field), "vmTarget")))
}

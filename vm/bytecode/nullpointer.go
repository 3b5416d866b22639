package bytecode

// Programs print and compare the messages of NullPointerExceptions, so these match HotSpot's (JEP 358) in
// every detail, odd ones included. A data flow finds the instruction that pushed each stack slot; the message
// then spells the expression that made the null, working backwards from the instruction that tripped on it.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/classfile"
)

// maxDetail is how many links of a chain such as a.b[0].c a message shows.
const maxDetail = 5

// maxTerms bounds a message, which nested array indexes could make exponentially long.
const maxTerms = 256

// NullPointerMessage returns, in modified UTF-8, the message of a NullPointerException that the instruction
// at bci raises. It is empty if the instruction raises none, as when a program constructs the exception itself.
func NullPointerMessage(class *classfile.Class, m *classfile.Method, bci int) string {
	code, err := Decode(class, m)
	if err != nil {
		return ""
	}
	index := slices.IndexFunc(code.Instrs, func(in Instr) bool { return int(in.BCI) == bci && in.Depth >= 0 })
	if index < 0 {
		return ""
	}
	n := nullTracer{pool: &class.Pool, method: m, code: code, termsLeft: maxTerms}
	action := n.action(code.Instrs[index])
	if action == "" {
		return ""
	}
	n.origins, err = solve(code, nil, &n)
	if err != nil {
		return action
	}
	cause := n.operand(index, 0, maxDetail)
	if cause == "" {
		return action
	}
	if code.Instrs[n.originOf(index, 0)-1].Op.IsInvoke() {
		return action + ` because the return value of "` + cause + `" is null`
	}
	return action + ` because "` + cause + `" is null`
}

// origin is one more than the index of the instruction that pushed a slot, or 0 if there is no single one.
type origin int32

func (origin) wide() bool { return false }

type nullTracer struct {
	pool      *classfile.Pool
	method    *classfile.Method
	code      *Code
	origins   solution[origin] // its frames have no locals
	termsLeft int
}

func (n *nullTracer) step(frame []origin, index int) []origin {
	in := n.code.Instrs[index]
	if in.Op.isShuffle() {
		return shuffle(frame, in.Op)
	}
	if in.Op == Checkcast {
		return frame
	}
	pops, pushes := StackEffect(n.pool, in)
	frame = frame[:len(frame)-pops]
	for range pushes {
		frame = append(frame, origin(index+1))
	}
	return frame
}

func (*nullTracer) merge(into, from []origin, _ int) bool { return keepCommon(into, from) }
func (*nullTracer) caught(Handler) origin                 { return 0 }
func (*nullTracer) stopped() bool                         { return false }

// originOf tells where an operand of an instruction came from; operand 0 is the deepest.
func (n *nullTracer) originOf(index, operand int) origin {
	frame := n.origins.replay(n, index)
	pops, _ := StackEffect(n.pool, n.code.Instrs[index])
	return frame[len(frame)-pops+operand]
}

func (n *nullTracer) action(in Instr) string {
	ref := n.pool.Member(in.Index())
	switch {
	case in.Op.isArrayLoad():
		return "Cannot load from " + arrayKinds[arrayKindOf(in.Op)].name + " array"
	case in.Op.isArrayStore():
		return "Cannot store to " + arrayKinds[arrayKindOf(in.Op)].name + " array"
	}
	switch in.Op {
	case Arraylength:
		return "Cannot read the array length"
	case Athrow:
		return "Cannot throw exception"
	case Monitorenter:
		return "Cannot enter synchronized block"
	case Monitorexit:
		return "Cannot exit synchronized block"
	case Getfield:
		return `Cannot read field "` + ref.Name + `"`
	case Putfield:
		return `Cannot assign field "` + ref.Name + `"`
	case Invokevirtual, Invokespecial, Invokeinterface:
		if ref.Name != "<init>" {
			return `Cannot invoke "` + briefMethod(ref) + `"`
		}
	}
	return ""
}

// operand spells the expression that gave an instruction one of its operands, or returns "".
func (n *nullTracer) operand(user, operand, detail int) string {
	index := int(n.originOf(user, operand)) - 1
	if detail == 0 || index < 0 || n.termsLeft == 0 {
		return ""
	}
	n.termsLeft--
	in := n.code.Instrs[index]
	ref := n.pool.Member(in.Index())
	switch in.Op {
	case Iload, Aload:
		return n.variable(in, user)
	case AconstNull:
		return "null"
	case Sipush:
		return strconv.Itoa(int(in.A))
	case Iaload, Aaload:
		return cmp.Or(n.operand(index, 0, detail-1), "<array>") + "[" + cmp.Or(n.operand(index, 1, detail), "...") + "]"
	case Getstatic:
		return briefClass(ref.Class) + "." + ref.Name
	case Getfield:
		if owner := n.operand(index, 0, detail-1); owner != "" {
			return owner + "." + ref.Name
		}
		return ref.Name
	case Invokevirtual, Invokespecial, Invokestatic, Invokeinterface:
		return briefMethod(ref)
	}
	return ""
}

// variable names the local that load reads for the instruction user.
func (n *nullTracer) variable(load Instr, user int) string {
	slot := int(load.A)
	for _, v := range n.method.Code.Variables() {
		if v.Slot == slot && v.Start <= int(load.BCI) && int(load.BCI) <= v.Start+v.Length {
			return v.Name
		}
	}
	if slot < trackedSlots && slot < argumentSlots(n.method) && n.overwritten(user)>>slot&1 == 0 {
		next := 0
		if !n.method.Flags.Has(classfile.Static) {
			next = 1
			if slot == 0 {
				return "this"
			}
		}
		params, _ := classfile.ParseMethodDescriptor(n.method.Descriptor)
		for i, param := range params {
			next += classfile.Slots(param)
			if slot < next {
				return fmt.Sprintf("<parameter%d>", i+1)
			}
		}
	}
	return fmt.Sprintf("<local%d>", slot)
}

// trackedSlots is the number of locals that HotSpot can recognise as parameters.
const trackedSlots = 64

// overwritten returns the set of locals that may have been stored to before an instruction. HotSpot reads the
// code from top to bottom until it gets there, so it overlooks the rest of a loop; and it starts afresh in a handler.
func (n *nullTracer) overwritten(target int) uint64 {
	stored := make([]uint64, len(n.code.Instrs)+1)
	reached := make([]bool, len(stored))
	reached[0] = true
	for _, h := range n.code.Handlers {
		reached[h.Target] = true
	}
	for {
		for i, in := range n.code.Instrs {
			if !reached[i] {
				continue
			}
			if i == target {
				return stored[i]
			}
			after := stored[i]
			if in.Op.isStore() {
				after |= (1<<len(table[in.Op].pops) - 1) << in.A
			}
			pass := func(next int) {
				stored[next] = stored[next] | after
				reached[next] = true
			}
			n.code.Jumps(in, pass)
			if in.Op.FallsThrough() {
				pass(i + 1)
			}
		}
	}
}

func briefClass(name string) string {
	if name == object || name == "java/lang/String" {
		return strings.TrimPrefix(name, "java/lang/")
	}
	return strings.ReplaceAll(name, "/", ".")
}

func briefMethod(ref classfile.MemberRef) string {
	params, _ := classfile.ParseMethodDescriptor(ref.Descriptor)
	for i, param := range params {
		// Among parameters a prefix is enough, so StringBuilder loses its package too.
		params[i] = classfile.SourceName(param)
		if strings.HasPrefix(params[i], "java.lang.Object") || strings.HasPrefix(params[i], "java.lang.String") {
			params[i] = strings.TrimPrefix(params[i], "java.lang.")
		}
	}
	return briefClass(ref.Class) + "." + ref.Name + "(" + strings.Join(params, ", ") + ")"
}

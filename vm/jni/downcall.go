package jni

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// makeDowncallStub is given a MethodType, the ABI, and where the arguments and results lie.
func (r *Runtime) makeDowncallStub(c *vm.Call) error {
	s, err := readSignature(c, c.Ref(0), c.Ref(2), c.Ref(3))
	if err != nil {
		return err
	}
	r.foreign.downcalls = append(r.foreign.downcalls, s)
	return c.ReturnLong(int64(len(r.foreign.downcalls)))
}

// downcall is the body of MethodHandle.linkToNative, whose last argument is a NativeEntryPoint.
func (r *Runtime) downcall(c *vm.Call) error {
	if err := refuseInDetour(c); err != nil {
		return err
	}
	s := r.foreign.downcalls[c.LongField(c.Ref(c.ArgCount()-1), "downcallStubAddress")-1]
	a := r.newActivation(c, c.Boot)
	call, stack := &trap.Call{}, make([]byte, s.stackSize)
	var placeholders [capturedState + 1]word
	var loans []*loan
	for i, arg := range s.args {
		value := wordOf(s.params[i], c.Arg(i))
		if s.params[i] == 'L' {
			value = a.lendSegment(c.Ref(i), &loans) + word(c.Long(i+1))
		}
		switch arg.kind {
		case nowhere:
		case inPlaceholder:
			placeholders[arg.index] = value
		default:
			arg.store(call, stack, value)
		}
	}
	call.Target = uintptr(placeholders[targetAddress])
	a.code = r.foreignFunction(placeholders[targetAddress])
	a.finish = func(word) (vm.Native, error) {
		if errno := placeholders[capturedState]; errno != 0 {
			*memory.At[int32](errno.addr()) = call.Errno
		}
		a.returnSegments(loans)
		if len(s.results) == 1 {
			return nil, c.Return(slotOf(s.result, s.results[0].load(call)))
		}
		s.eachResult(call, placeholders[returnBuffer].addr(), func(register, inBuffer *uint64) { *inBuffer = *register })
		return nil, nil
	}
	return a.start(func() word {
		a.env.process.traps.Invoke(call, stack)
		return 0
	})
}

func (r *Runtime) foreignFunction(address word) *cFunction {
	if r.foreign.functions[address] == nil {
		r.foreign.functions[address] = &cFunction{address: address}
	}
	return r.foreign.functions[address]
}

// lendSegment copies the array of a heap segment, once for each call. It returns what the segment's
// offset, which counts from the start of the object, is to be added to. A native segment has no array.
func (a *activation) lendSegment(array heap.Ref, loans *[]*loan) word {
	if array == heap.Null {
		return 0
	}
	i := slices.IndexFunc(*loans, func(l *loan) bool { return a.refs.get(l.array) == array })
	if i < 0 {
		contents := a.contents(array)
		l := &loan{block: a.process.malloc(len(contents)), size: len(contents), array: a.local(array), original: slices.Clone(contents)}
		copy(l.bytes(), contents)
		i = len(*loans)
		*loans = append(*loans, l)
	}
	return (*loans)[i].block - heap.ElementsOffset
}

func (a *activation) returnSegments(loans []*loan) {
	for _, l := range loans {
		copyChanges(a.contents(a.refs.get(l.array)), l.bytes(), l.original)
		a.process.free(l.block)
	}
}

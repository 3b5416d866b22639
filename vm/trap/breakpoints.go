package trap

import "example.com/vmdbg/vm/memory"

const int3 = 0xcc

// breakpoint stays in its table after its removal, since a thread may have met it just before.
type breakpoint struct {
	original byte
	users    int
}

// Insert makes each thread halt when it comes to an address, until Remove has been called as often.
func (p *Process) Insert(address memory.Addr) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	b := p.breakpoints[address]
	if b.users == 0 {
		var original [1]byte
		if err := Read(original[:], address); err != nil {
			return err
		}
		if err := WriteCode(address, []byte{int3}); err != nil {
			return err
		}
		b.original = original[0]
	}
	b.users++
	p.breakpoints[address] = b
	return nil
}

// Remove undoes Insert.
func (p *Process) Remove(address memory.Addr) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	b := p.breakpoints[address]
	b.users--
	p.breakpoints[address] = b
	if b.users == 0 {
		_ = WriteCode(address, []byte{b.original}) // it fails only if the library is gone
	}
}

// HasBreakpoint reports whether there is one at an address.
func (p *Process) HasBreakpoint(address memory.Addr) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.breakpoints[address].users > 0
}

// Code reads code as it is without breakpoints.
func (p *Process) Code(address memory.Addr, size int) ([]byte, error) {
	code := make([]byte, size)
	err := Read(code, address)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for at, b := range p.breakpoints {
		if offset := at - address; b.users > 0 && offset < memory.Addr(size) {
			code[offset] = b.original
		}
	}
	return code, err
}

// recognise puts a thread that has run an int3 back before it. One that is C's own is a crash.
func (p *Process) recognise(t *Thread) {
	if _, ours := p.breakpoints[memory.Addr(t.context.pc-1)]; ours {
		t.context.pc--
	} else {
		t.Cause = Crashed
	}
}

// Step runs one instruction, which must not block. It gives up t, and returns the thread as it has
// halted next. Meanwhile, other threads can pass a breakpoint on that instruction.
func (t *Thread) Step() *Thread {
	const trapFlag = 1 << 8
	p, pc, halted := t.process, t.PC(), make(chan *Thread)
	p.mutex.Lock()
	if b := p.breakpoints[pc]; b.users > 0 {
		_ = WriteCode(pc, []byte{b.original}) // Insert has written there
	}
	p.steps[t.ID] = halted
	t.context.flags |= trapFlag
	t.holds = -1 // any other's Release comes too late
	t.resume()
	p.mutex.Unlock()

	next := <-halted
	next.context.flags &^= trapFlag
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.steps, t.ID)
	if p.breakpoints[pc].users > 0 {
		_ = WriteCode(pc, []byte{int3})
	}
	return next
}

// AtSystemCall reports whether the thread's next instruction is one, and gives the address after it.
func (t *Thread) AtSystemCall() (after memory.Addr, ok bool) {
	if t.call != nil {
		return t.call.PC, true
	}
	code, err := t.process.Code(t.PC(), syscallSize)
	return t.PC() + syscallSize, err == nil && isSystemCall(code)
}

package trap

import (
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

// A ThreadID is the kernel's number for a thread.
type ThreadID int

// Self is the calling thread.
func Self() ThreadID { return ThreadID(unix.Gettid()) }

// Threads lists the process's threads.
func Threads() (ids []ThreadID) {
	entries, _ := os.ReadDir("/proc/self/task") // Install has needed /proc too
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, ThreadID(id))
		}
	}
	return ids
}

// proc reads one of the kernel's files on the thread. It is empty if the thread has ended.
func (id ThreadID) proc(name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/%s", id, name))
	return strings.TrimSpace(string(text))
}

// Name is what the kernel calls the thread.
func (id ThreadID) Name() string { return id.proc("comm") }

// ProcessorTime is what the thread has used. It is zero once the thread has ended.
func (id ThreadID) ProcessorTime() time.Duration {
	const ofOneThread = 6
	var used unix.Timespec
	_ = unix.ClockGettime(^int32(id)<<3|ofOneThread, &used)
	return time.Duration(used.Nano())
}

// A SystemCall is one in which a thread is blocked.
type SystemCall struct {
	Number int
	Args   [6]uint64
	SP, PC memory.Addr
}

// SystemCall reports whether the thread is blocked in the kernel, without disturbing it.
func (id ThreadID) SystemCall() (call SystemCall, blocked bool) {
	a := &call.Args
	_, err := fmt.Sscan(id.proc("syscall"), &call.Number, &a[0], &a[1], &a[2], &a[3], &a[4], &a[5], &call.SP, &call.PC)
	return call, err == nil
}

// A Cause says why a thread has halted.
type Cause uint8

// The causes.
const (
	Asked      Cause = iota // by Halt
	Breakpoint              // which PC is at
	Stepped
	Crashed
	Exited // it has called exit, and has no registers
)

// A Thread is a halted thread. It stays so until each who was given it has called Release.
type Thread struct {
	ID     ThreadID
	Cause  Cause
	Signal unix.Signal
	// Address is the one that a crash could not reach, if HasAddress.
	Address    memory.Addr
	HasAddress bool
	Status     int // of an exit
	// KnownToGo says that the thread has a Go function somewhere on its stack.
	KnownToGo bool

	process *Process
	slot    *slot
	context *context
	holds   int
	call    *SystemCall // that the halt has interrupted
}

func (p *Process) newThread(s *slot) *Thread {
	t := &Thread{ID: ThreadID(s.id), Signal: unix.Signal(s.signal), KnownToGo: s.g != 0, process: p, slot: s, context: memory.At[context](s.context)}
	info := memory.At[signalInfo](s.info)
	switch {
	case t.Signal == 0:
		t.Cause, t.Status = Exited, int(s.status)
	case t.Signal == haltSignal:
		t.Cause = Asked
	case t.Signal == unix.SIGTRAP && info.code == tracedStep:
		t.Cause = Stepped
	case t.Signal == unix.SIGTRAP && info.code == sentByKernel:
		t.Cause = Breakpoint
	default:
		t.Cause, t.Address = Crashed, info.address
		t.HasAddress = (t.Signal == unix.SIGSEGV || t.Signal == unix.SIGBUS) && info.code > 0 && info.code != sentByKernel
	}
	return t
}

// answer ends a request to halt. Its thread is nil if the request was declined.
type answer struct{ thread *Thread }

// admit gives a thread that has just halted to all who wait for it.
func (p *Process) admit(t *Thread) {
	p.mutex.Lock()
	if t.Cause == Breakpoint {
		p.recognise(t)
	}
	p.halted[t.ID] = t
	t.holds = 1
	if t.Cause == Exited {
		p.answer(t.ID, nil)
	} else {
		t.holds += len(p.requests[t.ID])
		p.answer(t.ID, t)
	}
	step := p.steps[t.ID]
	p.mutex.Unlock()
	switch {
	case t.Cause == Asked:
		t.Release()
	case step != nil:
		step <- t
	default:
		p.trapped(t)
	}
}

func (p *Process) declined(id ThreadID, knownToGo bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.goThreads[id] = knownToGo
	p.answer(id, nil)
}

func (p *Process) answer(id ThreadID, t *Thread) {
	for _, request := range p.requests[id] {
		request <- answer{t}
	}
	delete(p.requests, id)
}

// Halt halts a thread if it is running C, and else returns nil. Go's own threads call the C library
// too, and must not be halted there: so a thread that Go knows is halted only if isC vouches for it.
func (p *Process) Halt(id ThreadID, isC bool) *Thread {
	const (
		patience = 2 * time.Second // for a thread that the kernel cannot interrupt
		glance   = 10 * time.Millisecond
	)
	call, blocked := id.SystemCall()
	p.mutex.Lock()
	if t := p.halted[id]; t != nil {
		defer p.mutex.Unlock()
		if t.Cause == Exited { // It has no registers to show.
			return nil
		}
		t.holds++
		return t
	}
	if p.goThreads[id] && !isC || p.sendHalt(id, isC) != nil {
		p.mutex.Unlock()
		return nil
	}
	request := make(chan answer, 1)
	p.requests[id] = append(p.requests[id], request)
	p.mutex.Unlock()

	for start := time.Now(); ; {
		select {
		case a := <-request:
			if a.thread != nil && blocked {
				a.thread.noteCall(call)
			}
			return a.thread
		case <-time.After(glance):
		}
		if time.Since(start) > patience || id.Name() == "" {
			p.declined(id, false)
		}
	}
}

func (p *Process) sendHalt(id ThreadID, isC bool) (err error) {
	mapping := scratch(func(info *signalInfo, address uintptr) {
		*info = signalInfo{signal: haltSignal, code: sentByQueue}
		if isC {
			info.value = 1
		}
		if _, _, errno := unix.Syscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(p.shared.pid), uintptr(id), haltSignal, address, 0, 0); errno != 0 {
			err = errno
		}
	})
	if mapping != nil {
		return mapping
	}
	return err
}

const (
	syscallSize = 2
	loadsEAX    = 0xb8 // as the C library does just before most system calls
)

func isSystemCall(code []byte) bool { return code[0] == 0x0f && code[1] == 0x05 }

func (t *Thread) noteCall(call SystemCall) {
	t.process.mutex.Lock()
	defer t.process.mutex.Unlock()
	if pc := memory.Addr(t.context.pc); t.Cause == Asked && call.SP == memory.Addr(t.context.sp) && (pc == call.PC || pc == call.PC-syscallSize) {
		t.call = &call
	}
}

// SystemCall is the one in which the thread was blocked when it was halted, if any.
func (t *Thread) SystemCall() (call SystemCall, blocked bool) {
	if t.call == nil {
		return call, false
	}
	return *t.call, true
}

// Registers are those of the thread's newest frame.
func (t *Thread) Registers() Registers {
	r := t.context.registers()
	if t.call != nil { // the kernel may have gone back already, to make the call again
		r.Set(PC, uint64(t.call.PC))
	}
	return r
}

// PC is where the thread goes on.
func (t *Thread) PC() memory.Addr { return memory.Addr(t.context.pc) }

// Release lets the thread go on, unless another holds it too.
func (t *Thread) Release() {
	p := t.process
	p.mutex.Lock()
	defer p.mutex.Unlock()
	t.holds--
	if t.holds == 0 {
		t.resume()
	}
}

func (t *Thread) resume() {
	delete(t.process.halted, t.ID)
	if t.Cause == Asked {
		t.restartCall()
	}
	t.slot.resume()
}

// restartCall hides a halt from C. The kernel ends a call such as poll with EINTR when any handler runs.
func (t *Thread) restartCall() {
	var code [5 + syscallSize]byte
	c := t.context
	if int64(c.ax) != -int64(unix.EINTR) || Read(code[:], memory.Addr(c.pc)-memory.Addr(len(code))) != nil || !isSystemCall(code[5:]) {
		return
	}
	switch {
	case t.call != nil:
		c.ax = uint64(t.call.Number)
	case code[0] == loadsEAX:
		c.ax = uint64(binary.LittleEndian.Uint32(code[1:]))
	default:
		return
	}
	c.pc -= syscallSize
}

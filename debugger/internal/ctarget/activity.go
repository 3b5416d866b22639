package ctarget

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// Activity says what a thread is doing in C.
func (t *Target) Activity(thread *vm.Thread) (activity vm.CActivity) {
	if t.traps() == nil {
		return activity
	}
	id := t.jni.OSThreadOf(thread)
	frames := t.FramesOn(id)
	if len(frames) == 0 {
		return activity
	}
	activity.At = frames[cstack.Culprit(frames)].String()
	_, blocked := t.systemCall(id)
	activity.Busy = !blocked && (t.halted(id) == nil || t.halted(id).Cause == trap.Asked)
	mutex, owner, waits := t.mutexAwaited(id)
	if !waits {
		return activity
	}
	activity.Mutex = t.mutexName(mutex)
	activity.Holder = t.describeOwner(owner)
	// Threads that only C knows may be links in the chain.
	for seen := map[trap.ThreadID]bool{}; waits && !seen[owner]; _, owner, waits = t.mutexAwaited(owner) {
		seen[owner] = true
		activity.Owner = t.jni.JavaThreadOn(owner)
		if activity.Owner != nil {
			break
		}
	}
	return activity
}

// MayAwaitMutex is a test that disturbs no thread, and holds for each whose Activity has a Mutex.
func (t *Target) MayAwaitMutex(thread *vm.Thread) bool {
	call, blocked := t.systemCall(t.jni.OSThreadOf(thread))
	return blocked && isLockWait(call)
}

func (t *Target) systemCall(id trap.ThreadID) (trap.SystemCall, bool) {
	if thread := t.halted(id); thread != nil {
		return thread.SystemCall()
	}
	return id.SystemCall()
}

// isLockWait recognises how the C library sleeps on a contended lock, without a timeout.
func isLockWait(call trap.SystemCall) bool {
	const command, wait, lockWithPriority, contended = 0x7f, 0, 6, 2
	operation := call.Args[1] & command
	return call.Number == unix.SYS_FUTEX && call.Args[3] == 0 && (operation == wait && uint32(call.Args[2]) >= contended || operation == lockWithPriority)
}

// mutexAwaited reports whether a thread is blocked in pthread_mutex_lock, and who has that mutex.
func (t *Target) mutexAwaited(id trap.ThreadID) (mutex memory.Addr, owner trap.ThreadID, waits bool) {
	const ownerOffset = 8 // in a pthread_mutex_t
	call, blocked := t.systemCall(id)
	locks := func(f cstack.Frame) bool { return strings.Contains(f.Symbol, "pthread_mutex_lock") }
	if !blocked || !isLockWait(call) || !slices.ContainsFunc(t.FramesOn(id), locks) {
		return 0, 0, false
	}
	mutex = memory.Addr(call.Args[0])
	var field [4]byte
	err := trap.Read(field[:], mutex+ownerOffset)
	owner = trap.ThreadID(binary.LittleEndian.Uint32(field[:]))
	return mutex, owner, err == nil && owner != 0
}

func (t *Target) mutexName(mutex memory.Addr) string {
	if image := t.Images.At(mutex); image != nil && image.VariableAt(mutex) != "" {
		return fmt.Sprintf("the mutex %s (%s)", image.VariableAt(mutex), image.Name())
	}
	return fmt.Sprintf("the mutex at %#x", mutex)
}

func (t *Target) describeOwner(id trap.ThreadID) string {
	if java := t.jni.JavaThreadOn(id); java != nil {
		return java.Name()
	}
	if id.Name() == "" {
		return "a thread that has ended"
	}
	text := ThreadName(id) + ", a thread of C's"
	if frames := t.FramesOn(id); len(frames) > 0 {
		text += " that is in " + frames[cstack.Culprit(frames)].String()
	}
	return text
}

// ThreadName is the kernel's name for a thread that C has started, if C has given it one.
func ThreadName(id trap.ThreadID) string {
	if name := id.Name(); name != "" && name != trap.Self().Name() {
		return name
	}
	return fmt.Sprint("C-", id)
}

package trap

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

const (
	signalCount = 65
	// haltSignal is one that the C library keeps for itself, so C can neither block it nor wait for it.
	haltSignal = 33
)

// These are sets of signals as the kernel has them, with signal n at bit n-1.
const (
	faults = 1<<(unix.SIGILL-1) | 1<<(unix.SIGTRAP-1) | 1<<(unix.SIGBUS-1) | 1<<(unix.SIGFPE-1) | 1<<(unix.SIGSEGV-1)
	// ignored is what java ignores. Go dies of these on a thread that it does not know.
	ignored = 1<<(unix.SIGPIPE-1) | 1<<(unix.SIGXFSZ-1)
	// fronted is where vmdbg's handler stays in front of C's.
	fronted = faults | ignored | 1<<(unix.SIGABRT-1)
)

//nolint:unused // only the assembly needs these sets
const (
	// reserved is the C library's own two.
	reserved    = 3 << (haltSignal - 2)
	unblockable = faults | reserved
	// handledByJava is where C finds a handler under java too. For any other, Go's is hidden from C.
	handledByJava = 1<<(unix.SIGHUP-1) | 1<<(unix.SIGINT-1) | 1<<(unix.SIGQUIT-1) | 1<<(unix.SIGTERM-1)
)

// The flags of an action.
const (
	withInfo     = 0x4
	onStack      = 0x08000000
	restarts     = 0x10000000
	resetsItself = 0x80000000
)

// The origins of a signal that are told apart.
const (
	sentByKill   = 0
	sentByQueue  = -1
	tracedStep   = 2
	sentByKernel = 0x80
)

// libcAction is the C library's struct sigaction.
type libcAction struct {
	handler uintptr
	mask    [16]uint64
	flags   uint32
	_       uintptr // the restorer, which the C library fills in
}

// signalInfo is a siginfo_t.
type signalInfo struct {
	signal, _, code int32
	address         memory.Addr // of a fault
	value           uintptr     // of a queued signal
	_               [12]uint64
}

// scratch maps a T for the kernel or the C library to fill in.
func scratch[T any](use func(value *T, address uintptr)) error {
	page, err := unix.Mmap(-1, 0, memory.SizeOf[T](), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	use(memory.At[T](memory.AddrOf(page)), uintptr(memory.AddrOf(page)))
	return unix.Munmap(page)
}

func (p *Process) takeSignals() error {
	var err error
	// This is sigaction without its refusal of the library's own signals.
	p.shared.libcSigaction, err = purego.Dlsym(purego.RTLD_DEFAULT, "__libc_sigaction")
	if err != nil {
		return err
	}
	for name, replacement := range map[string]memory.Addr{"sigaction": p.symbols.sigaction, "pthread_sigmask": p.symbols.sigmask} {
		function, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
		if err != nil {
			return err
		}
		if err := Redirect(memory.Addr(function), replacement); err != nil {
			return err
		}
	}
	return scratch(func(action *libcAction, address uintptr) {
		for signal := uintptr(1); signal < signalCount; signal++ {
			if signal != haltSignal && uint64(fronted)>>(signal-1)&1 == 0 {
				continue
			}
			purego.SyscallN(p.shared.libcSigaction, signal, 0, address)
			p.shared.previous[signal] = action.handler
			*action = libcAction{handler: uintptr(p.symbols.handler), flags: withInfo | onStack | restarts}
			action.mask[0] = ^uint64(0)
			purego.SyscallN(p.shared.libcSigaction, signal, address, 0)
		}
		p.shared.goHandler = p.shared.previous[unix.SIGSEGV]
	})
}

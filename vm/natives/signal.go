package natives

import (
	"slices"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

// disposition is what Signal.handle0 takes and returns.
type disposition int64

const (
	signalRefused disposition = iota - 1
	signalDefault
	signalIgnored
	signalHandled
)

// signals is what the program has asked to be done about each.
type signals struct{ dispositions map[host.Signal]disposition }

func registerSignal(table vm.Natives) {
	table.Define("jdk/internal/misc/Signal", vm.Natives{
		"handle0": handleSignal,
		"findSignal0": func(c *vm.Call) error {
			sig := unix.SignalNum("SIG" + c.GoString(c.Ref(0)))
			if sig != 0 {
				return c.ReturnInt(int32(sig))
			}
			return c.ReturnInt(-1)
		},
		"raise0": func(c *vm.Call) error {
			c.Host().RaiseSignal(host.Signal(c.Int(0)))
			return nil
		},
	})
}

func handleSignal(c *vm.Call) error {
	sig, wanted := host.Signal(c.Int(0)), disposition(c.Long(1))
	switch sig {
	case unix.SIGKILL, unix.SIGSTOP, unix.SIGQUIT, unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL:
		return c.ReturnLong(int64(signalRefused))
	}
	shutsDown := sig == unix.SIGHUP || sig == unix.SIGINT || sig == unix.SIGTERM
	if shutsDown && c.Rules().KeepsSignalsIgnored {
		if slices.Contains(c.Program.VMArguments, "-Xrs") {
			return c.ReturnLong(int64(signalRefused))
		}
		if c.Host().IgnoresSignal(sig) {
			return c.ReturnLong(int64(signalIgnored))
		}
	}
	s := vm.StateOf[signals](c)
	if s.dispositions == nil {
		s.dispositions = map[host.Signal]disposition{}
		dispatch := c.Callee.Class.DeclaredMethod("dispatch", "(I)V")
		c.OnSignal(func(sig host.Signal) *vm.Method {
			if s.dispositions[sig] != signalHandled {
				return nil
			}
			return dispatch
		})
	}
	old := s.dispositions[sig]
	s.dispositions[sig] = wanted
	c.Host().CatchSignal(sig, wanted != signalDefault)
	return c.ReturnLong(int64(old))
}

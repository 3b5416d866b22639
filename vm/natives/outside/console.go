package outside

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

func registerConsole(table vm.Natives) {
	table.Define("java/io/Console", vm.Natives{
		"istty":     func(c *vm.Call) error { return c.ReturnBool(c.Host().IsTerminal(0) && c.Host().IsTerminal(1)) },
		"ttyStatus": terminalStreams,
		// A Unix terminal has no encoding of its own; the locale's applies.
		"encoding": func(c *vm.Call) error { return c.ReturnRef(heap.Null) },
	})
	table.Define("java/io/Console jdk/internal/io/JdkConsoleImpl", vm.Natives{"echo": setEcho})
}

// terminalStreams returns a bit for each standard stream that is a terminal.
func terminalStreams(c *vm.Call) error {
	var mask int32
	for fd := range host.FD(3) {
		if c.Host().IsTerminal(fd) {
			mask |= 1 << fd
		}
	}
	return c.ReturnInt(mask)
}

func setEcho(c *vm.Call) error {
	was, err := c.Host().SetEcho(0, c.Bool(0))
	if err != nil {
		return throwIO(c, err)
	}
	return c.ReturnBool(was)
}

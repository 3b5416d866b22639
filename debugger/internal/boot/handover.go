package boot

import (
	"io"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
)

// A Handover is a run that has hung, on its way to a debugger.
type Handover struct {
	Runtime   *Runtime
	Inspector *inspect.Inspector
	Watcher   *hang.Watcher
	History   *rewind.History
	// Redirect sends the program's further output elsewhere.
	Redirect func(stdout, stderr io.Writer)
}

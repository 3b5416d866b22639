package boot

import (
	"io"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/journal"
)

// A Handover is a run on its way to a debugger.
type Handover struct {
	Runtime   *Runtime
	Inspector *inspect.Inspector
	Watcher   *hang.Watcher
	History   *rewind.History // nil if the run keeps none
	// Loan is nil if the run has hung, and is the debugger's for good. Then there is Redirect instead.
	Loan *Loan
	// Redirect sends the program's further output elsewhere.
	Redirect func(stdout, stderr io.Writer)
}

// A Loan says where a run stands that wants its program back. With neither field set, it has been paused.
type Loan struct {
	Main *vm.Class  // has just been loaded, and has not begun
	Test *vm.Thread // is at the start of a test method
}

// KeepJournal has all that comes from outside kept from now on, until its result is called.
func (r *Runtime) KeepJournal() (end func()) {
	if recorded := r.Machine.Journal(); recorded != nil {
		recorded.Remember()
		return recorded.Forget
	}
	r.Machine.SetJournal(journal.New())
	return func() { r.Machine.SetJournal(nil) }
}

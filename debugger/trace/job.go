package trace

import (
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
)

// A Job traces a whole run to a stream.
type Job struct {
	Config
	Stream *Stream

	// Finish sets these.
	Err       error    // the first in writing
	Unmatched []string // the globs that matched nothing

	tracer *Tracer
}

// Start comes before the machine runs. The inspector is shared with whatever else names objects.
func (j *Job) Start(machine *vm.Machine, compiler *jit.Compiler, inspector *inspect.Inspector) {
	j.Inspector = inspector
	j.tracer = Start(machine, compiler, j.Config, j.Stream)
}

// Finish completes the output, however the run has ended.
func (j *Job) Finish() {
	j.tracer.Stop()
	j.Err, j.Unmatched = j.Stream.Close(), j.tracer.Unmatched()
}

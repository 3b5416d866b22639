package trace

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

// Check reports whether a program can be traced in this way.
func (c Config) Check(program *launch.Program) error {
	switch {
	case !slices.Contains(Names(c.Categories), "machine"):
		return nil
	case program.Execution == launch.InterpretOnly:
		return errors.New("there are no machine instructions to trace: -Xint has switched the compiler off")
	case runtime.GOARCH != "amd64":
		return fmt.Errorf("there are no machine instructions to trace: %w", jit.ErrUnsupported)
	}
	return nil
}

func traceMachine(tr *Tracer) {
	stepper, ok := tr.compiler.NewStepper("machine trace")
	if !ok {
		return // the code cache is full, so nothing in scope can be compiled
	}
	var reads, writes []Access
	stepper.After = func(step *jit.Step) {
		r := tr.begin("machine", step.Thread, step.Region.Method)
		pc := hex(uint64(step.Addr))
		r.Int("bci", step.BCI)
		r.String("pc", pc)
		r.String("text", step.Text)
		r.Sayf("%s @%-3d %s  %-34s", r.method.short.printable, step.BCI, pc, step.Text)
		reads, writes = machineAccesses(reads, step.Reads), machineAccesses(writes, step.Writes)
		r.Accesses(reads, writes)
		tr.emit(r)
	}
	tr.Observe(vm.Steps, nil)
	tr.Subscribe(vm.Listener{Drives: tr.Admits, Driver: stepper})
	tr.atEnd = append(tr.atEnd, func() { stepper.Release("the trace has ended") })
}

func hex(value uint64) string { return "0x" + strconv.FormatUint(value, 16) }

func machineAccesses(buffer []Access, all []jit.Access) []Access {
	buffer = buffer[:0]
	for _, a := range all {
		access := Access{Addr: a.Addr, Size: a.Size, Value: hex(a.Value)}
		if a.Size == 0 {
			access.Reg = a.Reg.String()
		}
		buffer = append(buffer, access)
	}
	return buffer
}

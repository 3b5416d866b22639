package trace

import (
	"strconv"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
)

func traceMachine(tr *Tracer) {
	if tr.compiler == nil {
		return // no machine instruction runs
	}
	stepper, ok := tr.compiler.NewStepper("machine trace")
	if !ok {
		return // nor does one that is compiled from now on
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
	tr.machine.AddObserver(&vm.Observer{Drives: tr.Admits, Driver: stepper})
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

package jit

import (
	"example.com/vmdbg/jit/internal/stepper"
	"example.com/vmdbg/vm"
)

// NewStepper returns a stepper, whose regions give why as their reason. It reports false if the
// code cache is full.
func (c *Compiler) NewStepper(why string) (*Stepper, bool) {
	return stepper.New(c.machine, c.cache, steppingOptimizer{c}, why)
}

// steppingOptimizer is the Compiler as a stepper.Optimizer.
type steppingOptimizer struct{ *Compiler }

func (o steppingOptimizer) IsVeryHot(m *vm.Method) bool { return o.historyOf(m).veryHot }

func (o steppingOptimizer) Invalidations() int { return o.changes }

func (o steppingOptimizer) CompileMarked(m *vm.Method, index int, why string) *Region {
	j := o.newJob(m, index, true)
	if j == nil {
		return nil
	}
	j.traps = nil
	j.run()
	return o.link(j, why)
}

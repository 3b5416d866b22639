package jit

import "example.com/vmdbg/vm/memory"

// Code is the machine code so far, where it can be written. Checkpoints save it with the compiler's
// own data, so that going back loses no speed.
func (c *Compiler) Code() memory.Span {
	return c.cache.Span()
}

// Rewound comes after the machine has been restored from a checkpoint. The jobs belong to a future
// that is gone; the counts that were waiting for one run out again, and start another.
func (c *Compiler) Rewound() {
	c.jobs = nil
	c.cache.ForgetCallSites()
}

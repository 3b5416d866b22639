// Package boot puts a machine together with its host, its native methods and its compiler.
package boot

import (
	"errors"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/natives"
)

// Options are what a run needs beside its program.
type Options struct {
	Host            host.Config
	StressCollector bool
}

// Runtime is a machine that is ready to run.
type Runtime struct {
	Machine *vm.Machine
}

// New makes a Runtime for a program.
func New(program *launch.Program, options Options) (*Runtime, error) {
	outside := host.New(options.Host)
	machine, err := vm.New(vm.Config{Program: program, Host: outside, Natives: natives.All(), StressCollector: options.StressCollector})
	if err != nil {
		outside.Close()
		return nil, err
	}
	return &Runtime{Machine: machine}, nil
}

// Close ends the program's dealings with the outside world and frees its memory.
func (r *Runtime) Close() error {
	r.Machine.Host().Close()
	return errors.Join(r.Machine.Close())
}

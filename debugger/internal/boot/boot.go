// Package boot puts a machine together with its host, its native methods and its compiler.
package boot

import (
	"errors"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/jni"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/natives"
)

// Options are what a run needs beside its program.
type Options struct {
	Host            host.Config
	StressCollector bool
	// Journal, unless nil, logs what comes from outside or feeds it back.
	Journal *journal.Journal
}

// Runtime is a machine that is ready to run.
type Runtime struct {
	Machine *vm.Machine
	JNI     *jni.Runtime
	// Compiler is nil under -Xint, and where there is no JIT.
	Compiler *jit.Compiler
}

// New makes a Runtime for a program.
func New(program *launch.Program, options Options) (*Runtime, error) {
	options.Host.Seed = program.Seed
	outside := host.New(options.Host)
	machine, err := vm.New(vm.Config{Program: program, Host: outside, Journal: options.Journal, Natives: natives.All(), StressCollector: options.StressCollector})
	if err != nil {
		outside.Close()
		return nil, err
	}
	r := &Runtime{Machine: machine, JNI: jni.New(machine)}
	if program.Execution == launch.InterpretOnly {
		return r, nil
	}
	switch r.Compiler, err = jit.New(machine); {
	case err == nil:
		machine.SetCompiler(r.Compiler)
	case !errors.Is(err, jit.ErrUnsupported) || program.Execution == launch.CompileAlways:
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close ends the program's dealings with the outside world and frees its memory.
func (r *Runtime) Close() error {
	r.JNI.Close()
	r.Machine.Host().Close()
	if r.Compiler == nil {
		return r.Machine.Close()
	}
	return errors.Join(r.Machine.Close(), r.Compiler.Close())
}

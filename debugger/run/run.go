// Package run runs a program to its end, as java does. It is not offered as API.
package run

import (
	"io"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/launch"
)

// Options are what a run needs beside its program.
type Options struct {
	Stdin           io.Reader
	Stdout, Stderr  io.Writer
	Env             []string
	StressCollector bool
	// Attach, unless nil, is given the machine before it runs. The compiler is nil if there is none.
	Attach func(*vm.Machine, *jit.Compiler)
}

// Program runs a program and returns its exit code. It leaves the machine's memory to the end of
// the process, which frees it faster.
func Program(program *launch.Program, options Options) (int, error) {
	runtime, err := boot.New(program, boot.Options{
		Host:            host.Config{Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr, Env: options.Env, OwnsSignals: true},
		StressCollector: options.StressCollector,
	})
	if err != nil {
		return 0, err
	}
	if options.Attach != nil {
		options.Attach(runtime.Machine, runtime.Compiler)
	}
	err = runtime.Machine.Run()
	runtime.JNI.Close()
	code, _ := runtime.Machine.Exited()
	return code, err
}

// Package boot puts a machine together with its host, its native methods and its compiler.
// It is not offered as API.
package boot

import (
	"errors"
	"fmt"

	"example.com/vmdbg/debugger/internal/attachapi"
	"example.com/vmdbg/debugger/internal/ctarget"
	"example.com/vmdbg/debugger/outfile"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/explore"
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
	// Record, unless empty, names the file that the run is saved in. Warn hears if that ends early.
	Record string
	Warn   func(string)
	// Tools, unless nil, lets jcmd and its like attach. Explain, unless nil, gives what follows their thread dumps.
	Tools   *attachapi.Listener
	Explain func() string
	// Replay, unless nil, is the recording that is run. The program must be its Local.
	Replay *recording.Recording
}

// Runtime is a machine that is ready to run.
type Runtime struct {
	Machine *vm.Machine
	JNI     *jni.Runtime
	C       *ctarget.Target
	// Compiler is nil under -Xint, and where there is no JIT.
	Compiler *jit.Compiler

	leaveTools func()
}

// New makes a Runtime for a program.
func New(program *launch.Program, options Options) (*Runtime, error) {
	if program.SeedFrom != "" && program.Seed == nil {
		return nil, errors.New("--from says where a seed takes effect, so it needs --seed or vmdbg hunt")
	}
	jdk := program.JDK
	rules := vm.CurrentRules()
	var recorded *outfile.File
	if options.Replay != nil {
		rules = options.Replay.Rules
		replayed := *options.Replay.Program
		replayed.Execution = program.Execution
		program = &replayed
		options.Journal = options.Replay.Replay()
	} else if options.Record != "" {
		if options.Journal == nil {
			options.Journal = journal.New()
			options.Journal.Forget()
		}
		var err error
		recorded, err = recording.Start(options.Record, options.Journal, program, options.Warn)
		if err != nil {
			return nil, err
		}
	}
	options.Host.Seed = program.Seed
	options.Host.Command = append([]string{jdk.Tool("java")}, program.JavaArguments()...)
	outside := host.New(options.Host)
	machine, err := vm.New(vm.Config{
		Program:         program,
		JDK:             jdk,
		Host:            outside,
		Journal:         options.Journal,
		Natives:         natives.All(),
		Strategy:        explore.New,
		Rules:           rules,
		StressCollector: options.StressCollector,
	})
	if err != nil {
		options.Journal.Finish("the machine could not be made")
		outside.Close()
		return nil, err
	}
	if recorded != nil {
		recorded.AwaitLaunch(machine)
	}
	r := &Runtime{Machine: machine, JNI: jni.New(machine)}
	r.C = ctarget.New(machine, r.JNI)
	if options.Tools != nil && options.Replay == nil {
		r.leaveTools = options.Tools.Add(attachapi.Target{Host: outside, Explain: options.Explain})
	}
	if program.Execution == launch.InterpretOnly {
		return r, nil
	}
	r.Compiler, err = jit.New(machine)
	switch {
	case err == nil:
		machine.SetCompiler(r.Compiler)
	case !errors.Is(err, jit.ErrUnsupported) || program.Execution == launch.CompileAlways:
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// FinishRecording completes the recording, if there is one.
func (r *Runtime) FinishRecording() {
	reason := "the debugger was closed"
	if code, exited := r.Machine.Exited(); exited {
		reason = fmt.Sprintf("the program exited with code %d", code)
	}
	r.Machine.Journal().Finish(reason)
}

// Close ends the program's dealings with the outside world and frees its memory.
func (r *Runtime) Close() error {
	if r.leaveTools != nil {
		r.leaveTools()
	}
	r.FinishRecording()
	r.C.Leave()
	r.JNI.Close()
	r.Machine.Host().Close()
	if r.Compiler == nil {
		return r.Machine.Close()
	}
	return errors.Join(r.Machine.Close(), r.Compiler.Close())
}

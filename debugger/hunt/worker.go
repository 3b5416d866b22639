package hunt

import (
	"context"
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

// A worker has one machine, which it takes back to the start of main for each run. Where a run has
// changed the outside world beyond that, by starting a process for instance, it boots another.
type worker struct {
	*search
	runtime *boot.Runtime // nil until it is needed
	main    *vm.Class
	start   vm.Checkpoint
	open    host.Mark
	// bootThreads is the highest ID among the threads that the JDK starts by itself.
	bootThreads int
	used        bool   // the machine has run on from start
	trial       *trial // the latest
	spoilt      bool
	source      func(linemap.File) []string
	output      output
	// recordIn, unless empty, is the file in which its first run is saved.
	recordIn string
	warn     func(string)
}

// endedEarly is the error for a program that did not come to main.
type endedEarly struct {
	output   []Chunk
	launched bool // it came to main, but not to where the seed takes effect
}

func (endedEarly) Error() string { return ErrNoMain.Error() }

func (w *worker) boot(ctx context.Context, seed uint64) error {
	input, err := w.openInput()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }() // the host has its own descriptor
	program := *w.program
	program.Seed = &seed
	w.runtime, err = boot.New(&program, boot.Options{
		Host:   host.Config{Stdin: input, Stdout: stream{&w.output, false}, Stderr: stream{&w.output, true}, Env: w.Env},
		Record: w.recordIn, Warn: w.warn, Tools: w.tools,
	})
	if err != nil {
		return err
	}
	m := w.runtime.Machine
	w.main = nil
	w.used = false
	w.spoilt = false
	arrived := false
	booting := m.Subscribe(vm.Listener{
		MainClass: func(main *vm.Class) {
			w.main = main
			w.bootThreads = m.Threads()[m.ThreadCount()-1].ID
			if program.SeedFrom == "" {
				arrived = true
				m.Stop()
			}
		},
		BetweenTurns: func(*vm.Thread) {
			if m.SeedIsDue() {
				arrived = true
				m.Stop()
			}
		},
	})
	defer booting.Cancel()
	if err := runUntil(ctx, m, func() bool { return arrived }); err != nil {
		return err
	}
	if !arrived {
		return endedEarly{w.output.take(), w.main != nil}
	}
	if w.source == nil {
		w.source = run.SourcesOf(w.program)
	}
	m.ExpectReruns()
	w.start, w.open = m.Save(), m.Host().Mark()
	return nil
}

// rewind leaves the machine just before the seed takes effect.
func (w *worker) rewind(ctx context.Context, seed uint64) error {
	if w.runtime != nil && w.used {
		m := w.runtime.Machine
		awaitsOutside := slices.ContainsFunc(m.Threads(), func(t *vm.Thread) bool { return t.Wait.Kind == vm.WaitIO })
		if !w.spoilt && !awaitsOutside && !m.OpenToC && m.Host().Rewind(w.open) {
			m.Restore(w.start)
			w.trial.cancel() // its probes are gone by now, so no code is compiled again
		} else if err := w.close(); err != nil {
			return err
		}
	}
	w.output.take()
	if w.runtime == nil {
		return w.boot(ctx, seed)
	}
	return nil
}

func (w *worker) run(ctx context.Context, p plan) (*outcome, error) {
	if err := w.rewind(ctx, p.seed); err != nil {
		return nil, err
	}
	w.used = true
	t := newTrial(w, p)
	w.trial = t
	if err := runUntil(ctx, t.Machine, func() bool { return t.over }); err != nil {
		return nil, fmt.Errorf("with seed %d: %w", p.seed, err)
	}
	return t.conclude(), nil
}

// runUntil runs a machine until its program exits, ctx ends, or it is stopped and done.
func runUntil(ctx context.Context, m *vm.Machine, done func() bool) error {
	defer context.AfterFunc(ctx, m.Pause)()
	for ctx.Err() == nil {
		err := m.Run()
		if _, exited := m.Exited(); err != nil || exited || done() {
			return err
		}
	}
	return ctx.Err()
}

func (w *worker) close() error {
	if w.runtime == nil {
		return nil
	}
	runtime := w.runtime
	w.runtime = nil
	return runtime.Close()
}

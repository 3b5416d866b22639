// Package hunt runs a program under many seeds until one makes it fail. It is not offered as API.
//
// Each worker boots one machine, takes a checkpoint just before the seed takes effect, and starts
// every run from there. A failure is then run again on a machine of its own, and its schedule is
// cut down to the thread switches that it needs.
package hunt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/internal/attachapi"
	"example.com/vmdbg/vm/launch"
)

// LastSeed is the greatest seed, since JSON holds no greater number exactly.
const LastSeed = 1<<53 - 1

// Seeds are First, First+Step and so on, as far as Last.
type Seeds struct{ First, Last, Step uint64 }

// Options are what a hunt needs beside its program.
type Options struct {
	Seeds Seeds
	// For and Runs limit the search, unless they are zero.
	For  time.Duration
	Runs int64
	// Workers is how many runs go on at once.
	Workers int
	Env     []string
	// Input names a file that each run gets as its standard input. Without it there is none.
	Input string
	// Record, unless empty, names the file that the failing run is saved in.
	Record string
	// Progress, unless nil, is kept up to date.
	Progress *Progress
}

// Progress is how far a hunt has come. Any goroutine may read it.
type Progress struct {
	Runs atomic.Int64
	// Explaining is set once a failure has been found.
	Explaining atomic.Bool
}

// Result is the outcome of a hunt.
type Result struct {
	// Found is nil if no run failed.
	Found *command.Found
	// Hang is the diagnosis of a failure that is a hang or a spin.
	Hang *command.Hang
	// Output is that of the failing run, or of a program that did not get as far as main.
	Output  []Chunk
	Summary command.Hunted
}

// ErrNoMain is the error for a program that ends before its main class is loaded. Its output says why.
var ErrNoMain = errors.New("the program ended before main")

type search struct {
	Options
	program *launch.Program
	tools   *attachapi.Listener
	// longest is the cost of the longest run that has ended well.
	longest atomic.Int64

	mutex   sync.Mutex
	taken   int64 // how many seeds have been handed out
	current []job // by worker
	failed  *outcome
	err     error
}

type job struct {
	seed   uint64
	cancel context.CancelFunc
}

// Program hunts until a run fails, the budget is spent or ctx ends. Of the seeds that fail it
// reports the first, however the workers share them out.
func Program(ctx context.Context, program *launch.Program, options Options) (Result, error) {
	if options.Progress == nil {
		options.Progress = &Progress{}
	}
	s := &search{Options: options, program: program, tools: attachapi.NewCatchingSignal()}
	defer s.tools.Close()
	began := time.Now()
	s.runWorkers(ctx)
	result := Result{Summary: command.Hunted{
		Runs: s.Progress.Runs.Load(), Seconds: time.Since(began).Seconds(), FirstSeed: s.Seeds.First, Interrupted: ctx.Err() != nil,
	}}
	if early, ok := errors.AsType[endedEarly](s.err); ok {
		return Result{Output: early.output}, ErrNoMain
	}
	if s.failed == nil {
		result.Summary.NextSeed = s.firstUnfinished()
		return result, s.err
	}
	s.Progress.Explaining.Store(true)
	if err := s.explain(ctx, &result); err != nil || s.Record == "" || ctx.Err() != nil {
		return result, err
	}
	return result, s.record(ctx)
}

func (s *search) runWorkers(ctx context.Context) {
	if s.For > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.For)
		defer cancel()
	}
	var workers sync.WaitGroup
	s.mutex.Lock()
	for i := range int(min(int64(s.Workers), s.planned())) {
		ctx, cancel := context.WithCancel(ctx)
		s.current = append(s.current, job{seed: noSeed, cancel: cancel})
		workers.Go(func() {
			defer cancel()
			s.stopFor(s.work(ctx, i))
		})
	}
	s.mutex.Unlock()
	workers.Wait()
}

const noSeed = math.MaxUint64

// planned is how many runs the options allow.
func (s *search) planned() int64 {
	count := int64((s.Seeds.Last-s.Seeds.First)/s.Seeds.Step + 1)
	if s.Runs > 0 {
		return min(count, s.Runs)
	}
	return count
}

func (s *search) work(ctx context.Context, number int) (err error) {
	w := &worker{search: s}
	defer func() { err = errors.Join(err, w.close()) }()
	for {
		seed, ok := s.take(number)
		if !ok {
			return nil
		}
		o, err := w.run(ctx, plan{seed: seed})
		switch {
		case err != nil && errors.Is(err, ctx.Err()):
			return nil
		case err != nil:
			return err
		}
		s.finish(o)
	}
}

func (s *search) take(worker int) (seed uint64, ok bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.current[worker].seed = noSeed
	if s.failed != nil || s.err != nil || s.taken == s.planned() {
		return 0, false
	}
	s.current[worker].seed = s.Seeds.First + uint64(s.taken)*s.Seeds.Step
	s.taken++
	return s.current[worker].seed, true
}

func (s *search) finish(o *outcome) {
	s.Progress.Runs.Add(1)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case o.failure == nil:
		s.longest.Store(max(s.longest.Load(), o.cost))
	case s.failed == nil || o.seed < s.failed.seed:
		s.failed = o
		for _, j := range s.current {
			if j.seed > o.seed {
				j.cancel()
			}
		}
	}
}

func (s *search) stopFor(err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err != nil && s.err == nil {
		s.err = err
		for _, j := range s.current {
			j.cancel()
		}
	}
}

// firstUnfinished is the seed at which another hunt would take this one up.
func (s *search) firstUnfinished() uint64 {
	seed := s.Seeds.First + uint64(s.taken)*s.Seeds.Step
	for _, j := range s.current {
		seed = min(seed, j.seed)
	}
	return seed
}

// explain confirms the failure on a machine that has run nothing else, and finds its switches.
func (s *search) explain(ctx context.Context, result *Result) (err error) {
	w := &worker{search: s}
	defer func() { err = errors.Join(err, w.close()) }()
	shown := s.failed
	found := &command.Found{Seed: shown.seed, Runs: int64((shown.seed-s.Seeds.First)/s.Seeds.Step + 1), Switches: []command.Switch{}}
	began := time.Now()
	again, err := w.run(ctx, plan{seed: shown.seed, thorough: true})
	switch {
	case ctx.Err() != nil:
		found.Unconfirmed, err = true, nil
	case err != nil:
		return err
	case again.failure.sameAs(shown.failure):
		shown, found.Repeats = again, true
		ctx, cancel := context.WithTimeout(ctx, s.reductionTime(time.Since(began)))
		defer cancel()
		if err = w.reduce(ctx, again, found); ctx.Err() != nil {
			err = nil
		}
	}
	f := shown.failure
	found.Kind, found.Threads, found.Summary, found.At, found.Code = f.kind, f.threads, f.summary, f.at, f.code
	if result.Found, result.Output = found, shown.output; f.findings != nil {
		result.Hang = &command.Hang{Findings: f.findings}
	}
	return err
}

// reductionTime is how long the switches are sought, given what a boot and one run have taken.
func (s *search) reductionTime(oneRun time.Duration) time.Duration {
	if s.For > 0 {
		return max(8*oneRun, 2*time.Second)
	}
	return max(30*oneRun, 30*time.Second)
}

func (s *search) openInput() (*os.File, error) {
	name := s.Input
	if name == "" {
		name = os.DevNull
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("the program's input: %w", err)
	}
	return file, nil
}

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
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/attachapi"
	"example.com/vmdbg/vm/launch"
)

// LastSeed is the greatest seed, since JSON holds no greater number exactly.
const LastSeed = 1<<53 - 1

// costsKept is how many runs' costs are remembered.
const costsKept = 4096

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
	// Races makes a data race a failure.
	Races bool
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
	// Race is the report of a failure that is a data race.
	Race *command.Race
	// Warnings tell of the races and orders of locking that have been seen, and were no failure.
	Warnings []command.Warning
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

	// Each scout's worker writes its element of scouted. Others read it once scoutsDone is closed.
	scouted    [scouts]hazards
	scoutsDone chan struct{}

	mutex      sync.Mutex
	scoutsOver int
	costs      []int64 // of the first runs that have ended well, by index
	taken      int64   // how many seeds have been handed out
	current    []job   // by worker
	failed     *outcome
	err        error
}

type job struct {
	index  int64 // of its run, from 0
	cancel context.CancelFunc
}

// Program hunts until a run fails, the budget is spent or ctx ends. Of the seeds that fail it
// reports the first, however the workers share them out.
func Program(ctx context.Context, program *launch.Program, options Options) (Result, error) {
	if options.Progress == nil {
		options.Progress = &Progress{}
	}
	s := &search{Options: options, program: program, scoutsDone: make(chan struct{}), tools: attachapi.NewCatchingSignal()}
	defer s.tools.Close()
	began := time.Now()
	s.runWorkers(ctx)
	result := Result{Summary: command.Hunted{
		Runs: s.Progress.Runs.Load(), Seconds: time.Since(began).Seconds(), FirstSeed: s.Seeds.First, Interrupted: ctx.Err() != nil,
	}}
	if early, ok := errors.AsType[endedEarly](s.err); ok {
		if program.SeedFrom != "" && early.launched {
			return Result{Output: early.output}, fmt.Errorf("the program ended before it came to %s", program.SeedFrom)
		}
		return Result{Output: early.output}, ErrNoMain
	}
	if s.failed == nil {
		result.Summary.NextSeed = s.firstUnfinished()
		result.Warnings = warningsOf(s.scouted[:])
		return result, s.err
	}
	s.Progress.Explaining.Store(true)
	if err := s.explain(ctx, &result); err != nil || s.Record == "" || ctx.Err() != nil {
		return result, err
	}
	if err := s.record(ctx); err != nil {
		return result, err
	}
	result.Found.Recording = s.Record
	return result, nil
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
		s.current = append(s.current, job{index: noRun, cancel: cancel})
		workers.Go(func() {
			defer cancel()
			s.stopFor(s.work(ctx, i))
		})
	}
	s.mutex.Unlock()
	workers.Wait()
}

const noRun = math.MaxInt64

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
		index, ok := s.take(number)
		if !ok {
			return nil
		}
		o, err := w.run(ctx, s.planOf(ctx, index))
		switch {
		case err != nil && errors.Is(err, ctx.Err()):
			return nil
		case err != nil:
			return err
		}
		o.index = index
		s.finish(o)
	}
}

func (s *search) take(worker int) (index int64, ok bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.current[worker].index = noRun
	if s.failed != nil || s.err != nil || s.taken == s.planned() {
		return 0, false
	}
	s.current[worker].index = s.taken
	s.taken++
	return s.current[worker].index, true
}

func (s *search) finish(o *outcome) {
	s.Progress.Runs.Add(1)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if o.index < scouts {
		s.scoutsOver++
		if s.scoutsOver == scouts {
			close(s.scoutsDone)
		}
	}
	switch {
	case o.failure == nil:
		s.longest.Store(max(s.longest.Load(), o.cost))
		if o.index < costsKept {
			s.costs = append(s.costs, make([]int64, max(int(o.index)+1-len(s.costs), 0))...)
			s.costs[o.index] = o.cost
		}
	case s.failed == nil || o.index < s.failed.index:
		s.failed = o
		for _, j := range s.current {
			if j.index > o.index {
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
	index := s.taken
	for _, j := range s.current {
		index = min(index, j.index)
	}
	return s.seedOf(index)
}

// explain confirms the failure on a machine that has run nothing else, and finds its switches.
func (s *search) explain(ctx context.Context, result *Result) (err error) {
	w := &worker{search: s}
	defer func() { err = errors.Join(err, w.close()) }()
	shown := s.failed
	found := &command.Found{Seed: shown.seed, Runs: shown.index + 1, Switches: []command.Switch{}}
	// Which later runs have ended is a matter of chance, and must not show in the report.
	if earlier := s.costs[:min(int64(len(s.costs)), shown.index)]; len(earlier) > 0 {
		s.longest.Store(slices.Max(earlier))
	}
	seen := append(slices.Clone(s.scouted[:min(shown.index, scouts)]), hazards{})
	began := time.Now()
	again, err := w.run(ctx, plan{seed: shown.seed, thorough: true, hazards: &seen[len(seen)-1]})
	switch {
	case ctx.Err() != nil:
		found.Unconfirmed = true
		err = nil
	case err != nil:
		return err
	case again.failure.sameAs(shown.failure):
		shown = again
		found.Repeats = true
		ctx, cancel := context.WithTimeout(ctx, s.reductionTime(time.Since(began)))
		defer cancel()
		err = w.reduce(ctx, again, found)
		if ctx.Err() != nil {
			err = nil
		}
	}
	f := shown.failure
	found.Kind = f.kind
	found.Threads = f.threads
	found.Summary = f.summary
	found.At = f.at
	found.Code = f.code
	result.Found = found
	result.Output = shown.output
	if f.findings != nil {
		result.Hang = &command.Hang{Findings: f.findings}
	}
	if f.race != nil {
		result.Race = &command.Race{Race: *f.race}
		return err
	}
	for i := range seen {
		if f.kind == string(hang.Deadlock) { // the order of locking is the failure itself
			seen[i].orders = nil
		}
	}
	result.Warnings = warningsOf(seen)
	return err
}

// reductionTime bounds the search for the switches, given what a boot and one run have taken. That search
// has a budget in ticks, which ends it sooner unless the runs spend their time waiting for the outside world.
func (s *search) reductionTime(oneRun time.Duration) time.Duration {
	if s.For > 0 {
		return max(16*oneRun, 10*time.Second)
	}
	return max(60*oneRun, time.Minute)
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

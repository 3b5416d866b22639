// Package profile finds where a program spends its time, and what it uses. Samples are kept as a
// pprof profile, from which the table and the flame graph are made, so all three serve for the
// program and for vmdbg itself.
//
// It is not offered as API.
package profile

import (
	"bytes"
	"errors"
	"io"
	"runtime/pprof"
	"time"

	"github.com/google/pprof/profile"

	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
)

// Config says what to measure.
type Config struct {
	Scope trace.Scope
	Stats bool // count exactly, which interprets all that is in scope
	VM    bool // sample vmdbg's own Go code rather than the program
	// PerfMap takes a line for each region of compiled code, unless it is nil.
	PerfMap io.Writer
}

// A Profiler measures one machine, on that machine's goroutine.
type Profiler struct {
	machine  *vm.Machine
	compiler *jit.Compiler // nil if there is none
	started  time.Time
	stop     func()
	stopInC  func() // nil if C is not sampled
	sampler  *sampler
	counter  *counter
	perfMap  *perfMap
	ownCode  *bytes.Buffer // Go's profile, under Config.VM
	err      error
}

// Start starts measuring a machine that has not run yet. The compiler may be nil.
func Start(machine *vm.Machine, compiler *jit.Compiler, config Config) *Profiler {
	filter := trace.NewFilter(machine, config.Scope)
	p := &Profiler{machine: machine, compiler: compiler, started: time.Now(), sampler: newSampler(filter)}
	if config.Stats {
		p.counter = startCounting(filter)
	}
	if config.PerfMap != nil && compiler != nil {
		p.perfMap = &perfMap{out: config.PerfMap, compiler: compiler}
	}
	if config.VM {
		p.ownCode = &bytes.Buffer{}
		p.err = pprof.StartCPUProfile(p.ownCode)
	}
	if !config.VM && machine.C != nil {
		p.sampler.observer = machine.C
		p.sampler.latestInC, p.stopInC = machine.C.Sample(period, p.sampler.takeInC)
	}
	p.stop = machine.Sample(&vm.Sampler{Period: period, Jitter: true, Take: func(t *vm.Thread, doing vm.Activity, elapsed time.Duration) {
		if !config.VM {
			p.sampler.take(t, doing, elapsed)
		}
		p.perfMap.tick(elapsed)
	}})
	return p
}

// Stop ends the measuring. The report is nil only if there are no samples to make it from.
func (p *Profiler) Stop() (*Report, error) {
	p.stop()
	if p.stopInC != nil {
		p.stopInC()
	}
	elapsed, samples := time.Since(p.started), p.sampler.profile
	samples.TimeNanos, samples.DurationNanos = p.started.UnixNano(), int64(elapsed)
	if p.ownCode != nil {
		pprof.StopCPUProfile()
		if p.err == nil {
			samples, p.err = profile.Parse(p.ownCode)
		}
		if p.err != nil {
			return nil, p.err
		}
	}
	report := newReport(samples, p.sampler.places)
	report.Program = p.machine.Program.Main
	report.Elapsed = elapsed
	report.OutOfScope = p.sampler.outOfScope
	report.Unmatched = p.sampler.filter.Unmatched()
	if p.counter != nil {
		p.sampler.filter.Cancel()
		report.Stats = p.counter.stats(p.compiler)
	}
	return report, errors.Join(p.err, p.perfMap.flush())
}

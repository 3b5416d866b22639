package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"
	"time"

	"example.com/vmdbg/vm/javatest"
)

const runLimit = 10 * time.Minute

// A sample is what a run cost. One that failed is NaN, which spreads to every
// figure made from it, so that no mean can leave a failure out.
type sample struct {
	seconds, mebibytes float64
}

// A trial makes one run and checks its result.
type trial func() (sample, error)

// compare runs the trials in turns, so that a busy spell slows them all, and
// returns the least cost of each. It reports failures and goes on.
func (b *bench) compare(trials ...trial) []sample {
	best := make([]sample, len(trials))
	for run := range b.runs {
		for i, try := range trials {
			if math.IsNaN(best[i].seconds) {
				continue
			}
			s, err := try()
			switch {
			case err != nil:
				fmt.Fprintln(os.Stderr, "bench:", err)
				best[i] = sample{math.NaN(), math.NaN()}
				b.failed = true
			case run == 0:
				best[i] = s
			default:
				best[i] = sample{min(best[i].seconds, s.seconds), min(best[i].mebibytes, s.mebibytes)}
			}
		}
	}
	return best
}

// command is a trial that runs argv in dir, and wants exit code 0 and output that accept likes.
func (b *bench) command(dir string, accept func(stdout string) bool, argv ...string) trial {
	return func() (sample, error) {
		ctx, cancel := context.WithTimeout(context.Background(), runLimit)
		defer cancel()
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir = dir
		cmd.Env = javatest.Env(b)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if err := resetPeakMemory(); err != nil {
			return sample{}, err
		}
		start := time.Now()
		err := cmd.Run()
		elapsed := time.Since(start)
		if err != nil {
			return sample{}, fmt.Errorf("%s: %w\n%.2000s", cmd, err, &stderr)
		}
		if !accept(stdout.String()) {
			return sample{}, fmt.Errorf("%s: wrong output:\n%.2000s", cmd, &stdout)
		}
		kibibytes := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		return sample{elapsed.Seconds(), float64(kibibytes) / 1024}, nil
	}
}

// resetPeakMemory keeps this process's peak out of a child's, which Linux starts at its parent's.
func resetPeakMemory() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func equals(want string) func(string) bool {
	return func(got string) bool { return got == want }
}

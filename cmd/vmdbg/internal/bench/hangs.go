package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

func (b *bench) hangs() {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Hanging.java"))
	header("From a hang's forming to its report, median", "No other threads", "10,000 parked threads")
	for _, c := range [][2]string{{"cycle", "A monitor cycle beside a busy thread"}, {"standstill", "No thread can act"}} {
		row(c[1], b.medianMillis(b.untilReported(classes, c[0], "0")), b.medianMillis(b.untilReported(classes, c[0], "10000")))
	}
	fmt.Println()
	classes = javatest.Compile(b, javatest.Glob(b, "bench/kernels/*.java")...)
	args := []string{kernelHeap, "-cp", classes, "Handoff", "2"}
	checksum := javatest.Java(b, args...).Stdout
	often := *b // the difference is smaller than the noise of a few long runs
	often.runs *= 10
	best := often.compare(b.inProcess(args, checksum, true), b.inProcess(args, checksum, false))
	b.failed = often.failed
	header(fmt.Sprintf("Processor time from main on, least of %d runs", often.runs), "Watching for hangs", "Not watching", "Ratio")
	row("Handoff, at scale 2", best[0].time(), best[1].time(), ratio(best[0].seconds/best[1].seconds))
}

// medianMillis is for a span whose start may be noticed late, which makes the least of them too short.
func (b *bench) medianMillis(try trial) string {
	var spans []float64
	for range b.runs {
		s, err := try()
		if err != nil {
			b.Fatalf("%v", err)
		}
		spans = append(spans, s.seconds)
	}
	slices.Sort(spans)
	return figure("%.1f ms", 1000*spans[len(spans)/2])
}

// untilReported times a run from its first output, which comes just before it hangs, to the hang event.
func (b *bench) untilReported(classes string, args ...string) trial {
	return func() (sample, error) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, b.vmdbg, append([]string{"run", "--json", "-cp", classes, "Hanging"}, args...)...)
		cmd.Env = javatest.Env(b)
		stdout, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			return sample{}, err
		}
		var formed, reported time.Time
		lines := bufio.NewScanner(stdout)
		lines.Buffer(nil, 1<<24)
		for lines.Scan() {
			if formed.IsZero() {
				formed = time.Now()
			} else if strings.HasPrefix(lines.Text(), `{"event":"hang"`) {
				reported = time.Now()
			}
		}
		err = cmd.Wait()
		if reported.IsZero() || cmd.ProcessState.ExitCode() != run.ExitHung {
			return sample{}, errors.Join(fmt.Errorf("%s reported no hang", cmd), err)
		}
		return sample{seconds: reported.Sub(formed).Seconds()}, nil
	}
}

// inProcess runs a program here, since no flag of vmdbg's switches all book-keeping off.
func (b *bench) inProcess(args []string, want string, watched bool) trial {
	return func() (sample, error) {
		program, err := launch.Parse(append([]string{"--jdk", b.jdk.Home}, args...), flag.NewFlagSet("", flag.ContinueOnError), os.Getenv)
		if err != nil {
			return sample{}, err
		}
		var stdout bytes.Buffer
		var machine *vm.Machine
		var start time.Duration
		code, err := run.Program(program, run.Options{Stdout: &stdout, Stderr: os.Stderr, Attach: func(m *vm.Machine, _ *jit.Compiler) {
			machine = m
			m.Subscribe(vm.Listener{MainClass: func(*vm.Class) {
				start = processorTime()
				if !watched {
					m.Mute()
				}
			}})
		}})
		elapsed := processorTime() - start
		if err != nil || code != 0 || stdout.String() != want {
			return sample{}, errors.Join(fmt.Errorf("%v ended with %d and printed %.2000s", args, code, &stdout), err)
		}
		machine.Host().Close()
		return sample{seconds: elapsed.Seconds()}, machine.Close()
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

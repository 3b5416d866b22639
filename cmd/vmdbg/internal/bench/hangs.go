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
	"strings"
	"time"

	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

func (b *bench) hangs() {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Hanging.java"))
	header("From a hang's forming to its report", "No other threads", "10,000 parked threads")
	for _, c := range [][2]string{{"cycle", "A monitor cycle beside a busy thread"}, {"standstill", "No thread can act"}} {
		best := b.compare(b.untilReported(classes, c[0], "0"), b.untilReported(classes, c[0], "10000"))
		row(c[1], figure("%.1f ms", 1000*best[0].seconds), figure("%.1f ms", 1000*best[1].seconds))
	}
	fmt.Println()
	classes = javatest.Compile(b, javatest.Glob(b, "bench/kernels/*.java")...)
	args := []string{kernelHeap, "-cp", classes, "Handoff", "10"}
	checksum := javatest.Java(b, args...).Stdout
	best := b.compare(b.inProcess(args, checksum, nil), b.inProcess(args, checksum, unwatch))
	header("Book-keeping, in this process", "Watching for hangs", "Not watching", "Ratio")
	row("Handoff", best[0].time(), best[1].time(), ratio(best[0].seconds/best[1].seconds))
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
		for lines.Buffer(nil, 1<<24); lines.Scan(); {
			if formed.IsZero() {
				formed = time.Now()
			} else if strings.HasPrefix(lines.Text(), `{"event":"hang"`) {
				reported = time.Now()
			}
		}
		if err := cmd.Wait(); reported.IsZero() || cmd.ProcessState.ExitCode() != run.ExitHung {
			return sample{}, errors.Join(fmt.Errorf("%s reported no hang", cmd), err)
		}
		return sample{seconds: reported.Sub(formed).Seconds()}, nil
	}
}

// unwatch takes away all the hooks that a run sets as main starts.
func unwatch(m *vm.Machine) { m.Hooks.MainClass = func(*vm.Class) { m.Hooks = vm.Hooks{} } }

// inProcess runs a program here, since no flag of vmdbg's switches all book-keeping off.
func (b *bench) inProcess(args []string, want string, change func(*vm.Machine)) trial {
	return func() (sample, error) {
		program, err := launch.Parse(append([]string{"--jdk", b.jdk.Home}, args...), flag.NewFlagSet("", flag.ContinueOnError), os.Getenv)
		if err != nil {
			return sample{}, err
		}
		var stdout bytes.Buffer
		var machine *vm.Machine
		start := time.Now()
		code, err := run.Program(program, run.Options{Stdout: &stdout, Stderr: os.Stderr, Attach: func(m *vm.Machine, _ *jit.Compiler) {
			if machine = m; change != nil {
				change(m)
			}
		}})
		elapsed := time.Since(start)
		if err != nil || code != 0 || stdout.String() != want {
			return sample{}, errors.Join(fmt.Errorf("%v ended with %d and printed %.2000s", args, code, &stdout), err)
		}
		machine.Host().Close()
		return sample{seconds: elapsed.Seconds()}, machine.Close()
	}
}

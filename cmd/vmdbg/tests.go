package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/vmdbg/cmd/vmdbg/internal/build"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/outfile"
	"example.com/vmdbg/ui/attach"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/launch"
)

const (
	testScreenHint = "This is the first test. c runs on, to a breakpoint or a failing assertion. q leaves this JVM and lets the build go on."
	testPromptHint = "This is the first test. continue stops at a failing assertion, and quit lets the build go on."
)

// A testRun is one build under vmdbg test.
type testRun struct {
	*debugFlags
	setup  build.Setup
	forks  *attach.Forks
	client *attach.Client

	inSession atomic.Bool
}

func (r *testRun) define(flags *flag.FlagSet) {
	r.defineAttached(flags)
	flags.Func("record", "save each test JVM's run in `FILE`, for replay, and open no debugger", setFileName(&r.record))
	flags.Func("jdk", "the `DIR` of the class library for the tests, if not the build's own choice", func(dir string) error {
		jdk, err := classpath.FindJDK(dir, os.Getenv)
		if err == nil {
			r.setup.JDK = jdk.Home
		}
		return err
	})
	for name, usage := range map[string]string{"seed": seedUsage, "timeout": timeoutUsage, "stuck": stuckUsage} {
		flags.Func(name, usage, func(value string) error {
			r.setup.RunFlags = append(r.setup.RunFlags, "--"+name+"="+value)
			return nil
		})
	}
}

func testMain(f *debugFlags, args []string) int {
	r := &testRun{debugFlags: f}
	flags := newFlags("test")
	r.define(flags)
	if err := flags.Parse(args); err != nil {
		return parseFailure(err, flags)
	}
	runFlags, _ := newRunFlags("run")
	if err := launch.CheckOptions(r.setup.RunFlags, runFlags); err != nil {
		return complain(exitUsage, err)
	}
	tool, err := build.ToolOf(flags.Args())
	if err != nil {
		return complain(exitUsage, err)
	}
	code, err := r.run(tool, flags.Args())
	if err != nil {
		return complain(exitFailure, err)
	}
	return code
}

// run returns the build's exit code.
func (r *testRun) run(tool build.Tool, words []string) (code int, err error) {
	if err := r.settleRecording(); err != nil {
		return 0, fmt.Errorf("cannot record: %w", err)
	}
	r.setup.Dir, err = os.MkdirTemp("", "vmdbg-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(r.setup.Dir)
	r.forks, err = attach.AwaitForks(r.record)
	if err != nil {
		return 0, err
	}
	defer r.forks.Close()
	r.setup.Address = r.forks.Address()
	cmd, err := tool.Command(words, r.setup)
	if err != nil {
		return 0, err
	}
	defer r.connectOutput(cmd)()
	code, sessions, err := r.follow(cmd)
	switch {
	case err != nil:
		return 0, err
	case r.forks.Started() == 0:
		fmt.Fprintln(os.Stderr, "vmdbg: the build has started no test JVM on vmdbg.", tool.Advice)
	case r.record != "":
		fmt.Fprintln(os.Stderr, "vmdbg: recorded for vmdbg replay:", strings.Join(r.forks.Recordings(), " "))
	case sessions == 0:
		fmt.Fprintln(os.Stderr, "vmdbg: no test method has run, so the debugger was not opened.")
	}
	return code, nil
}

// settleRecording checks the file now, since a build may hide what its test JVM says.
func (r *testRun) settleRecording() (err error) {
	if r.record == "" {
		return nil
	}
	r.record, err = filepath.Abs(r.record)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(r.record)); err != nil {
		return err
	}
	return outfile.Check(r.record, &launch.Program{})
}

// connectOutput gives the build's output its place beside the debugger, until its result is called.
func (r *testRun) connectOutput(cmd *exec.Cmd) (flush func()) {
	r.client = r.debugFlags.client()
	switch r.client.Form {
	case attach.Screen:
		r.client.Hint = testScreenHint
	case attach.Prompt:
		r.client.Hint = testPromptHint
	default:
	}
	// A daemon that the build leaves behind may keep the pipes open.
	cmd.WaitDelay = time.Second
	if !r.json {
		cmd.Stdout, cmd.Stderr = r.client.Beside(os.Stdout), r.client.Beside(os.Stderr)
		return func() {}
	}
	printer := command.NewPrinter(os.Stdout, os.Stderr, true)
	cmd.Stdout, cmd.Stderr = printer.ProgramOutput()
	return func() { _ = printer.Close() } // The build's exit code matters more.
}

// follow runs the build, and opens the debugger on each test JVM in turn.
func (r *testRun) follow(cmd *exec.Cmd) (code, sessions int, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, r.session.Interrupt(), syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)

	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT) // Under a guard, Ctrl-C comes both directly and through that.

	// In a group of its own, the build misses the Ctrl-C that pauses a test.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	runtime.LockOSThread() // Pdeathsig follows the thread.
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // Its state says more.
	}()
	// Once this context ends, there is no more debugging.
	wanted, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	go r.passSignals(signals, cmd.Process.Pid, giveUp)
	for {
		select {
		case <-ended:
			return exitCodeOf(cmd.ProcessState), sessions, nil
		case fork := <-r.forks.AtTests:
			if wanted.Err() != nil {
				fork.Dismiss()
				continue
			}
			sessions++
			killed := r.debugFork(wanted, fork)
			if killed {
				giveUp()
			}
		}
	}
}

func (r *testRun) debugFork(ctx context.Context, fork attach.Fork) (killed bool) {
	r.inSession.Store(true)
	defer r.inSession.Store(false)
	ending, err := r.client.Debug(ctx, fork)
	if err != nil {
		fmt.Fprintln(os.Stderr, "vmdbg:", err)
	}
	return ending.Killed
}

// passSignals gives the build each signal, except a Ctrl-C that is meant for the debugger.
func (r *testRun) passSignals(signals <-chan os.Signal, group int, giveUp func()) {
	for sig := range signals {
		if sig == r.session.Interrupt() {
			sig = syscall.SIGINT
		}
		if sig != syscall.SIGINT || !r.inSession.Load() {
			giveUp()
			_ = syscall.Kill(-group, sig.(syscall.Signal)) // It may have ended.
		}
	}
}

func exitCodeOf(state *os.ProcessState) int {
	status := state.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

package main

import (
	"context"
	"os"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

// A timedSession is a debugger whose commands must each end in the expected kind of stop.
type timedSession struct {
	*debugger.Session
	bench *bench
}

// startSession runs a program to its first stop, with the default flags.
func (b *bench) startSession(args ...string) timedSession {
	program, err := debugger.ParseProgram(append([]string{"--jdk", b.jdk.Home}, args...), nil)
	if err != nil {
		b.Fatalf("%v", err)
	}
	session, err := debugger.NewSession(program, debugger.Options{Stderr: os.Stderr})
	if err != nil {
		b.Fatalf("%v", err)
	}
	s := timedSession{session, b}
	s.seconds(context.Background(), debugger.ReasonEntry, s.Start)
	return s
}

func (s timedSession) seconds(ctx context.Context, want debugger.Reason, command func(context.Context) (*debugger.Stop, error)) float64 {
	began := time.Now()
	stop, err := command(ctx)
	if err != nil || stop.Reason != want {
		s.bench.Fatalf("got %+v and %v in place of a stop for %s", stop, err, want)
	}
	return time.Since(began).Seconds()
}

func (s timedSession) stepBack(kind debugger.StepKind) (seconds float64) {
	return s.seconds(context.Background(), debugger.ReasonStep, func(ctx context.Context) (*debugger.Stop, error) { return s.StepBack(ctx, kind, 1) })
}

// runTo times a run, in either direction, to a temporary breakpoint.
func (s timedSession) runTo(run func(context.Context) (*debugger.Stop, error), location, condition string) (seconds float64) {
	_, err := s.Break(debugger.BreakpointRequest{Location: location, Temporary: true, Trigger: debugger.Trigger{Condition: condition}})
	if err != nil {
		s.bench.Fatalf("%v", err)
	}
	return s.seconds(context.Background(), debugger.ReasonBreakpoint, run)
}

// past measures what could make going back slow: a large heap, and a condition that calls a method.
func (b *bench) past() {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Past.java"))
	header("Going back", "Time", "Forward", "Ratio")
	b.pastOfLargeHeap(classes)
	b.pastOfCallingCondition(classes)
}

func rowBesideForward(name string, back, forward float64) {
	row(name, figure("%.3f s", back), figure("%.3f s", forward), figure("%.3f", back/forward))
}

func (b *bench) pastOfLargeHeap(classes string) {
	s := b.startSession("-cp", classes, "Past", "heap", "2048")
	defer s.Close()
	forward := s.runTo(s.Continue, "Past.done", "")
	rowBesideForward("2 GiB live: the first `rev step`", s.stepBack(debugger.StepLine), forward)
	var slowest float64
	for range 3 {
		slowest = max(slowest, s.stepBack(debugger.StepLine))
	}
	rowBesideForward("the slowest of the next three", slowest, forward)
}

// pastOfCallingCondition has a session for each direction, since a call in the present becomes part of history.
func (b *bench) pastOfCallingCondition(classes string) {
	args := []string{"-cp", classes, "Past", "calls", "100000"}
	present := b.startSession(args...)
	defer present.Close()
	forward := present.runTo(present.Continue, "Past.add", `name.endsWith("last")`)
	past := b.startSession(args...)
	defer past.Close()
	past.runTo(past.Continue, "Past.done", "")
	rowBesideForward("100,000 tests of a calling condition", past.runTo(past.ContinueBack, "Past.add", `name.endsWith("first")`), forward)
}

package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

// history runs each kernel and workload to its end in the debugger, with history and without.
func (b *bench) history() {
	header("Program", "Time", "Ratio to no history", "Memory", "Ratio to no history")
	with := []string{b.vmdbg, "--batch", "--ex", "continue"}
	without := append(slices.Clone(with), "--history", "off")
	finishes := func(output string) func(string) bool {
		return func(got string) bool { return strings.Contains(got, output+"The program exited with code 0.") }
	}
	var ratios []float64
	measure := func(name string, run func(launcher []string) trial) {
		if b.wants(name) {
			best := b.compare(run(with), run(without))
			ratios = append(ratios, best[0].seconds/best[1].seconds)
			row(name, best[0].time(), ratio(best[0].seconds/best[1].seconds), best[0].memory(), ratio(best[0].mebibytes/best[1].mebibytes))
		}
	}
	names, classes := b.kernelClasses()
	for _, name := range names {
		args := []string{kernelHeap, "-cp", classes, name, "10"}
		measure(name, func(launcher []string) trial {
			return b.command("", finishes(javatest.Java(b, args...).Stdout), slices.Concat(launcher, args)...)
		})
	}
	for _, w := range javatest.Workloads(b) {
		measure(w.Name, func(launcher []string) trial { return b.workloadWith(w, finishes(w.Expected), launcher) })
	}
	if len(ratios) > 1 {
		row("Geometric mean", "", ratio(geometricMean(ratios)), "", "")
	}
}

const stepSamples = 5

// backwards pauses each kernel after ten seconds. It gives the median and the worst time of each kind of
// step back, each as the first after a run.
func (b *bench) backwards() {
	header("Kernel, after 10 s", "`rev stepi`", "`rev step`", "`rev next`", "Checkpoints", "History")
	names, classes := b.kernelClasses()
	for _, name := range names {
		if b.wants(name) {
			row(append([]string{name}, b.stepsBack(kernelHeap, "-cp", classes, name, "1000")...)...)
		}
	}
}

func (b *bench) stepsBack(args ...string) (cells []string) {
	session := b.startSession(args...)
	defer session.Close()
	running := 10 * time.Second
	for _, kind := range []debugger.StepKind{debugger.StepInstruction, debugger.StepLine, debugger.NextLine} {
		var times []float64
		for range stepSamples {
			ctx, cancel := context.WithTimeout(context.Background(), running)
			session.seconds(ctx, debugger.ReasonPause, session.Continue)
			cancel()
			times = append(times, 1000*session.stepBack(kind))
			running = 300 * time.Millisecond
		}
		slices.Sort(times)
		cells = append(cells, figure("%.0f ms", times[stepSamples/2])+figure(" (%.0f)", slices.Max(times)))
	}
	history := session.History(1)
	return append(cells, figure("%.0f", float64(history.Checkpoints)), figure("%.0f MiB", float64(history.Bytes>>20)))
}

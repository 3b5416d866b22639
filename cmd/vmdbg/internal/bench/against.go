package main

// With -against, a commit of vmdbg takes the place of the peers. Each row is one command line, which
// the two binaries run in turns.

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/javatest"
)

// A match is a row: one job, for whichever binary.
type match struct {
	name string
	// short jobs are run ten times as often, since their noise is a larger share.
	short bool
	trial func(vmdbg string) trial
}

// matchesOf gives the rows of each section that can be measured against a commit.
func (b *bench) matchesOf(section string) []match {
	switch section {
	case "jit":
		return b.kernelMatches("10", nil, "run")
	case "interpreter":
		return b.kernelMatches("1", nil, "run", "-Xint")
	case "startup":
		return b.startupMatches()
	case "debugging":
		return b.debuggingMatches()
	case "history":
		return slices.Concat(b.kernelMatches("10", []string{"Handoff", "Maps", "Trees"}, "--batch", "--ex", "continue"),
			b.workloadMatches([]string{"h2", "jackson", "rhino"}, "--batch", "--ex", "continue"))
	case "backwards":
		return b.kernelMatches("2", []string{"Dispatch", "Maps"}, "--batch", "--ex", "continue", "--ex", "rev continue", "--ex", "continue")
	case "hangs":
		return b.hangMatches()
	case "hunt":
		return b.huntMatches()
	case "profiling":
		return b.kernelMatches("10", []string{"Dispatch", "Streams"}, "profile")
	case "workloads":
		return b.workloadMatches(nil, "run")
	case "tracing":
		return b.tracingMatches()
	case "jni":
		return b.jniMatches()
	case "scale":
		return b.scaleMatches()
	}
	return nil
}

func (b *bench) against(commit string, chosen []section) {
	older := javatest.BinaryOf(b, commit)
	fmt.Printf("The other side is commit %s.\n\n", commit)
	header("Section", "Row", "Today", commit, "Ratio", "Ratio of memory")
	for _, s := range chosen {
		var times, memories []float64
		for _, m := range b.matchesOf(s.name) {
			if !b.wants(m.name) {
				continue
			}
			today, then := b.play(m, older)
			time, memory := today.seconds/then.seconds, today.mebibytes/then.mebibytes
			times = append(times, time)
			memories = append(memories, memory)
			row(s.name, m.name, today.time(), then.time(), ratio(time), ratio(memory))
		}
		if len(times) > 0 {
			row("**"+s.name+"**", "geometric mean", "", "", "**"+ratio(geometricMean(times))+"**", ratio(geometricMean(memories)))
		}
	}
}

func (b *bench) play(m match, older string) (today, then sample) {
	if m.short {
		defer func(runs int) { b.runs = runs }(b.runs)
		b.runs *= 10
	}
	best := b.compare(m.trial(b.vmdbg), m.trial(older))
	return best[0], best[1]
}

// printing is a row whose standard output must contain what want returns. That is asked only if the row is run.
func (b *bench) printing(name string, want func() string, args ...string) match {
	return match{name: name, trial: func(vmdbg string) trial {
		return b.command("", contains(want()), append([]string{vmdbg}, args...)...)
	}}
}

// likeJava is a row that prints what the program does under java.
func (b *bench) likeJava(name string, launcher []string, program ...string) match {
	return b.printing(name, func() string { return javatest.Java(b, program...).Stdout }, slices.Concat(launcher, program)...)
}

func text(want string) func() string { return func() string { return want } }

func contains(want string) func(string) bool {
	return func(got string) bool { return strings.Contains(got, want) }
}

// kernelMatches takes all kernels if names is nil.
func (b *bench) kernelMatches(scale string, names []string, launcher ...string) (matches []match) {
	all, classes := b.kernelClasses()
	if names == nil {
		names = all
	}
	for _, name := range names {
		matches = append(matches, b.likeJava(name, launcher, kernelHeap, "-cp", classes, name, scale))
	}
	return matches
}

// workloadMatches takes all workloads if names is nil.
func (b *bench) workloadMatches(names []string, launcher ...string) (matches []match) {
	for _, w := range javatest.Workloads(b) {
		if names == nil || slices.Contains(names, w.Name) {
			matches = append(matches, match{name: w.Name, trial: func(vmdbg string) trial {
				return b.workloadWith(w, contains(w.Expected), append([]string{vmdbg}, launcher...))
			}})
		}
	}
	return matches
}

func (b *bench) startupMatches() []match {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Hello.java"))
	run := b.likeJava("run", []string{"run"}, "-cp", classes, "Hello")
	debug := b.printing("first-stop", text("Hello.main"), "--batch", "-cp", classes, "Hello")
	run.short, debug.short = true, true
	return []match{run, debug}
}

func (b *bench) debuggingMatches() (matches []match) {
	classes := javatest.Compile(b, javatest.Glob(b, "bench/debugging/*.java")...)
	session := func(name, stop string, commands ...string) match {
		args := []string{"--batch", "-cp", classes}
		for _, command := range commands {
			args = append(args, "--ex", command)
		}
		return b.printing(name, text(stop), append(args, "Orders", strconv.Itoa(manyOrders))...)
	}
	for _, r := range requests() {
		matches = append(matches, session(r.name, r.stop, r.commands...))
	}
	return append(matches, session("step", "step in", "tbreak Orders.processAll", "continue", fmt.Sprint("stepi ", manySteps)))
}

func (b *bench) hangMatches() (matches []match) {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Hanging.java"))
	for _, kind := range []string{"cycle", "standstill"} {
		matches = append(matches, b.printing(kind, text(`"reason":"hang"`),
			"--batch", "--json", "--history", "off", "--ex", "continue", "-cp", classes, "Hanging", kind, "10000"))
	}
	return matches
}

func (b *bench) huntMatches() (matches []match) {
	classes := javatest.Compile(b, javatest.Glob(b, "hunt/rare/*.java")...)
	for _, name := range []string{"FolderMove", "TokenHolder"} {
		matches = append(matches, b.printing(name, text(`"event":"hunted"`), "hunt", "--json", "--runs", "1000", "-cp", classes, name))
	}
	return matches
}

func (b *bench) tracingMatches() []match {
	classes := javatest.Compile(b, javatest.Glob(b, "bench/debugging/*.java")...)
	return []match{
		b.likeJava("text", []string{"trace", "--out", os.DevNull}, "-cp", classes, "Orders", "1000000"),
		b.likeJava("ring", []string{"--batch", "--ex", "trace calls", "--ex", "continue"}, "-cp", classes, "Orders", "50000000"),
	}
}

// scaleMatches takes a tenth of each load.
func (b *bench) scaleMatches() (matches []match) {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Scale.java"))
	for _, l := range loads {
		jdk := javatest.JDK(b, l.release)
		program := []string{l.heap, "-cp", classes, "Scale", l.name, strconv.Itoa(l.large / 10)}
		want := func() string { return javatest.JavaWith(b, jdk, program...).Stdout }
		matches = append(matches, b.printing(l.name, want, append([]string{"run", "--jdk", jdk.Home}, program...)...))
	}
	return matches
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/javatest"
)

// driver calls a program's main again and again. It prints the program's output, and then the median
// nanoseconds of the last rounds.
const driver = "Warmed"

// repeatable are the workloads whose main can run many times in one JVM.
var repeatable = []string{"ecj", "jackson", "rhino", "saxon"}

func (b *bench) warmedKernels() {
	const seconds = "3"
	sources := javatest.Glob(b, "bench/steady/*.java")
	classes := javatest.Compile(b, sources...)
	table := b.newWarmedTable("Kernel")
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".java")
		if name != driver && b.wants(name) {
			checksum := javatest.Java(b, "-cp", classes, name).Stdout
			table.measure(name, "", checksum, kernelHeap, "-cp", classes, driver, seconds, name)
		}
	}
	table.finish()
}

func (b *bench) warmedWorkloads() {
	const seconds = "25"
	defer func(runs int) { b.runs = runs }(b.runs)
	b.runs = 1 // each has hundreds of rounds
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/steady/"+driver+".java"))
	table := b.newWarmedTable("Program")
	for _, w := range javatest.Workloads(b) {
		if !slices.Contains(repeatable, w.Name) || !b.wants(w.Name) {
			continue
		}
		dir, err := os.MkdirTemp("", "vmdbg-bench-")
		if err != nil {
			b.Fatalf("%v", err)
		}
		defer os.RemoveAll(dir)
		w.Prepare(b, dir)
		path := slices.Index(w.Args, "-cp") + 1
		ours := []string{classes + ":" + w.Args[path], "-Xmx1g", driver, seconds}
		args := slices.Concat(w.Args[:path], ours, w.Args[path+1:])
		if script := slices.Index(args, "job.js"); script >= 0 {
			// Rhino's shell keeps a list of the files that it has been given, and would run them all in each round.
			args = slices.Replace(args, script, script+1, "-e", "load('job.js')")
		}
		table.measure(w.Name, dir, w.Expected, args...)
	}
	table.finish()
}

// A warmedTable compares the time of one round with that under plain java.
type warmedTable struct {
	*bench
	ratios []float64
}

func (b *bench) newWarmedTable(subject string) *warmedTable {
	header(subject, "A round under vmdbg", "Under `java`", "Ratio")
	return &warmedTable{bench: b}
}

func (t *warmedTable) measure(name, dir, output string, args ...string) {
	best := t.compare(
		t.round(dir, output, slices.Concat([]string{t.vmdbg, "run"}, args)),
		t.round(dir, output, slices.Concat([]string{t.java}, args)),
	)
	ours, peer := best[0].seconds, best[1].seconds
	t.ratios = append(t.ratios, ours/peer)
	row(name, figure("%.3g ms", 1000*ours), figure("%.3g ms", 1000*peer), ratio(ours/peer))
}

func (t *warmedTable) finish() {
	if len(t.ratios) > 1 {
		row("Geometric mean", "", "", ratio(geometricMean(t.ratios)))
	}
}

// round is a trial of a command that runs the driver. Its time is that of one round.
func (b *bench) round(dir, output string, argv []string) trial {
	return func() (sample, error) {
		var last string
		s, err := b.command(dir, func(stdout string) (ok bool) {
			last, ok = strings.CutPrefix(stdout, output)
			return ok
		}, argv...)()
		if err != nil {
			return s, err
		}
		nanoseconds, err := strconv.ParseFloat(strings.TrimSpace(last), 64)
		if err != nil {
			return s, fmt.Errorf("%s: %w", argv[0], err)
		}
		s.seconds = nanoseconds / 1e9
		return s, nil
	}
}

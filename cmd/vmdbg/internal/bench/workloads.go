package main

import (
	"os"
	"slices"

	"example.com/vmdbg/vm/javatest"
)

func (b *bench) workloads() {
	header("Program", "Time", "Ratio to `java -Xint`", "Ratio to `java`", "Memory", "Ratio to `java`")
	var overInterpreted, overJava, memories []float64
	for _, w := range javatest.Workloads(b) {
		if !b.wants(w.Name) {
			continue
		}
		best := b.compare(b.workload(w, b.vmdbg, "run"), b.workload(w, b.java, "-Xint"), b.workload(w, b.java))
		ours, interpreted, java := best[0], best[1], best[2]
		time, memory := ours.seconds/interpreted.seconds, ours.mebibytes/java.mebibytes
		overInterpreted = append(overInterpreted, time)
		overJava = append(overJava, ours.seconds/java.seconds)
		memories = append(memories, memory)
		row(w.Name, ours.time(), ratio(time), ratio(ours.seconds/java.seconds), ours.memory(), ratio(memory))
	}
	if len(memories) > 1 {
		row("Geometric mean", "", ratio(geometricMean(overInterpreted)), ratio(geometricMean(overJava)), "", ratio(geometricMean(memories)))
	}
}

func (b *bench) memory() {
	header("Program", "Heap", "Memory", "Under `java`", "Ratio")
	for _, w := range javatest.LargePrograms(b) {
		if !b.wants(w.Name) {
			continue
		}
		best := b.compare(b.workload(w, b.vmdbg, "run"), b.workload(w, b.java))
		ours, java := best[0], best[1]
		row(w.Name, "`"+w.Args[0]+"`", ours.memory(), java.memory(), ratio(ours.mebibytes/java.mebibytes))
	}
}

func (b *bench) workload(w javatest.Workload, launcher ...string) trial {
	return b.workloadWith(w, equals(w.Expected), launcher)
}

// workloadWith gives each run a fresh folder, since the jobs leave files behind.
func (b *bench) workloadWith(w javatest.Workload, accept func(stdout string) bool, launcher []string) trial {
	return func() (sample, error) {
		dir, err := os.MkdirTemp("", "vmdbg-bench-")
		if err != nil {
			return sample{}, err
		}
		defer os.RemoveAll(dir)
		w.Prepare(b, dir)
		return b.command(dir, accept, slices.Concat(launcher, w.Args)...)()
	}
}

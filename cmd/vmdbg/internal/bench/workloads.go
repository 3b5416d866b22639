package main

import (
	"os"
	"slices"

	"example.com/vmdbg/vm/javatest"
)

func (b *bench) workloads() {
	header("Workload", "`vmdbg run`", "`java -Xint`", "Time ratio", "`vmdbg run`", "`java`", "Memory ratio")
	var times, memories []float64
	for _, w := range javatest.Workloads(b) {
		if !b.wants(w.Name) {
			continue
		}
		best := b.compare(b.workload(w, b.vmdbg, "run"), b.workload(w, b.java, "-Xint"), b.workload(w, b.java))
		ours, interpreted, java := best[0], best[1], best[2]
		time, memory := ours.seconds/interpreted.seconds, ours.mebibytes/java.mebibytes
		times, memories = append(times, time), append(memories, memory)
		row(w.Name, ours.time(), interpreted.time(), ratio(time), ours.memory(), java.memory(), ratio(memory))
	}
	if len(times) > 1 {
		row("Geometric mean", "", "", ratio(geometricMean(times)), "", "", ratio(geometricMean(memories)))
	}
}

// workload gives each run a fresh folder, since the jobs leave files behind.
func (b *bench) workload(w javatest.Workload, launcher ...string) trial {
	return func() (sample, error) {
		dir, err := os.MkdirTemp("", "vmdbg-bench-")
		if err != nil {
			return sample{}, err
		}
		defer os.RemoveAll(dir)
		w.Prepare(b, dir)
		return b.command(dir, equals(w.Expected), slices.Concat(launcher, w.Args)...)()
	}
}

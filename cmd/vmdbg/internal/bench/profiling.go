package main

import (
	"path/filepath"
	"strings"

	"example.com/vmdbg/vm/javatest"
)

// profiling is what sampling costs each kernel.
func (b *bench) profiling() {
	const scale = "10"
	sources := javatest.Glob(b, "bench/kernels/*.java")
	classes := javatest.Compile(b, sources...)
	header("Kernel, at scale "+scale, "`vmdbg profile`", "`vmdbg run`", "Ratio")
	var ratios []float64
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".java")
		if !b.wants(name) {
			continue
		}
		checksum := equals(javatest.Java(b, kernelHeap, "-cp", classes, name, scale).Stdout)
		best := b.compare(
			b.command("", checksum, b.vmdbg, "profile", kernelHeap, "-cp", classes, name, scale),
			b.command("", checksum, b.vmdbg, "run", kernelHeap, "-cp", classes, name, scale),
		)
		ratios = append(ratios, best[0].seconds/best[1].seconds)
		row(name, best[0].time(), best[1].time(), ratio(best[0].seconds/best[1].seconds))
	}
	if len(ratios) > 1 {
		row("Geometric mean", "", "", ratio(geometricMean(ratios)))
	}
}

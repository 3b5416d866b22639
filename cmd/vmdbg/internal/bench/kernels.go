package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"example.com/vmdbg/vm/javatest"
)

// kernelHeap is the same for both sides. Without a limit HotSpot spends most of
// Trees touching fresh pages, which would flatter vmdbg.
const kernelHeap = "-Xmx256m"

func (b *bench) compiledKernels()    { b.kernels("10", "-Xmixed", "-Xmixed") }
func (b *bench) interpretedKernels() { b.kernels("1", "-Xint", "-zero") }

// kernels checks each checksum against the one that plain java prints.
func (b *bench) kernels(scale, ourOption, peerOption string) {
	names, classes := b.kernelClasses()
	header("Kernel, at scale "+scale, fmt.Sprintf("`vmdbg run %s`", ourOption), fmt.Sprintf("`java %s`", peerOption), "Ratio")
	var ratios []float64
	for _, name := range names {
		if !b.wants(name) {
			continue
		}
		checksum := equals(javatest.Java(b, kernelHeap, "-cp", classes, name, scale).Stdout)
		best := b.compare(
			b.command("", checksum, b.vmdbg, "run", ourOption, kernelHeap, "-cp", classes, name, scale),
			b.command("", checksum, b.java, peerOption, kernelHeap, "-cp", classes, name, scale),
		)
		ours, peer := best[0], best[1]
		ratios = append(ratios, ours.seconds/peer.seconds)
		row(name, ours.time(), peer.time(), ratio(ours.seconds/peer.seconds))
	}
	if len(ratios) > 1 {
		row("Geometric mean", "", "", ratio(geometricMean(ratios)))
	}
}

func (b *bench) kernelClasses() (names []string, classes string) {
	sources := javatest.Glob(b, "bench/kernels/*.java")
	for _, source := range sources {
		names = append(names, strings.TrimSuffix(filepath.Base(source), ".java"))
	}
	return names, javatest.Compile(b, sources...)
}

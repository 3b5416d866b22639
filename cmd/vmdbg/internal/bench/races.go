package main

import "example.com/vmdbg/vm/javatest"

// races gives what the race detector costs on the workloads.
func (b *bench) races() {
	header("Program", "Time with `--races`", "Ratio to without", "Memory", "Ratio to without")
	for _, w := range javatest.Workloads(b) {
		if !b.wants(w.Name) {
			continue
		}
		best := b.compare(b.workload(w, b.vmdbg, "run", "--races"), b.workload(w, b.vmdbg, "run"))
		with, without := best[0], best[1]
		row(w.Name, with.time(), ratio(with.seconds/without.seconds), with.memory(), ratio(with.mebibytes/without.mebibytes))
	}
}

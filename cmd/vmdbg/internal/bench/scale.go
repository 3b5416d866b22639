package main

import (
	"fmt"
	"strconv"

	"example.com/vmdbg/vm/javatest"
)

// A load is something of which bench/Scale.java can hold or make any number.
type load struct {
	name, unit string
	large      int
	release    int
	heap       string
}

var loads = []load{
	{"classes", "classes, each in its own loader", 100_000, javatest.DefaultRelease, "-Xmx1g"},
	{"threads", "platform threads", 10_000, javatest.DefaultRelease, "-Xmx1g"},
	{"virtual", "virtual threads, on JDK 25", 100_000, 25, "-Xmx1g"},
	{"live", "MiB of live objects", 2_050, javatest.DefaultRelease, "-Xmx3g"},
	{"garbage", "MiB allocated under `-Xmx64m`", 10_240, javatest.DefaultRelease, "-Xmx64m"},
}

// scale shows what ten times the load costs. Start-up is included, which lowers the growth of cheap loads.
func (b *bench) scale() {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Scale.java"))
	header("Load", "Time", "Growth", "Ratio to `java`", "Memory", "Growth", "Ratio to `java`")
	for _, l := range loads {
		if !b.wants(l.name) {
			continue
		}
		jdk := javatest.JDK(b, l.release)
		run := func(n int, command ...string) trial {
			args := []string{l.heap, "-cp", classes, "Scale", l.name, strconv.Itoa(n)}
			return b.command("", equals(javatest.JavaWith(b, jdk, args...).Stdout), append(command, args...)...)
		}
		ours := []string{b.vmdbg, "run", "--jdk", jdk.Home}
		best := b.compare(run(l.large, ours...), run(l.large/10, ours...), run(l.large, jdk.Tool("java")))
		large, tenth, java := best[0], best[1], best[2]
		row(fmt.Sprint(l.large, " ", l.unit),
			large.time(), ratio(large.seconds/tenth.seconds), ratio(large.seconds/java.seconds),
			large.memory(), ratio(large.mebibytes/tenth.mebibytes), ratio(large.mebibytes/java.mebibytes))
	}
}

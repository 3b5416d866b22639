package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/javatest"
)

const callsPerOrder = 3

// tracing takes each cost as the difference between a run that traces and one that does not. The
// ways differ a thousandfold, so each has its own number of calls.
func (b *bench) tracing() {
	classes := javatest.Compile(b, javatest.Glob(b, "bench/debugging/*.java")...)
	ours := func(orders int, args ...string) trial {
		program := []string{"-cp", classes, "Orders", strconv.Itoa(orders)}
		total := javatest.Java(b, program...).Stdout
		return b.command("", func(got string) bool { return strings.Contains(got, total) }, slices.Concat([]string{b.vmdbg}, args, program)...)
	}
	peer := func(orders int, scenario string) trial { // it checks its own count of events
		return b.command("", func(got string) bool { return strings.HasPrefix(got, scenario) }, b.java, "-cp", classes, "JdiPeer", scenario, strconv.Itoa(orders))
	}
	toStream := func(orders int, format string) trial {
		return ours(orders, "trace", "--format", format, "--out", os.DevNull)
	}
	const peerOrders, streamOrders, ringOrders = 50_000, 1_000_000, 50_000_000
	ways := []struct {
		name             string
		orders           int
		traced, untraced trial
	}{
		{"HotSpot, `JdiPeer trace-calls`", peerOrders, peer(peerOrders, "trace-calls"), peer(peerOrders, "none")},
		{"`vmdbg trace`, call and return as text", streamOrders, toStream(streamOrders, "text"), ours(streamOrders, "run")},
		{"the same, a tenth as long", streamOrders / 10, toStream(streamOrders/10, "text"), ours(streamOrders/10, "run")},
		{"as JSON Lines", streamOrders, toStream(streamOrders, "json"), ours(streamOrders, "run")},
		{"`trace calls` into the ring", ringOrders,
			ours(ringOrders, "--batch", "--ex", "trace calls", "--ex", "continue"), ours(ringOrders, "--batch", "--ex", "continue")},
	}
	header("Way", "Calls", "Traced", "Untraced", "A call", "Ratio to HotSpot", "Memory")
	var hotSpot float64
	for i, way := range ways {
		best, calls := b.compare(way.traced, way.untraced), way.orders*callsPerOrder
		nanos, memory := (best[0].seconds-best[1].seconds)*1e9/float64(calls), best[0].memory()
		if i == 0 {
			hotSpot, memory = nanos, "" // that of two processes
		}
		row(way.name, fmt.Sprint(calls), best[0].time(), best[1].time(), figure("%.0f ns", nanos), figure("%.4f", nanos/hotSpot), memory)
	}
}

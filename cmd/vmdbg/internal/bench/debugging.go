package main

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/javatest"
)

const (
	manyOrders = 1_000_000_000
	manySteps  = 1_000_000
)

// A request is something set in Orders, with the stop at which it ends.
type request struct {
	name       string
	peerOrders int
	stop       string
	commands   []string
}

func requests() []request {
	return []request{
		{"method-breakpoint", 500_000, "breakpoint 1 in Orders$Report.publish", []string{"break Orders$Report.*", "continue"}},
		{"conditional", 5_000, "breakpoint 1 in Orders.price", []string{fmt.Sprint("break Orders.price if id == ", manyOrders-1), "continue"}},
		{"frame-pop", 2_000_000, "in Orders.processAll @28", []string{"tbreak Orders.processAll", "continue", "framepop", "continue"}},
		{"watch", 2_000_000, "in Orders$Ledger.close", []string{"watch Orders$Ledger.closing", "continue"}},
	}
}

// debugging runs Orders under each request, beside vmdbg with nothing set and beside JdiPeer.
func (b *bench) debugging() {
	classes := javatest.Compile(b, javatest.Glob(b, "bench/debugging/*.java")...)
	session := func(orders int, want string, commands ...string) trial {
		argv := []string{b.vmdbg, "--batch", "-cp", classes}
		for _, command := range commands {
			argv = append(argv, "--ex", command)
		}
		return b.command("", func(out string) bool { return strings.Contains(out, want) }, append(argv, "Orders", strconv.Itoa(orders))...)
	}
	perUnit := func(scenario string, n int) float64 { return b.jdiTime(classes, scenario, n) }

	header("Request", "Time", "Ratio to no request", "Speed-up over HotSpot")
	for _, s := range requests() {
		if b.wants(s.name) {
			best := b.compare(session(manyOrders, s.stop, s.commands...), session(manyOrders, "exited with code 0", "continue"))
			row(s.name, best[0].time(), ratio(best[0].seconds/best[1].seconds), times(perUnit(s.name, s.peerOrders)/(best[0].seconds/manyOrders)))
		}
	}
	if b.wants("step") {
		steps := func(n int) trial {
			return session(manyOrders, "step in", "tbreak Orders.processAll", "continue", fmt.Sprint("stepi ", n))
		}
		best := b.compare(steps(manySteps), steps(1))
		each := (best[0].seconds - best[1].seconds) / manySteps
		row("`stepi 1000000`", figure("%.0f ns a step", each*1e9), "", times(perUnit("step", 5_000)/each)+" per step")
	}
}

func times(factor float64) string { return figure("%.0f×", twoDigits(factor)) }

// jdiTime is JdiPeer's time for an order or a step, without its start-up. It debugs HotSpot, unless a launcher is given.
func (b *bench) jdiTime(classes, scenario string, n int, launcher ...string) float64 {
	peer := func(n int) trial {
		// JdiPeer times the debuggee from launch to exit, which leaves out its own working out of the total.
		var seconds float64
		finished := func(out string) bool {
			_, err := fmt.Sscanf(out, fmt.Sprint(scenario, " ", n, " %f"), &seconds)
			return err == nil
		}
		run := b.command("", finished, append([]string{b.java, "-cp", classes, "JdiPeer", scenario, strconv.Itoa(n)}, launcher...)...)
		return func() (sample, error) {
			_, err := run()
			return sample{seconds: seconds}, err
		}
	}
	best := b.compare(peer(n), peer(1))
	return (best[0].seconds - best[1].seconds) / float64(n)
}

// jdwp has the same JDI client debug Orders on vmdbg and on HotSpot.
func (b *bench) jdwp() {
	classes := javatest.Compile(b, javatest.Glob(b, "bench/debugging/*.java")...)
	header("Request", "vmdbg, each order or step", "HotSpot", "Speed-up")
	for _, s := range []struct {
		name         string
		ours, theirs int
	}{
		{"method-breakpoint", manyOrders, 500_000},
		{"watch", manyOrders, 2_000_000},
		{"frame-pop", manyOrders, 2_000_000},
		{"conditional", 5_000, 5_000},
		{"step", 5_000, 5_000},
	} {
		if b.wants(s.name) {
			ours := b.jdiTime(classes, s.name, s.ours, b.vmdbg, "run")
			theirs := b.jdiTime(classes, s.name, s.theirs)
			row(s.name, figure("%.0f ns", twoDigits(ours*1e9)), figure("%.0f ns", twoDigits(theirs*1e9)), figure("%.1f×", twoDigits(theirs/ours)))
		}
	}
}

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
	// perUnit is JdiPeer's time for an order or a step, without its start-up.
	perUnit := func(scenario string, n int) float64 {
		peer := func(n int) trial {
			finished := func(out string) bool { return strings.HasPrefix(out, scenario) }
			return b.command("", finished, b.java, "-cp", classes, "JdiPeer", scenario, strconv.Itoa(n))
		}
		best := b.compare(peer(n), peer(1))
		return (best[0].seconds - best[1].seconds) / float64(n)
	}
	times := func(factor float64) string { return figure("%.0f×", twoDigits(factor)) }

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

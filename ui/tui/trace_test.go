package tui

import "testing"

func TestTracePaneShowsTheLastCalls(t *testing.T) {
	d := drive(t, shop, "break Main:8")
	d.press("T", "T Trace", "Off. :trace calls")
	d.press(":trace calls\r\x1bcT", `→ Main.price  interpreted, from Main.main:7`)
}

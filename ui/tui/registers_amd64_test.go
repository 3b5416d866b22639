package tui

import (
	"slices"
	"testing"
)

func TestMachineStepsShowRegistersAndHeat(t *testing.T) {
	d := drive(t, `public class Main {
	public static void main(String[] args) {
		for (int sum = price(3, 40); ; ) sum += price(sum, 2);
	}
	static int price(int qty, int unit) { return qty * unit + 5; }
}`, "tbreak Main.price", "continue")
	d.press("m", "Registers", `rbx +0x3 `, `▶[0-9a-f]{4} imul`)
	d.press("m", `rbx +0x78 `, `▶[0-9a-f]{4} add`)
	if got := d.inRole(changed); !slices.Contains(got, "0x78") || slices.Contains(got, "0x0") {
		t.Errorf("changed: %q", got)
	}
	d.press(":continue --for 300ms\r\x1b0", `[▁-█] *\d+% Main\.`)
}

func TestMachinePaneFollowsInlinedFrames(t *testing.T) {
	d := drive(t, `public class Main {
	public static void main(String[] args) {
		for (int i = 0, sum = 0; ; i++) sum += price(i, sum);
	}
	static int price(int qty, int unit) {
		if (qty % 100 == 0) rare(qty);
		return qty * unit;
	}
	static void rare(int qty) { for (int i = 0; i < 3; i++) qty += i; }
}`, "break --hit 2000 Main.rare", "continue", "up")
	d.press("5", `inlined in Main.main`, `› @\d+ imul`, `● › › Main.rare @0.*\n.*▶[0-9a-f]{4} `)
	d.press(":up\r", `tier 2`, `› Main.price @\d+ irem`)
}

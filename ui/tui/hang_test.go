package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

const opposed = `public class Main {
	static final Object in = new Object(), out = new Object();
	static final java.util.concurrent.Phaser both = new java.util.concurrent.Phaser(2);
	static void nest(Object first, Object second) {
		synchronized (first) {
			both.arriveAndAwaitAdvance();
			synchronized (second) {}
		}
	}
	public static void main(String[] args) {
		for (int i = 0; i < 100; i++) new Thread(java.util.concurrent.locks.LockSupport::park, "idle-" + i).start();
		new Thread(() -> nest(in, out), "other").start();
		nest(out, in);
	}
}`

func TestHangViewOpensAtAHangAndLeadsToFrames(t *testing.T) {
	d := drive(t, opposed)
	d.press("c", "■ hang", "h Hang", "deadlock: main and other wait for each other", "╭─▶ main", `7 ▶ +synchronized \(second\)`, "Locks")
	d.press("/  other waits\r\r", `▶\d+ \w+ +Main.nest:7`, `Main.lambda\$main\$0:12`)
	for _, size := range []tea.WindowSizeMsg{{Width: 120, Height: 40}, {Width: 80, Height: 24}, {Width: 40, Height: 12}} {
		d.send(size)
		d.press("", "h Hang")
	}
	d.send(tea.WindowSizeMsg{Width: 200, Height: 60})
	d.press("2", `100× idle-0`)
	d.press("h")
	if d.slotOf(hangID) != nil {
		t.Errorf("h did not close the view:\n%s", d.text())
	}
}

func TestKeysFreezeAndThawAThread(t *testing.T) {
	d := drive(t, opposed)
	d.press("h", "Nothing looks stuck")
	d.press("hF", `main +frozen`)
	d.press("c", "■ pause", `Main.main:11`)
	d.press("N", `main +running`)
}

package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

const waiting = `import java.util.*;
import java.util.concurrent.*;
public class Main {
  static class Note { public String toString() { return "my own words"; } }
  static void look(Note note) { }
  public static void main(String[] args) throws Exception {
    List.of(new Note()).stream().map(n -> n).forEach(Main::look);
    System.out.println("waits");
    new CompletableFuture<String>().get(1, TimeUnit.HOURS);
  }
}`

func TestThePaneInUseGetsTheRoom(t *testing.T) {
	d := drive(t, waiting)
	d.send(tea.WindowSizeMsg{Width: 120, Height: 40})
	d.press("6")
	grown := *d.slotOf(localsID)
	if grown.w < 60 || grown.h < 16 {
		t.Errorf("Locals has %+v", grown.rect)
	}
	d.press("++}")
	if now := d.slotOf(localsID); now.w != grown.w+4 || now.h != grown.h+2 {
		t.Errorf("the keys have made %+v of %+v", now.rect, grown.rect)
	}
	edge := tea.MouseMsg{X: grown.w + 3, Y: grown.y + 1, Action: tea.MouseActionPress, Button: tea.MouseButtonLeft}
	d.send(edge)
	edge.X, edge.Action = 29, tea.MouseActionMotion
	d.send(edge)
	if now := d.slotOf(localsID); now.w != 30 {
		t.Errorf("the mouse has made %+v", now.rect)
	}
	d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.press(":")
	if rows := d.rowsIn(*d.slotOf(consoleID)); rows < 8 {
		t.Errorf("the console has %d rows", rows)
	}
}

func TestTheScreenKeepsToTheUsersOwnCode(t *testing.T) {
	d := drive(t, waiting)
	d.press("S", `1 +Main\$Note.<init>`, `\(vmdbg\) stepinto `)
	d.press("look\r\x1b", `▶ ?0 interp Main.look`, `▸ \d+ library frames`)
	d.press("6v", `"my own words"`)
	d.press("1j\r", `ReferencePipeline`)
	d.tap("c")
	d.await(`│ waits `)
	d.until("main wait", func() bool {
		d.tap("\x03")
		d.settle()
		if d.snapshot.frames[0].Method.Name != "park" {
			d.tap("c")
		}
		return d.snapshot.frames[0].Method.Name == "park"
	})
	d.press("2z", `main +waits.* for the result of CompletableFuture#\d+`)
	d.press("z1", `▶ ?\d+ interp Main.main:9`)
}

package tui

import (
	"context"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

const tally = `public class Main {
	static int total;
	static void add(int n) {
		total += n;
	}
	public static void main(String[] args) throws Exception {
		int[] box = {1};
		add(2);
		box[0] = 5;
		Thread t = new Thread(() -> add(3), "he\033[2Jlp");
		t.start();
		t.join();
		System.out.println("total " + total);
	}
}`

func TestKeysGoBackwards(t *testing.T) {
	d := drive(t, tally, "next 3")
	d.press("6j→", `\[0\] +int +5`)
	d.press("r", "backwards +c continue")
	d.press("n", "◀ past +■ step", `Main.main:9 `, `\[0\] +int +1`, `▶ main +━*◆`)
	if got := d.inRole(changed); !slices.Contains(got, "1") {
		t.Errorf("changed: %s", got)
	}
	d.press("rs", `▶0 interp Main.add:5`)
	d.press("\b", `▶0 interp Main.add:4`)
	d.press("ro", `▶0 interp Main.main:8`, `▶ *\d+ invokestatic`)
	d.press("ri", `▶ *\d+ iconst_2`)
	d.press("rx", "r goes before")
	d.press("r\x1bi", `▶ *\d+ invokestatic`)
	d.press("prc", "■ start", "warning: Going back has ended the frame-pop requests")
	d.press("F", "warning: This changes the past")
	if strings.Contains(d.text(), "◀ past") {
		t.Errorf("still in the past:\n%s", d.text())
	}
}

func TestGoingBackFromTheExit(t *testing.T) {
	d := drive(t, tally, "trace calls", "continue")
	d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.press("", "■ exited", "rs steps back", "r go back")
	d.press(":break Main.add\r\x1brc", "◀ past +■ breakpoint 1", `n +int 3|n: 3`, "r rev +b break")
	if d.snapshot.history.Lanes != nil {
		t.Error("history was read for a pane that does not show")
	}
	d.press("H", `▶ he\\u001b\[2Jlp +━*◆`, `  main +━[━ ]*│.*┄`, `turn \d+ of \d+`)
	d.press("g\r", `▶ main `, "Object.wait")
	d.press("G\r", "thread DestroyJavaVM is not alive at this time")
	d.press("T", "Nothing yet in this thread")
	d.press("?", "r … +backwards", "Backspace", "H +timeline")
	d.press("\x1bcc8", "■ exited")
	if n := strings.Count(d.console.String(), "total 5"); n != 1 {
		t.Errorf("the output shows %d times", n)
	}
}

func TestGoingBackFromAHangLeavesItsView(t *testing.T) {
	d := drive(t, opposed)
	d.press("c", "■ hang", "go back: ro, rs or rc")
	d.press("rs", "◀ past +■ step", "H Timeline", "▶ (main|other) +.*◆")
	if d.slotOf(hangID) != nil {
		t.Errorf("the hang view stayed:\n%s", d.text())
	}
	d.press("HG", "idle-99")
}

func TestCtrlCGivesUpGoingBack(t *testing.T) {
	d := drive(t, tally, "next 3")
	slow := keyCommand(d.interpreter, "rev continue")
	search := slow.work
	slow.work = func(ctx context.Context, in *command.Interpreter) request {
		<-ctx.Done()
		return search(ctx, in)
	}
	d.submit(slow)
	d.send(tick{})
	d.await(`(?s)going back .*Ctrl-C give up`)
	d.press("\x03", `▶0 interp Main.main:10 `)
}

func TestTimelineSaysWhyHistoryBeginsLate(t *testing.T) {
	var p timelinePane
	p.show(&snapshot{history: debugger.History{
		Begins: "History begins late, because of C.", Turn: 2, LastTurn: 3, Column: 1,
		Lanes: []debugger.Lane{{ThreadID: 1, Thread: "a", Ran: []bool{true, false, true}}},
	}})
	p.arrange(24)
	var got []string
	for i := range p.len() {
		got = append(got, strings.TrimSpace(p.row(i, 24).text.String()))
	}
	if want := []string{"History begins late,", "because of C.", "━━━━━  │  ┄┄┄┄"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkTimeline is BenchmarkStep beside 1,000 threads, with the JIT pane or the timeline in front.
func BenchmarkTimeline(b *testing.B) {
	d := drive(b, bigProgram(0, 1000), "tbreak Main.big", "continue")
	for _, pane := range []string{"0", "H"} {
		b.Run(pane, func(b *testing.B) {
			d.press(pane)
			for b.Loop() {
				d.tap("i")
				d.View()
				d.settle()
				d.View()
			}
		})
	}
}

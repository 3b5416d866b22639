package tui

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"example.com/vmdbg/debugger/command"
)

const shop = `public class Main {
	public static void main(String[] args) throws Exception {
		int[] stock = new int[1000];
		String label = "日本\033[2J\u202e";
		Thread.currentThread().setName("ma\033]0;x\007in");
		System.out.println(label);
		int sum = price(3, 40);
		int answer = System.in.read();
		System.out.println("read " + (char) answer);
		while (true) sum += price(sum, 2);
	}
	static int price(int qty, int unit) {
		int net = qty * unit;
		return net + 5;
	}
}`

func TestSteppingShowsTypedValuesAndWhatChanged(t *testing.T) {
	d := drive(t, shop, "break Main.price", "continue")
	d.press("", "■ breakpoint 1", `▶0 interp Main.price:13`, `● 13 ▶ +int net = qty \* unit;  qty: 3  unit: 40`, `\\u001b\[2J`)
	d.press("iii", `0 int 120`, `▶ *3 istore_2 +net`, "istore_2: ")
	d.press("i", `net +int 120`)
	if got := d.inRole(changed); !slices.Equal(got, []string{"120"}) {
		t.Errorf("changed: %q", got)
	}
	d.press("u", `▶1 interp Main.main:7`, `label .*"日本\\u001b\[2J\\u202e"`)
	d.press("6j→", `▾stock`, `\[0\] +int +0`)
	d.press("Gk", "… 900 more")
	d.press("\rGk", "… 800 more")
	d.press("←←", `▸stock`)
}

func TestBreakpointsFramePopsAndComparison(t *testing.T) {
	d := drive(t, shop)
	d.press("/RETURN NET\rb", `● 14 `, `● 1 Main.java:14`)
	d.press("B", `○ 14 `)
	d.press("Bc", "■ breakpoint 1", "1 hit ")
	d.press("4gb", `● +0 iload_0`, `● 2 Main.price\(II\)I@0`)
	d.press("9xx", "None. b sets one")
	d.press("=", "frame 0, interpreted: Main.price", "frame 1, interpreted: Main.main")
	d.press("pc", "■ framepop", "returns 125")
	d.press("i", "Main.price, popped", "frame 0, interpreted: Main.main")
	d.press(":compare off\r", "1 Frames")
	d.press("jit compile Main.pri\t\r\x1bfprice\r", `Machine code .*0x`, `@2 imul`, "browsing")
	d.press("5/imul\r]b", `● +2 imul`)
}

func TestTheProgramRunsOnWhileTheUserWorks(t *testing.T) {
	d := drive(t, shop)
	d.tap("c")
	d.await("running +0")
	d.tap(">yes\r\x1b")
	d.await("read y")
	d.tap("n")
	d.await("The program is running")
	d.tap(":status\r")
	d.await(`Main on JDK`)
	d.tap("\x03")
	d.await("■ pause")
	d.press("\x1b")
	d.tap("c")
	d.await("running +0")
	d.tap("fmain.price\r")
	d.until("price", func() bool { return d.finder == nil && d.wantedBCI < 0 })
	d.tap("jb")
	d.await(`■ breakpoint 1 +in Main.price`)
	d.press("", `● 14 ▶`, "iload_2: ")
}

func TestCommandLineCompletesRecallsAndSurvivesMistakes(t *testing.T) {
	d := drive(t, shop)
	d.press(":brake\r", "unknown command brake")
	d.press("next\r\r", `Main.main:5`)
	d.press("st\t", "stack .* step ", "choices")
	d.press("\t", `\(vmdbg\) stack `)
	d.press("\x1b:b↑")
	if d.input.Value() != "brake" {
		t.Errorf("recalled %q", d.input.Value())
	}
}

func TestBytecodeStandsInForMissingSource(t *testing.T) {
	d := drive(t, "public class Main { public static void main(String[] args) {\nRunnable r = () -> {\nint x = 1; };\nr.run(); } }", "break Main:3", "continue")
	d.press(":frame 1\r\x1b", `4 Bytecode +3 Source`)
	if d.focus != bytecodeID {
		t.Errorf("pane %d has the focus", d.focus+1)
	}
	d.press("d", `3 Main.java`)
	if d.focus != sourceID {
		t.Errorf("pane %d kept the focus", d.focus+1)
	}
	d.press("fSystem.nanoTime\r", "public static native long nanoTime")
}

func TestABlankLineOfAScriptDoesNothing(t *testing.T) {
	drive(t, shop, "  next\r", "", "# on", " ").press("", "Main.main:4 ")
}

func TestMouse(t *testing.T) {
	d := drive(t, shop)
	click := func(x, y int) {
		d.send(tea.MouseMsg{X: x, Y: y, Action: tea.MouseActionPress, Button: tea.MouseButtonLeft})
		d.settle()
	}
	source := d.slotOf(sourceID)
	click(source.x+1, source.y+13)
	d.press("c", `● 13 ▶`)
	frames := d.slotOf(framesID)
	click(frames.x+10, frames.y+2)
	d.press("", `▶1 interp Main.main`)
}

func TestDeepStacksAreReadAsTheyAreScrolled(t *testing.T) {
	d := drive(t, bigProgram(2000, 0), "break Main.big", "continue")
	d.press("1G", `2002 \w+ +Main.main`)
	d.press("\r", `▶2002 `, `▶ +dive\(2000\)`)
	d.press(":frame 1000\r", `▶1000 \w+ +Main.dive`, `n +int 999`)
	d.press("bt\r", `\(vmdbg\) bt +.*\n│ +0 +\w+ +Main.big`, "rows below")
	if len(d.snapshot.frames) > frameWindow {
		t.Errorf("the snapshot has %d frames", len(d.snapshot.frames))
	}
}

func TestAnyKeysAtAnySizeDrawAWholeScreenOfText(t *testing.T) {
	d := drive(t, shop, "break Main.price", "continue", "jit compile Main.main", "up")
	keys := []rune("jkgG←→⇟\r\t\x1b1234567890Hzl=?/]ud.>bB日")
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(minWidth, 220).Draw(t, "width")
		height := rapid.IntRange(minHeight, 64).Draw(t, "height")
		d.send(tea.WindowSizeMsg{Width: width, Height: height})
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 8).Draw(t, "keys") {
			if d.input.mode == typingCommand && key == '\r' {
				continue // a stray word might run the program
			}
			d.press(string(key))
			d.send(tea.MouseMsg{
				X: rapid.IntRange(0, width).Draw(t, "x"), Y: rapid.IntRange(0, height).Draw(t, "y"), Action: tea.MouseActionPress,
				Button: rapid.SampledFrom([]tea.MouseButton{tea.MouseButtonNone, tea.MouseButtonLeft, tea.MouseButtonWheelDown}).Draw(t, "button"),
			})
			rows := strings.Split(d.View(), "\n")
			if len(rows) != height {
				t.Fatalf("%d rows, not %d", len(rows), height)
			}
			for _, row := range rows {
				checkRow(t, row, width)
			}
		}
	})
}

// No pane is laid out there, so nothing brings its cursor back among its rows.
func TestEveryPaneTakesKeysOnATerminalThatIsTooSmall(t *testing.T) {
	d := drive(t, "public class Main { public static void main(String[] args) {\nint x = 1;\n} }")
	for _, pane := range "1234567890" {
		d.send(tea.WindowSizeMsg{Width: 200, Height: 60})
		d.press(":restart\r\x1b"+string(pane)+"G", "Main.main")
		d.send(tea.WindowSizeMsg{Width: minWidth - 1, Height: minHeight - 1})
		d.press("cv←→\r\x1bkj")
		d.send(tea.WindowSizeMsg{Width: 200, Height: 60})
		d.press("", "exited")
	}
}

func TestTheSourceStaysInFrontOfItsTabsThroughAStep(t *testing.T) {
	d := drive(t, shop, "break Main.price", "continue")
	d.send(tea.WindowSizeMsg{Width: minWidth, Height: minHeight})
	d.press("543u", `int sum = pri`)
	d.press("n", `▶ +return net`)
}

func TestAPanicEndsTheScreenWithItsMessage(t *testing.T) {
	d := drive(t, shop)
	d.submit(job{work: func(context.Context, *command.Interpreter) request { panic("in a job") }})
	d.send(tick{})
	d.until("the end", func() bool { return d.closing })
	if !errors.As(d.err, new(fault)) || !strings.Contains(d.err.Error(), "in a job") {
		t.Errorf("ended with %v", d.err)
	}
	d.closing = false
	d.err = nil
	_, cmd := guarded{m: d.model}.Update(request(func(*model) { panic("on the screen") }))
	if cmd() != tea.Quit() || !strings.Contains(d.err.Error(), "on the screen") {
		t.Errorf("ended with %v", d.err)
	}
}

package main

import (
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/vmdbg/ui/termtest"
	"example.com/vmdbg/vm/javatest"
)

var smallTerminal = termtest.Options{Width: 80, Height: 24}

// onTerminal makes a command whose history is the test's own.
func onTerminal(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.Command(javatest.Binary(t), args...)
	// With CI set, termenv takes no file for a terminal, and would hide a query at start-up.
	cmd.Env = append(javatest.Env(t), "TERM=xterm-256color", "COLORTERM=truecolor", "NO_COLOR=", "CI=", "XDG_STATE_HOME="+t.TempDir())
	return cmd
}

func startOnTerminal(t *testing.T, cmd *exec.Cmd, options termtest.Options) *termtest.Terminal {
	term := termtest.Start(t, cmd, options)
	t.Cleanup(term.Close)
	return term
}

func expectExit(t *testing.T, term *termtest.Terminal, want int) {
	t.Helper()
	if code := term.Wait(); code != want {
		t.Errorf("exit code %d, want %d:\n%s", code, want, term.Screen())
	}
}

func TestStartingAsksTheTerminalNothing(t *testing.T) {
	term := startOnTerminal(t, onTerminal(t, "help"), termtest.Options{Width: 80, Height: 24, Silent: true})
	expectExit(t, term, 0)
	if raw := term.Raw(); strings.Contains(raw, "\x1b") || !strings.Contains(raw, "vmdbg demo") {
		t.Errorf("wrote %q", raw)
	}
}

func TestScreenStepsThroughTheTour(t *testing.T) {
	term := startOnTerminal(t, onTerminal(t, "demo"), termtest.Options{Width: 80, Height: 24, Silent: true})
	term.Expect("■ entry", `▶0 interp Orders.main`, "Press i a few times")
	term.Type("ii")
	term.Expect(`1 int 40`, `0 int 3`)
	term.Resize(200, 60)
	term.Expect(`(?m)^╭ 1 Frames .*6 Locals`)
	term.Type("c")
	term.Expect("Total: 133", "exited +with code 0")
	term.Type("R")
	term.Expect("■ entry")
	term.Type("q")
	expectExit(t, term, 0)
}

func TestScreenPausesAHotLoop(t *testing.T) {
	term := startOnTerminal(t, onTerminal(t, "demo", "hotloop"), termtest.Options{Width: 120, Height: 40})
	term.Type("c") // before it has started
	term.Expect("77031 takes", `running +\d`)
	term.Type("\x03")
	term.Expect("■ pause", `Collatz.main`)
}

func TestScreenStopsAtADeadlock(t *testing.T) {
	term := startOnTerminal(t, onTerminal(t, "demo", "deadlock"), termtest.Options{Width: 120, Height: 40})
	term.Type("c")
	term.Expect("■ hang", "deadlock: payment and refund")
	term.Type("2z")
	term.Expect(`refund +waits for the monitor of .*held by payment`)
}

func TestScreenColoursSuitTheTerminal(t *testing.T) {
	const darkBlue, lightBlue = "38;2;36;88;211", "38;2;127;169;255"
	white := termtest.Options{Width: 80, Height: 24, Background: color.White}
	term := startOnTerminal(t, onTerminal(t, "demo"), white)
	term.Until("colours for a light terminal", func(string) bool { return strings.Contains(term.Raw(), darkBlue) })

	term = startOnTerminal(t, onTerminal(t, "demo"), smallTerminal)
	term.Expect("■ entry")
	if raw := term.Raw(); strings.Contains(raw, darkBlue) || !strings.Contains(raw, lightBlue) {
		t.Error("a dark terminal got the wrong colours")
	}

	cmd := onTerminal(t, "demo")
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	term = startOnTerminal(t, cmd, white)
	term.Expect("■ entry")
	if found := regexp.MustCompile(`\x1b\[[\d;]*\d\d[\d;]*m`).FindString(term.Raw()); found != "" {
		t.Errorf("NO_COLOR wrote %q", found)
	}
}

func TestWhatEndsTheScreenIsPrintedAfterIt(t *testing.T) {
	classes := javatest.CompileText(t, "Wild.java", `public class Wild {
		public static void main(String[] args) throws Exception {
			var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
			field.setAccessible(true);
			((sun.misc.Unsafe) field.get(null)).getLong(8L);
		}
	}`)
	for main, message := range map[string]string{"Missing": "Could not find or load main class Missing", "Wild": `Wild.main.* at bytecode index \d+`} {
		term := startOnTerminal(t, onTerminal(t, "--ex", "continue", "-cp", classes, main), termtest.Options{Width: 120, Height: 120})
		expectExit(t, term, 1)
		term.Expect(message)
	}
}

func TestPromptCompletesSharesHistoryAndPassesInput(t *testing.T) {
	state := t.TempDir()
	classes := javatest.CompileText(t, "Echo.java", `public class Echo {
		public static void main(String[] args) throws Exception {
			System.out.println("name?");
			System.out.println("\033[2Jhello " + (char) System.in.read());
			while (true) {}
		}
	}`)
	run := func(args ...string) *termtest.Terminal {
		cmd := onTerminal(t, append(args, "-cp", classes, "Echo")...)
		cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+state)
		return startOnTerminal(t, cmd, smallTerminal)
	}
	term := run("--plain")
	term.Expect(`entry in Echo.main`, `\(vmdbg\)`)
	term.Type("conti\t\r")
	term.Expect(`name\?`)
	term.Type("Z\n")
	term.Expect(`\\u001b\[2Jhello Z`)
	term.Type("\x03")
	term.Expect(`(?s)pause in .*\(vmdbg\)`)
	term.Type("\x04")
	expectExit(t, term, 0)
	if saved, err := os.ReadFile(filepath.Join(state, "vmdbg", "history")); string(saved) != "continue\n" {
		t.Fatalf("the history has %q (%v)", saved, err)
	}
	term = run()
	term.Expect("■ entry")
	term.Type(":\x1b[A")
	term.Expect(`\(vmdbg\) continue`)
}

func TestEachExamplesAdviceWorks(t *testing.T) {
	for _, d := range demos {
		args := []string{"demo", d.name, "--batch"}
		for line := range strings.SplitSeq(d.commands, ", ") {
			args = append(args, "--ex", line)
		}
		if r := javatest.Run(t, javatest.Binary(t), args...); r.ExitCode != 0 {
			t.Errorf("%s: exit code %d\n%s%s", d.name, r.ExitCode, r.Stdout, r.Stderr)
		}
	}
	if r := javatest.Run(t, javatest.Binary(t), "demo", "hotlop"); r.ExitCode != exitUsage || !strings.Contains(r.Stderr, "hotloop") {
		t.Errorf("a wrong name gave %+v", r)
	}
}

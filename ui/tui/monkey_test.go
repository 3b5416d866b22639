package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/ui/internal/monkey"
	"example.com/vmdbg/vm/javatest"
)

// A rampage is a monkey at a screen.
type rampage struct {
	*driver
	*monkey.Monkey
	output strings.Builder // read only while no job is active
	want   string          // what the program prints undisturbed
	done   []string
}

// TestMonkey holds that nothing panics or freezes, that every frame fits the terminal, and that
// looking does not change what the program prints, nor a seeded schedule.
func TestMonkey(t *testing.T) {
	classes := javatest.Compile(t, javatest.Testdata(t, "monkey/Market.java"))
	sources := javatest.Testdata(t, "monkey")
	for _, seed := range monkey.Seeds(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := &rampage{Monkey: monkey.New(seed)}
			args := []string{monkey.Pick(r.Monkey, "-Xmixed", "-Xmixed", "-Xmixed", "-Xcomp", "-Xint"), "-Xmx16m", "-cp", classes, "Market"}
			if r.IntN(3) > 0 {
				args = slices.Concat([]string{"--seed", fmt.Sprint(seed)}, args, []string{"schedule"})
			}
			if r.ReadOnly {
				var undisturbed strings.Builder
				driveProgram(t, args, sources, &undisturbed, "continue")
				r.want = undisturbed.String()
				if !strings.Contains(r.want, "day 20") {
					t.Fatalf("undisturbed, the program printed %q", r.want)
				}
			}
			defer func() {
				if cause := recover(); cause != nil || t.Failed() {
					t.Logf("%q after\n%s", args, strings.Join(r.done, "\n"))
					if cause != nil {
						panic(cause)
					}
				}
			}()
			r.driver = driveProgram(t, args, sources, &r.output)
			t.Chdir(t.TempDir())
			for range 300 {
				r.move()
				r.check()
			}
			r.runToTheEnd()
		})
	}
}

func (r *rampage) note(format string, args ...any) {
	r.done = append(r.done, fmt.Sprintf(format, args...))
}

func (r *rampage) move() {
	switch n := r.IntN(40); {
	case n < 2:
		width, height := r.Size()
		r.note("resize %d×%d", width, height)
		r.send(tea.WindowSizeMsg{Width: width, Height: height})
	case n < 5:
		r.interrupt()
	case n < 9:
		click := tea.MouseMsg{X: r.IntN(r.width), Y: r.IntN(r.height), Button: monkey.Pick(r.Monkey, tea.MouseButtonLeft, tea.MouseButtonLeft, tea.MouseButtonWheelUp, tea.MouseButtonWheelDown)}
		r.note("%v at %d,%d", click, click.X, click.Y)
		r.send(click)
	case n < 22:
		r.command(r.Command())
	default:
		r.randomKey()
	}
	for patience := time.After(time.Duration(r.IntN(30)) * time.Millisecond); r.active != nil; {
		select {
		case msg := <-r.messages:
			r.send(msg)
		case <-patience:
			return
		}
	}
}

func (r *rampage) interrupt() {
	r.note("Ctrl-C")
	r.leaveOverlays()
	r.tap("\x03")
	r.settle()
}

func (r *rampage) leaveOverlays() {
	if r.finder != nil {
		r.tap("\x03") // Esc may be held until the classes are listed
	}
	if r.help != nil || r.input.mode != notTyping {
		r.tap("\x1b")
	}
	if r.finder != nil || r.help != nil || r.input.mode != notTyping {
		r.Fatalf("there is no way back to the panes:\n%s", r.text())
	}
}

func (r *rampage) command(line string) {
	r.note(":%s", line)
	r.leaveOverlays()
	r.tap(":")
	r.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(line), Paste: true})
	r.tap("\r\x1b")
}

func (r *rampage) randomKey() {
	b := monkey.Pick(r.Monkey, monkey.Pick(r.Monkey, keyGroups...).bindings...)
	key := keyNamed(monkey.Pick(r.Monkey, b.keys...))
	switch {
	case b.action == quit || b.action == suspend || !r.Allows(b.command):
	case r.ReadOnly && (b.action == toggleFrozen || b.action == runThreadNext):
	case r.input.mode == typingCommand && key.Type == tea.KeyEnter: // stray letters could spell any command
	default:
		r.note("key %s", key)
		r.send(key)
	}
}

func keyNamed(name string) tea.KeyMsg {
	for k := tea.KeyF20; k <= tea.KeyBackspace; k++ {
		if key := (tea.KeyMsg{Type: k}); key.String() == name {
			return key
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

var marketLine = regexp.MustCompile(`market: .*\n`)

func (r *rampage) check() {
	if r.closing {
		r.Fatalf("the screen closed: %v", r.err)
	}
	rows := strings.Split(r.View(), "\n")
	if len(rows) > r.height || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) > r.width }) {
		r.Fatalf("this does not fit in %d×%d:\n%s", r.width, r.height, r.text())
	}
	if r.active != nil || r.status.State != debugger.Exited {
		return
	}
	if got := strings.Join(marketLine.FindAllString(r.output.String(), -1), ""); r.ReadOnly && got != r.want {
		r.Fatalf("the program printed\n%s\nand undisturbed\n%s", got, r.want)
	}
	if r.IntN(8) == 0 { // the others find it ended
		r.output.Reset()
		r.command("restart")
		r.settle()
	}
}

func (r *rampage) runToTheEnd() {
	r.interrupt()
	if !r.ReadOnly {
		return
	}
	for _, line := range []string{"delete", "trace off", "framepop clear", "continue"} {
		r.command(line)
		r.settle()
	}
	if r.status.State != debugger.Exited {
		r.Fatalf("the program did not end:\n%s", r.console.String())
	}
	r.check()
}

func TestAPastedWordIsNotTheKeyOfThatName(t *testing.T) {
	d := drive(t, "public class Main { public static void main(String[] args) {} }")
	d.tap(":")
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("delete"), Paste: true})
	d.press("", `\(vmdbg\) delete`)
}

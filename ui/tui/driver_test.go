package tui

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/internal/history"
	"example.com/vmdbg/vm/javatest"
)

// A driver stands in for bubbletea's event loop, around a real session.
type driver struct {
	testing.TB
	*model
	messages chan tea.Msg
}

// drive opens a screen on the class Main of a source text, and runs commands.
func drive(t testing.TB, source string, commands ...string) *driver {
	t.Helper()
	args := []string{"-Xss16m", "-cp", javatest.CompileText(t, "Main.java", source), "Main"}
	return driveProgram(t, args, folderWith(t, source), io.Discard, commands...)
}

// driveProgram is drive for any program. Its standard output also goes to stdout.
func driveProgram(t testing.TB, args []string, sources string, stdout io.Writer, commands ...string) *driver {
	t.Helper()
	program, err := debugger.ParseProgram(append([]string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home}, args...), nil)
	if err != nil {
		t.Fatal(err)
	}
	screen := new(Screen)
	session, err := debugger.NewSession(program, debugger.Options{Stdout: io.MultiWriter(screen.Stdout(), stdout), Stderr: screen.Stderr(), SourcePath: []string{sources}})
	if err != nil {
		t.Fatal(err)
	}
	m := newModel(screen, command.New(session), Options{Commands: commands}, newTheme(termenv.TrueColor, true), history.Open(""))
	d := &driver{t, m, make(chan tea.Msg, 1024)}
	t.Cleanup(func() {
		if m.pause() {
			<-m.active.finished
		}
		_ = session.Close()
	})
	d.send(tea.WindowSizeMsg{Width: 200, Height: 60})
	d.settle()
	return d
}

func folderWith(t testing.TB, source string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Main.java"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func (d *driver) send(msg tea.Msg) {
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			go func() { d.messages <- cmd() }()
		}
	} else if _, cmd := d.Update(msg); cmd != nil {
		go func() { d.messages <- cmd() }()
	}
}

func (d *driver) until(what string, holds func() bool) {
	d.Helper()
	for deadline := time.After(time.Minute); !holds(); {
		select {
		case msg := <-d.messages:
			d.send(msg)
		case <-deadline:
			d.Fatalf("never saw %s:\n%s", what, d.text())
		}
	}
}

func (d *driver) settle() { d.until("the last job end", func() bool { return d.active == nil }) }

var namedKeys = map[rune]tea.KeyType{
	'\r': tea.KeyEnter, '\t': tea.KeyTab, '\x1b': tea.KeyEsc, '\x03': tea.KeyCtrlC, '\x04': tea.KeyCtrlD, '\b': tea.KeyBackspace,
	'↑': tea.KeyUp, '←': tea.KeyLeft, '→': tea.KeyRight, '⇟': tea.KeyPgDown,
}

// tap types keys without waiting for what they start.
func (d *driver) tap(keys string) {
	for _, r := range keys {
		if key, ok := namedKeys[r]; ok {
			d.send(tea.KeyMsg{Type: key})
		} else {
			d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
	}
}

// press types keys one at a time, and then checks that the screen matches each pattern.
func (d *driver) press(keys string, patterns ...string) {
	d.Helper()
	for _, r := range keys {
		d.tap(string(r))
		d.settle()
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(d.text()) {
			d.Fatalf("after %q the screen lacks %s:\n%s", keys, pattern, d.text())
		}
	}
}

func (d *driver) await(pattern string) {
	d.Helper()
	d.until(pattern, func() bool { return regexp.MustCompile(pattern).MatchString(d.text()) })
}

func (d *driver) text() string { return ownSequences.ReplaceAllString(d.View(), "") }

// inRole is all the text on the screen that has a role.
func (d *driver) inRole(r role) (texts []string) {
	for _, l := range d.lines() {
		for _, s := range l {
			if s.role == r {
				texts = append(texts, s.text)
			}
		}
	}
	return texts
}

// bigProgram stops in a method of about 60 KB, below that many frames and beside that many threads.
func bigProgram(frames, threads int) string {
	return fmt.Sprintf(`public class Main {
	public static void main(String[] args) {
		for (int i = 0; i < %d; i++) {
			Thread t = new Thread(java.util.concurrent.locks.LockSupport::park, "idle-" + i);
			t.setDaemon(true);
			t.start();
		}
		Thread.yield();
		dive(%d);
	}
	static void dive(int n) { if (n > 0) dive(n - 1); else for (int i = 0; ; i++) big(i); }
	static int big(int x) {
%s		return x;
	}
}`, threads, frames, strings.Repeat("\t\tif (x > 9) x = x * 3 + 1;\n", 5000))
}

// BenchmarkStep measures from a key to the finished frame, at 200×60.
func BenchmarkStep(b *testing.B) {
	for _, c := range []struct {
		name            string
		frames, threads int
	}{{"60KB", 0, 0}, {"60KB+10000frames", 10_000, 0}, {"60KB+1000threads", 0, 1000}} {
		for _, key := range []string{"i", "n"} {
			b.Run(c.name+"/"+key, func(b *testing.B) {
				d := drive(b, bigProgram(c.frames, c.threads), "tbreak Main.big", "continue")
				for b.Loop() {
					d.tap(key)
					d.View()
					d.settle()
					d.View()
				}
			})
		}
	}
}

// TestMain seeds the property tests, unless the command line gives a seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// Package termtest runs a program in a pseudo-terminal with an emulator at the other end, for tests
// and screenshots. It is not offered as API.
package termtest

import (
	"bytes"
	"image/color"
	"io"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/javatest"
)

// Options describe a terminal.
type Options struct {
	Width, Height int
	Background    color.Color // nil for the emulator's black
	Silent        bool        // it answers no queries
}

// A Terminal is a running program and its screen.
type Terminal struct {
	// Patience is how long anything may take. It guards against hangs and measures nothing.
	Patience time.Duration

	t            javatest.T
	cmd          *exec.Cmd
	master, tty  *os.File
	original     unix.Termios
	changed      chan struct{}
	exited, read chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      bytes.Buffer
}

// Start runs cmd. The caller must call Close.
func Start(t javatest.T, cmd *exec.Cmd, options Options) *Terminal {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatalf("no pseudo-terminal: %v", err)
	}
	term := &Terminal{
		Patience: time.Minute, t: t, cmd: cmd, master: master, tty: tty, emulator: vt.NewEmulator(options.Width, options.Height),
		changed: make(chan struct{}, 1), exited: make(chan struct{}), read: make(chan struct{}),
	}
	if options.Background != nil {
		term.emulator.SetBackgroundColor(options.Background)
	}
	term.Resize(options.Width, options.Height)
	term.original = term.mode()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v", err)
	}
	var answers io.Writer = master
	if options.Silent {
		answers = io.Discard
	}
	go func() { _, _ = io.Copy(answers, term.emulator) }()
	go func() {
		defer close(term.read)
		_, _ = io.Copy(screenWriter{term}, master)
	}()
	go func() {
		defer close(term.exited)
		_ = cmd.Wait()
	}()
	return term
}

type screenWriter struct{ *Terminal }

func (w screenWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case w.changed <- struct{}{}:
	default:
	}
	w.raw.Write(p)
	return w.emulator.Write(p)
}

// Close kills the program if it is still running.
func (term *Terminal) Close() {
	_ = term.cmd.Process.Kill()
	<-term.exited
	_ = term.tty.Close()
	_ = term.master.Close()
	_ = term.emulator.InputPipe().(io.Closer).Close()
}

// Type sends keys.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	if _, err := term.master.WriteString(keys); err != nil {
		term.t.Fatalf("typing %q: %v", keys, err)
	}
}

// Resize changes the size of the terminal, which signals the program.
func (term *Terminal) Resize(width, height int) {
	term.t.Helper()
	term.Inspect(func(e *vt.Emulator) { e.Resize(width, height) })
	if err := pty.Setsize(term.master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		term.t.Fatalf("resizing: %v", err)
	}
}

// Inspect calls look while the screen holds still.
func (term *Terminal) Inspect(look func(*vt.Emulator)) {
	term.mu.Lock()
	defer term.mu.Unlock()
	look(term.emulator)
}

// Screen is the text on the screen.
func (term *Terminal) Screen() (text string) {
	term.Inspect(func(e *vt.Emulator) { text = e.String() })
	return text
}

// Raw is every byte that the program has written.
func (term *Terminal) Raw() (raw string) {
	term.Inspect(func(*vt.Emulator) { raw = term.raw.String() })
	return raw
}

// Until waits for the screen to meet a condition, which what describes.
func (term *Terminal) Until(what string, holds func(screen string) bool) {
	term.t.Helper()
	for deadline := time.After(term.Patience); !holds(term.Screen()); {
		select {
		case <-term.changed:
		case <-deadline:
			term.t.Fatalf("the screen never showed %s:\n%s", what, term.Screen())
		}
	}
}

// Expect waits for the screen to match each of some regular expressions in turn.
func (term *Terminal) Expect(patterns ...string) {
	term.t.Helper()
	for _, pattern := range patterns {
		term.Until(pattern, regexp.MustCompile(pattern).MatchString)
	}
}

// Exited reports whether the program has.
func (term *Terminal) Exited() bool {
	select {
	case <-term.exited:
		return true
	default:
		return false
	}
}

// Wait returns the program's exit code, once all its output is on the screen. It is fatal if the
// program has left the terminal other than it found it.
func (term *Terminal) Wait() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(term.Patience):
		term.t.Fatalf("the program did not exit:\n%s", term.Screen())
	}
	_ = term.tty.Close()
	<-term.read
	if !term.Restored() {
		term.t.Fatalf("the terminal was not restored:\n%s", term.Screen())
	}
	return term.cmd.ProcessState.ExitCode()
}

// Restored reports whether the terminal has its first modes, its main screen, its cursor and no mouse reports.
func (term *Terminal) Restored() (restored bool) {
	term.Inspect(func(e *vt.Emulator) {
		raw := term.raw.Bytes()
		mouse := bytes.LastIndex(raw, []byte("\x1b[?1002h")) > bytes.LastIndex(raw, []byte("\x1b[?1002l"))
		restored = !e.IsAltScreen() && !e.CursorHidden() && !mouse
	})
	return restored && term.mode() == term.original
}

func (term *Terminal) mode() unix.Termios {
	mode, err := unix.IoctlGetTermios(int(term.master.Fd()), unix.TCGETS)
	if err != nil {
		term.t.Fatalf("reading the terminal's mode: %v", err)
	}
	return *mode
}

package attach

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"

	"example.com/vmdbg/ui/tui"
)

const (
	ctrlC = 0x03
	ctrlZ = 0x1a
)

// showScreen passes keys and sizes to a run that draws the screen, until that closes.
func (c *Client) showScreen(run *remote) (code int, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, c.Guard.Interrupt())
	defer signal.Stop(signals)
	defer c.divert(run.link)()
	cooked, err := term.MakeRaw(os.Stdin.Fd())
	go run.listen()
	if err != nil {
		return 0, fmt.Errorf("cannot use the terminal: %w", err)
	}
	defer c.Guard.Bequeath(tui.LeaveScreen)()
	defer func() {
		run.leave()
		if run.lost && run.drew { // The run has had no chance to do it.
			fmt.Print(tui.LeaveScreen)
		}
		_ = term.Restore(os.Stdin.Fd(), cooked) // It fails only if the terminal is gone.
	}()
	sendSize(run)
	for {
		select {
		case <-run.over:
			return 0, nil
		case typed, ok := <-c.keyboard():
			if !ok {
				return 128 + int(syscall.SIGHUP), nil
			}
			before, _, suspends := bytes.Cut(typed, []byte{ctrlZ})
			run.send(message{Kind: keys, Data: before})
			if suspends {
				suspend(cooked)
				sendSize(run) // This redraws.
			}
		case sig := <-signals:
			switch sig {
			case syscall.SIGWINCH:
				sendSize(run)
			case syscall.SIGTERM, syscall.SIGHUP:
				return 128 + int(sig.(syscall.Signal)), nil
			case c.Guard.Interrupt():
				run.send(message{Kind: keys, Data: []byte{ctrlC}})
			}
		}
	}
}

func sendSize(run *remote) {
	if width, height, err := term.GetSize(os.Stdout.Fd()); err == nil {
		run.send(message{Kind: resize, Width: width, Height: height})
	}
}

// suspend stops this job until the shell resumes it. The run is in another job, and goes on.
func suspend(cooked *term.State) {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	fmt.Print(tui.LeaveScreen)
	// These fail only if the terminal is gone, which the next read reports.
	_ = term.Restore(os.Stdin.Fd(), cooked)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-resumed:
	case <-time.After(time.Second): // The kernel stops no job that has no shell to resume it.
	}
	_, _ = term.MakeRaw(os.Stdin.Fd())
	fmt.Print(tui.EnterScreen)
}

// keyboard delivers what is typed, and is closed when the terminal is.
func (c *Client) keyboard() <-chan []byte {
	if c.typed != nil {
		return c.typed
	}
	typed := make(chan []byte)
	c.typed = typed
	go func() {
		defer close(typed)
		for {
			buffer := make([]byte, 4096)
			n, err := os.Stdin.Read(buffer)
			if err != nil {
				return
			}
			typed <- buffer[:n]
		}
	}()
	return typed
}

package attach

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/guard"
	"example.com/vmdbg/ui/internal/history"
	"example.com/vmdbg/ui/prompt"
	"example.com/vmdbg/ui/tui"
)

// A Client lends this process's standard streams to one run after another.
type Client struct {
	Options
	Guard guard.Session

	// Standard input outlasts a session, and so does whatever reads it.
	typed   <-chan []byte
	scanned <-chan string
	readErr error

	mu     sync.Mutex
	screen *link       // the run that has the screen, if one has
	held   []heldWrite // what waits for the screen to close
	recent []byte      // the end of all that Beside has been given
}

// An Ending says how a session has ended.
type Ending struct {
	ExitCode int
	Killed   bool // the user has ended the program
}

// Attach opens the debugger on a run, and returns when the user has left it.
func (c *Client) Attach(run Run) (Ending, error) {
	l, err := dial(run.address)
	if err != nil {
		return Ending{}, fmt.Errorf("run %d has ended", run.PID)
	}
	if _, err := l.awaitGreeting(); err != nil {
		l.close()
		return Ending{}, fmt.Errorf("run %d does not answer; if it is stopped, as by Ctrl-Z, let it go on first", run.PID)
	}
	return c.debug(l)
}

// debug holds a session with a run that has greeted.
func (c *Client) debug(l *link) (Ending, error) {
	defer l.close()
	folder, _ := os.Getwd() // Without one, paths are the run's.
	l.send(message{Kind: open, Opening: opening{
		Options: c.Options, Version: protocolVersion, Folder: folder, HistoryFile: history.DefaultPath(), Colors: tui.Colors(),
	}})
	run := &remote{link: l, answers: make(chan message, 1), over: make(chan struct{})}
	var code int
	var err error
	switch c.Form {
	case Screen:
		code, err = c.showScreen(run)
	case Prompt:
		go run.listen()
		code, err = c.converse(run)
	default:
		go run.listen()
		code, err = c.runLines(run)
	}
	run.leave()
	return Ending{ExitCode: code, Killed: run.killed}, errors.Join(err, run.err)
}

func (c *Client) converse(run *remote) (code int, err error) {
	if c.Hint != "" {
		fmt.Println(c.Hint)
	}
	return prompt.Run(run, c.Commands, c.Guard)
}

// runLines is command.Driver for a run in another process.
func (c *Client) runLines(run *remote) (code int, err error) {
	do := func(kind kind, line string) prompt.Reply {
		ctx, stop := c.Guard.Interruptible()
		defer stop()
		return run.ask(ctx, kind, line).Reply
	}
	first := do(start, "")
	if first.Over {
		return first.ExitCode, nil
	}
	given := slices.Clone(c.Commands)
	for {
		line, ok := c.nextLine(&given, run.over)
		if !ok {
			return code, c.inputError()
		}
		reply := do(execute, line)
		if reply.Failed {
			code = 1
		}
		if reply.Over {
			return code, nil
		}
	}
}

// nextLine takes the first of the given commands or else, unless this is a batch, a line of standard input.
func (c *Client) nextLine(given *[]string, over <-chan struct{}) (line string, ok bool) {
	if len(*given) > 0 {
		line = (*given)[0]
		*given = (*given)[1:]
		return line, true
	}
	if c.Batch {
		return "", false
	}
	if c.scanned == nil {
		lines := make(chan string)
		c.scanned = lines
		go func() {
			defer close(lines)
			var err error
			for line := range command.Lines(os.Stdin, &err) {
				lines <- line
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.readErr = err
		}()
	}
	select {
	case line, ok = <-c.scanned:
		return line, ok
	case <-over:
		return "", false
	}
}

func (c *Client) inputError() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.readErr != nil {
		return fmt.Errorf("cannot read commands: %w", c.readErr)
	}
	return nil
}

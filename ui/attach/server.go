package attach

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/ui/prompt"
	"example.com/vmdbg/ui/tui"
)

// Serve lets this user's debuggers through a run's gate, for as long as the process lives. Until one
// comes, that costs a goroutine asleep in accept.
func Serve(gate *run.Gate, command []string) error {
	listener, err := aRun.listen()
	if err != nil {
		return err
	}
	folder, _ := os.Getwd() // It is only shown.
	go func() {
		for {
			l, err := accept(listener)
			if err != nil {
				return
			}
			go admit(l, gate, Run{State: string(gate.State()), Folder: folder, Command: command})
		}
	}()
	return nil
}

func admit(l *link, gate *run.Gate, self Run) {
	defer l.close()
	client, err := greet(l, self)
	if err == nil {
		err = gate.Visit(client.debug, client.sayFarewell)
	}
	if err != nil {
		l.send(message{Kind: farewell, Text: err.Error()})
	}
}

// A visitor is a client, as the run's process sees it.
type visitor struct {
	*link
	opening
	last message // the farewell
}

// greet returns once the other end has asked for a debugger.
func greet(l *link, self Run) (*visitor, error) {
	l.send(message{Kind: greeting, Run: self})
	request, err := l.receive()
	if err != nil {
		return nil, err
	}
	if request.Kind != open || request.Opening.Version != protocolVersion {
		own, _ := os.Executable() // It is only shown.
		return nil, fmt.Errorf("it runs on another version of vmdbg; attach with %s", own)
	}
	return &visitor{link: l, opening: request.Opening}, nil
}

// debug is a run.Debugger.
func (v *visitor) debug(program *debugger.Program) (kill bool) {
	front := v.serveCommands
	if v.Form == Screen {
		front = v.serveScreen
	}
	kill, err := front(program)
	v.last = message{Kind: farewell, Killed: kill}
	if err != nil {
		v.last.Text = err.Error()
	}
	return kill
}

func (v *visitor) sayFarewell() { v.send(v.last) }

// inSession calls use with a session, which gives the program back at the end.
func (v *visitor) inSession(program *debugger.Program, options debugger.Options, use func(*command.Interpreter) error) (kill bool, err error) {
	options.SourcePath = v.SourcePath
	options.Encoding = v.Encoding
	options.HistoryBudget = v.History
	session, err := debugger.NewSession(program, options)
	if err != nil {
		return false, err
	}
	in := command.NewAttached(session, v.Folder)
	err = survive(func() error { return use(in) })
	return in.Killed(), errors.Join(err, session.Close())
}

// survive turns a panic into an error, so that a bug in the debugger need not end someone's service.
func survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

func (v *visitor) serveCommands(program *debugger.Program) (kill bool, err error) {
	stdout := stream{v.link, toStdout}
	printer := command.NewPrinter(stdout, stream{v.link, toStderr}, v.JSON)
	defer printer.Close()
	var options debugger.Options
	options.Stdout, options.Stderr = printer.ProgramOutput()
	return v.inSession(program, options, func(in *command.Interpreter) error {
		in.Progress = printer.Progress
		local := &prompt.Local{Interpreter: in, Printer: printer}
		if v.Form == Prompt {
			local.Terminal = stdout
		}
		requests := make(chan request, 1)
		go v.readRequests(requests)
		for r := range requests {
			v.send(r.carryOut(local))
		}
		return nil
	})
}

// A request is a message that wants an answer. Its context ends if the client interrupts it or goes.
type request struct {
	message
	ctx context.Context
}

func (v *visitor) readRequests(requests chan<- request) {
	defer close(requests)
	cancel := func() {}
	for {
		m, err := v.receive()
		cancel() // A client waits for each answer, so whatever comes before that is an interruption.
		if err != nil || m.Kind == leave {
			return
		}
		if m.Kind != interrupt {
			ctx, cancelThis := context.WithCancel(context.Background())
			cancel = cancelThis
			requests <- request{m, ctx}
		}
	}
}

func (r request) carryOut(local *prompt.Local) message {
	result := message{Kind: answer}
	switch r.Kind {
	case start:
		result.Reply = local.Start(r.ctx)
	case execute:
		result.Reply = local.Execute(r.ctx, r.Text)
	case interact:
		result.Reply = local.Interact(r.ctx, r.Text)
	default:
		result.Lines = local.Complete(r.Text)
	}
	return result
}

func (v *visitor) serveScreen(program *debugger.Program) (kill bool, err error) {
	keyboard, typed, err := os.Pipe()
	if err != nil {
		return false, err
	}
	defer keyboard.Close()
	var screen tui.Screen
	return v.inSession(program, debugger.Options{Stdout: screen.Stdout(), Stderr: screen.Stderr()}, func(in *command.Interpreter) error {
		remote := tui.Remote{Keys: keyboard, Out: stream{v.link, toStdout}, Colors: v.Colors, HistoryFile: v.HistoryFile}
		return screen.RunRemote(in, tui.Options{Commands: v.Commands, Hint: v.Hint}, remote, func(controls tui.Controls) {
			defer typed.Close()
			v.readTerminal(typed, &screen, controls)
		})
	})
}

func (v *visitor) readTerminal(typed *os.File, screen *tui.Screen, controls tui.Controls) {
	for {
		m, err := v.receive()
		switch {
		case err != nil, m.Kind == leave:
			controls.Close()
			return
		case m.Kind == keys:
			_, _ = typed.Write(m.Data) // It fails only once the screen has closed.
		case m.Kind == resize:
			controls.Resize(m.Width, m.Height)
		case m.Kind == console:
			_, _ = screen.Stdout().Write(m.Data) // It cannot fail.
			controls.Refresh()
		}
	}
}

package attach

import (
	"context"
	"fmt"
	"os"

	"example.com/vmdbg/ui/prompt"
)

// A remote is a session in another process. It is a prompt.Debugger.
type remote struct {
	*link
	answers    chan message
	over       chan struct{} // closed once the session is, with these set:
	killed     bool
	drew, lost bool // It has written to standard output. It has gone without a farewell.
	err        error
}

// listen passes on all that the run sends, to the end.
func (r *remote) listen() {
	defer close(r.over)
	for r.err == nil {
		m, err := r.receive()
		switch {
		case err != nil:
			r.lost = true
			r.err = fmt.Errorf("run %d has ended", r.peer)
		case m.Kind == toStdout:
			r.drew = true
			_, r.err = os.Stdout.Write(m.Data)
		case m.Kind == toStderr:
			_, r.err = os.Stderr.Write(m.Data)
		case m.Kind == answer:
			r.answers <- m
		case m.Text != "":
			r.err = fmt.Errorf("run %d: %s", r.peer, m.Text)
		default:
			r.killed = m.Killed
			return
		}
	}
}

// leave returns once the run has its program back.
func (r *remote) leave() {
	r.send(message{Kind: leave})
	<-r.over
}

func (r *remote) ask(ctx context.Context, kind kind, line string) message {
	r.send(message{Kind: kind, Text: line})
	interrupted := ctx.Done()
	for {
		select {
		case m := <-r.answers:
			return m
		case <-interrupted:
			r.send(message{Kind: interrupt})
			interrupted = nil
		case <-r.over:
			return message{Reply: prompt.Reply{Over: true}}
		}
	}
}

func (r *remote) Start(ctx context.Context) prompt.Reply { return r.ask(ctx, start, "").Reply }

func (r *remote) Execute(ctx context.Context, line string) prompt.Reply {
	return r.ask(ctx, execute, line).Reply
}

func (r *remote) Interact(ctx context.Context, line string) prompt.Reply {
	return r.ask(ctx, interact, line).Reply
}

func (r *remote) Complete(line string) []string {
	return r.ask(context.Background(), complete, line).Lines
}

package attach

// A build starts its test JVMs when and where it likes, so there the roles are reversed: each JVM
// connects to `vmdbg test` as it starts, hears the plan, and greets once it has come to a test.

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"example.com/vmdbg/debugger"
)

// ForksVariable is the environment variable that gives a test JVM the address of its Forks.
const ForksVariable = "VMDBG_TEST"

// Forks hears from the test JVMs of one build.
type Forks struct {
	// AtTests delivers each JVM once it waits at its first test.
	AtTests <-chan Fork

	listener *net.UnixListener
	record   string
	closed   chan struct{}

	mu      sync.Mutex
	started int
}

// A Fork is a test JVM that waits for a debugger.
type Fork struct{ link *link }

// AwaitForks starts to listen. If record names a file, the JVMs are recorded and none waits.
func AwaitForks(record string) (*Forks, error) {
	listener, err := aBuild.listen()
	if err != nil {
		return nil, err
	}
	atTests := make(chan Fork)
	f := &Forks{AtTests: atTests, listener: listener, record: record, closed: make(chan struct{})}
	go func() {
		for {
			l, err := accept(listener)
			if err != nil {
				return
			}
			l.send(message{Kind: plan, Text: f.recordingOf(f.count())})
			go f.await(l, atTests)
		}
	}()
	return f, nil
}

func (f *Forks) count() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.started++
	return f.started
}

func (f *Forks) await(l *link, atTests chan<- Fork) {
	if _, err := l.receive(); err != nil {
		l.close()
		return
	}
	select {
	case atTests <- Fork{l}:
	case <-f.closed:
		l.close()
	}
}

// recordingOf numbers the files from the second on: tests.rec, tests-2.rec.
func (f *Forks) recordingOf(number int) string {
	if f.record == "" || number == 1 {
		return f.record
	}
	extension := filepath.Ext(f.record)
	return fmt.Sprint(strings.TrimSuffix(f.record, extension), "-", number, extension)
}

// Address is the value for ForksVariable.
func (f *Forks) Address() string { return f.listener.Addr().String() }

// Started is how many JVMs have connected.
func (f *Forks) Started() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.started
}

// Recordings lists the files that the JVMs were told to write.
func (f *Forks) Recordings() (files []string) {
	if f.record == "" {
		return nil
	}
	for i := range f.Started() {
		files = append(files, f.recordingOf(i+1))
	}
	return files
}

// Close lets every JVM run on without a debugger.
func (f *Forks) Close() {
	close(f.closed)
	_ = f.listener.Close() // Nothing is lost.
}

// Debug opens the debugger on a test JVM, and returns when the user has left it or ctx ends.
func (c *Client) Debug(ctx context.Context, fork Fork) (Ending, error) {
	defer context.AfterFunc(ctx, func() { fork.link.send(message{Kind: leave}) })()
	return c.debug(fork.link)
}

// Dismiss lets a test JVM run on without a debugger.
func (f Fork) Dismiss() { f.link.close() }

// A Build is the `vmdbg test` that this process is a test JVM of.
type Build struct {
	// Record, unless empty, names the file that this run is to be saved in. No debugger comes then.
	Record string
	link   *link
}

// JoinBuild returns nil unless this process is a test JVM, and its `vmdbg test` is still there.
func JoinBuild() *Build {
	address, isFork := os.LookupEnv(ForksVariable)
	if !isFork {
		return nil
	}
	_ = os.Unsetenv(ForksVariable) // The tests must not see it, nor pass it on.
	l, err := dial(address)
	if err != nil {
		return nil
	}
	told, err := l.receive()
	if err != nil {
		l.close()
		return nil
	}
	return &Build{Record: told.Text, link: l}
}

// Debug waits for this JVM's turn, and then holds a session. It is a run.Debugger.
func (b *Build) Debug(program *debugger.Program) (kill bool) {
	defer b.link.close()
	client, err := greet(b.link, Run{})
	if err != nil {
		return false
	}
	defer client.sayFarewell()
	return client.debug(program)
}

// Package jdwp serves the Java Debug Wire Protocol, so that jdb and IDEs can debug a program that runs
// on vmdbg. It is a client of package core, as the commands are.
//
// Everything but the socket belongs to the machine's goroutine. A reader posts each command to the
// target, which makes the machine return at the end of its turn; the command is carried out, and the
// machine goes on. An event stops the machine likewise, and is filtered and sent between two runs.
//
// While all threads are suspended the machine simply does not run, so the schedule stays as it was.
// Only when some are suspended and others are not does the server freeze threads.
//
// Where the specification leaves a choice, such as which error comes first or which events share a
// packet, the server does what HotSpot does, and tests compare the two.
//
// It is not offered as API.
package jdwp

import (
	"errors"
	"fmt"
	"io"
	"net"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// A Server is the debugging agent of one run.
type Server struct {
	transport
	listener *net.TCPListener // nil unless a debugger is awaited
	first    *connection      // made before the machine, until that has booted

	// OnDisconnect, unless nil, is called when a debugger has left.
	OnDisconnect func()

	catalog *symbols.Catalog
	target  *core.Target
	booted  bool
	client  *client // nil while no debugger is connected
	// replayEnd says why a replay can go no further, and is nil until then.
	replayEnd error
	failure   error
	closed    chan struct{}
}

// Open listens for a debugger or connects to one. If the program is to start suspended, it waits for the connection.
func Open(program *launch.Program, stdout, stderr io.Writer) (s *Server, err error) {
	options := *program.JDWP
	s = &Server{transport: transport{options, stdout, stderr, options.Port}, closed: make(chan struct{})}
	s.catalog, err = symbols.OpenCatalog(program)
	if err != nil {
		return nil, err
	}
	if !options.Server {
		s.first, err = s.dial()
		return s, err
	}
	s.listener, err = s.listen()
	if err == nil && options.Suspend {
		s.first, err = s.accept(s.listener)
		s.listener = nil
	}
	return s, err
}

// Attach gives the server a machine that has not run yet.
func (s *Server) Attach(m *vm.Machine) {
	inspector := inspect.New(m)
	s.target = core.New(m, inspector, s.catalog, rewind.New(m, inspector, 0))
	s.target.Add(&core.Request{On: core.Booted, Report: s.begin})
}

// begin starts the service, once there is a main thread to show.
func (s *Server) begin(e *core.Event) {
	s.booted = true
	if s.first == nil {
		s.awaitClient()
		return
	}
	s.connect(s.first)
	s.first = nil
	s.client.reportStart(e.Thread, s.options.Suspend)
}

// Connected reports whether a debugger is connected.
func (s *Server) Connected() bool { return s.client != nil }

// awaitClient accepts the next debugger in the background.
func (s *Server) awaitClient() {
	listener := s.listener
	go func() {
		conn, err := s.accept(listener)
		s.target.Post(func() {
			s.listener = nil
			if err != nil {
				s.failure = err
				return
			}
			s.connect(conn)
		})
	}()
}

func (s *Server) connect(conn *connection) {
	c := newClient(s.target, conn, s.options.IncludeVirtualThreads)
	s.client = c
	go func() {
		// One command is in flight at a time, so a client cannot make the server hoard its packets.
		taken := make(chan struct{}, 1)
		err := conn.read(func(p packet) {
			s.target.Post(func() {
				taken <- struct{}{}
				s.execute(c, p)
			})
			select {
			case <-taken:
			case <-s.closed:
			}
		})
		s.target.Post(func() { s.disconnect(c, err) })
	}()
}

func (s *Server) execute(c *client, p packet) {
	switch {
	case c.gone:
	case c.needsSandbox(p):
		c.inSandbox(func() {
			c.execute(p)
			s.serveWhile(c.holdsProgram)
		})
	default:
		c.execute(p)
	}
	if c.disposed {
		s.disconnect(c, nil)
	}
}

// disconnect ends a client's requests and resumes its threads. A server then listens again.
func (s *Server) disconnect(c *client, cause error) {
	if c.gone {
		return
	}
	if cause != nil {
		fmt.Fprintln(s.stderr, "vmdbg: the debugger's connection is closed, because", cause)
	}
	c.leave()
	s.client = nil
	if s.OnDisconnect != nil {
		s.OnDisconnect()
	}
	if !s.options.Server || s.target.Exited() || s.replayEnd != nil {
		return
	}
	s.listener, s.failure = s.listen()
	if s.failure == nil {
		s.awaitClient()
	}
}

// serveWhile does all posted work, and waits for more as long as a condition holds.
func (s *Server) serveWhile(waits func() bool) {
	for {
		served := s.target.Serve()
		if served {
			continue
		}
		if !waits() {
			return
		}
		<-s.target.Doorbell()
	}
}

// Run takes the place of Machine.Run. It first serves the debugger for as long as that keeps the
// program suspended. It may return for no reason that the caller can see.
func (s *Server) Run() error {
	if s.booted {
		s.serveUntilResumed()
	}
	if s.failure != nil {
		return s.failure
	}
	var err error
	if !s.target.Exited() {
		err = s.target.Run()
	}
	for e := range s.target.Events() {
		e.Report()
		if s.client != nil {
			s.client.dispatch(e)
		}
	}
	if end, ok := errors.AsType[*journal.Stop](err); ok && !end.Diverged && s.client != nil {
		s.holdAtEnd(end)
	}
	if s.target.Exited() && s.client != nil {
		s.client.reportDeath()
		s.serveWhile(func() bool { return s.client != nil && s.client.holdsDeath() })
	}
	return err
}

func (s *Server) serveUntilResumed() {
	held := func() bool { return s.client != nil && s.client.holdsProgram() && !s.target.Exited() }
	for {
		s.serveWhile(held)
		if s.client == nil || s.target.Exited() {
			return
		}
		// A thread that has been resumed may have more to report before it moves.
		reported := s.client.finishEvents()
		if !reported {
			s.client.freezeSuspended()
			return
		}
	}
}

// holdAtEnd keeps the last state of a recording open to the debugger, since that is where a hang shows.
func (s *Server) holdAtEnd(end *journal.Stop) {
	s.replayEnd = end
	fmt.Fprintf(s.stderr, "vmdbg: the recording ends here, because %s. Suspend the program to look at it, and disconnect to end the replay.\n", end.Reason)
	s.serveWhile(s.Connected)
}

// Close hangs up and stops listening.
func (s *Server) Close() {
	close(s.closed)
	if s.listener != nil {
		_ = s.listener.Close() // Its goroutine may have closed it already.
	}
	if s.first != nil {
		s.first.close()
	}
	if s.client != nil {
		s.client.conn.linger()
		s.client.conn.close()
	}
	_ = s.catalog.Close() // It was only read.
}

package jdwp

// The socket transport. Nothing in this file touches the machine.

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"time"

	"example.com/vmdbg/vm/launch"
)

const (
	handshake = "JDWP-Handshake"
	// handshakeTime is how long a peer may take to say what it is, while it keeps others out.
	handshakeTime = 10 * time.Second
	// mostUnsent is how many packets may wait for a slow client before the program waits too.
	mostUnsent = 1024
	// drainTime is how long a client may take to read its last packets.
	drainTime  = 5 * time.Second
	lingerTime = 50 * time.Millisecond
)

// A transport makes the connections that the options ask for, one at a time.
type transport struct {
	options        launch.JDWP
	stdout, stderr io.Writer
	port           int // Once the system has chosen one, it is kept.
}

func (t *transport) address() string {
	host := cmp.Or(t.options.Host, "localhost")
	if host == "*" {
		host = ""
	}
	return net.JoinHostPort(host, strconv.Itoa(t.port))
}

// dial connects to a debugger that is listening.
func (t *transport) dial() (*connection, error) {
	socket, err := net.DialTimeout("tcp", t.address(), t.options.Timeout)
	if err != nil {
		return nil, fmt.Errorf("no debugger can be reached: %w", err)
	}
	return greet(socket, t.options.Timeout)
}

// listen opens the port, and says so in the words that IDEs and build tools wait for.
func (t *transport) listen() (*net.TCPListener, error) {
	listener, err := net.Listen("tcp", t.address())
	if err != nil {
		return nil, fmt.Errorf("cannot listen for a debugger: %w", err)
	}
	t.port = listener.Addr().(*net.TCPAddr).Port
	if !t.options.Quiet {
		fmt.Fprintf(t.stdout, "Listening for transport dt_socket at address: %d\n", t.port)
	}
	return listener.(*net.TCPListener), nil
}

// accept waits for a peer that is a debugger, and closes the listener.
func (t *transport) accept(listener *net.TCPListener) (*connection, error) {
	defer listener.Close()
	if t.options.Timeout > 0 {
		_ = listener.SetDeadline(time.Now().Add(t.options.Timeout)) // It fails only if Accept will too.
	}
	for {
		socket, err := listener.AcceptTCP()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, fmt.Errorf("no debugger has connected within %v", t.options.Timeout)
		}
		if err != nil {
			return nil, err
		}
		conn, err := t.admit(socket)
		if err == nil {
			return conn, nil
		}
		fmt.Fprintln(t.stderr, "Debugger failed to attach:", err)
	}
}

func (t *transport) admit(socket *net.TCPConn) (*connection, error) {
	peer := socket.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	allowed := t.options.Allow
	if allowed != nil && !slices.ContainsFunc(allowed, func(network netip.Prefix) bool { return network.Contains(peer) }) {
		return nil, errors.Join(fmt.Errorf("%v is not among the allowed addresses", peer), socket.Close())
	}
	return greet(socket, handshakeTime)
}

// greet exchanges the handshake, within a time unless that is zero.
func greet(socket net.Conn, within time.Duration) (*connection, error) {
	if within > 0 {
		_ = socket.SetReadDeadline(time.Now().Add(within)) // It fails only if the read will too.
	}
	greeting := make([]byte, len(handshake))
	_, err := io.ReadFull(socket, greeting)
	if err == nil && string(greeting) != handshake {
		err = fmt.Errorf("received %q, expected %q", greeting, handshake)
	}
	if err == nil {
		_, err = socket.Write(greeting)
	}
	if err == nil {
		err = socket.SetReadDeadline(time.Time{})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("handshake failed: %w", err), socket.Close())
	}
	return newConnection(socket), nil
}

// A connection sends packets from a goroutine of its own, so that many events share one write.
type connection struct {
	socket  net.Conn
	unsent  chan []byte
	drained chan struct{}
	hungUp  chan struct{} // closed when nothing more can be read
}

func newConnection(socket net.Conn) *connection {
	c := &connection{socket: socket, unsent: make(chan []byte, mostUnsent), drained: make(chan struct{}), hungUp: make(chan struct{})}
	go c.write()
	return c
}

func (c *connection) send(p packet) { c.unsent <- p.encode() }

// write ignores errors, since the reader meets them too and ends the connection.
func (c *connection) write() {
	defer close(c.drained)
	out := bufio.NewWriter(c.socket)
	for data := range c.unsent {
		_, _ = out.Write(data)
		if len(c.unsent) == 0 {
			_ = out.Flush()
		}
	}
}

// read calls handle for each command until the connection ends. The error is nil if that was orderly.
func (c *connection) read(handle func(packet)) error {
	defer close(c.hungUp)
	in := bufio.NewReader(c.socket)
	for {
		p, err := readPacket(in)
		if _, lost := errors.AsType[*net.OpError](err); lost || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if p.flags&replyFlag == 0 {
			handle(p)
		}
	}
}

// linger gives the client a moment to hang up first. Eclipse's client drops the replies that it has yet
// to hand on when the connection closes, and a short program can end straight after its last one.
func (c *connection) linger() {
	select {
	case <-c.hungUp:
	case <-time.After(lingerTime):
	}
}

// close sends what is left and hangs up. Nothing may be sent afterwards.
func (c *connection) close() {
	_ = c.socket.SetWriteDeadline(time.Now().Add(drainTime)) // It fails only if the socket is closed.
	close(c.unsent)
	<-c.drained
	_ = c.socket.Close() // There is nothing left to lose.
}

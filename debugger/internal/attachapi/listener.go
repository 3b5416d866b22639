// Package attachapi serves HotSpot's attach protocol, by which jstack, jcmd and agents that load
// themselves reach a running VM. It is not offered as API.
//
// A tool makes the file .attach_pidPID, sends SIGQUIT, and waits for the socket /tmp/.java_pidPID. On
// each connection it sends one request and reads the answer. The listener hands the request to the
// machine's host, so that a journal has it like anything else from outside.
package attachapi

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/host"
)

const (
	// longestRequest is HotSpot's limit: a name of 16 bytes and three arguments of 1024.
	longestRequest = 4096
	// patience is how long a tool may take to send its request, or to read the answer.
	patience = 10 * time.Second
)

// A Target is a machine that takes requests.
type Target struct {
	Host *host.Host
	// Explain, unless nil, returns what is to follow a thread dump. It is called on the machine's goroutine.
	Explain func() string
}

// A Listener serves the machines of one process. It opens its socket only once a tool asks.
type Listener struct {
	mutex   sync.Mutex
	targets []Target
	socket  *net.UnixListener
	quits   chan os.Signal
	closed  chan struct{}
}

func socketPath() string { return fmt.Sprint("/tmp/.java_pid", os.Getpid()) }

// New makes a listener, whose owner must tell it of each SIGQUIT.
func New() *Listener { return &Listener{closed: make(chan struct{})} }

// NewCatchingSignal makes a listener that catches SIGQUIT by itself.
func NewCatchingSignal() *Listener {
	l := New()
	l.quits = make(chan os.Signal, 1)
	signal.Notify(l.quits, unix.SIGQUIT)
	go func() {
		for range l.quits {
			l.TakeSignal()
		}
	}()
	return l
}

// Add makes a machine the one that requests go to, until the result is called. Of several machines, a
// request goes to the one that has started the tool, and otherwise to the newest.
func (l *Listener) Add(target Target) (remove func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.targets = append(l.targets, target)
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.targets = slices.DeleteFunc(l.targets, func(other Target) bool { return other.Host == target.Host })
	}
}

// TakeSignal reports whether a SIGQUIT is from a tool that wants to attach, and if so opens the socket.
func (l *Listener) TakeSignal() bool {
	name := fmt.Sprint(".attach_pid", os.Getpid())
	if !isOwnFile(name) && !isOwnFile("/tmp/"+name) {
		return false
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.socket == nil && !l.isClosed() {
		l.socket, _ = listen() // The tool says that it gets no answer.
		if l.socket != nil {
			go l.accept(l.socket)
		}
	}
	return true
}

func (l *Listener) isClosed() bool {
	select {
	case <-l.closed:
		return true
	default:
		return false
	}
}

func isOwnFile(path string) bool {
	var info unix.Stat_t
	return unix.Stat(path, &info) == nil && int(info.Uid) == os.Geteuid()
}

// listen gives the socket its name only once it has its mode, which tools check.
func listen() (*net.UnixListener, error) {
	early := socketPath() + ".tmp"
	_ = os.Remove(early) // Another process with this id may have left it.
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: early})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chmod(early, 0o600), os.Chown(early, os.Geteuid(), os.Getegid()), os.Rename(early, socketPath())); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

// Close removes the socket.
func (l *Listener) Close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.isClosed() {
		return
	}
	close(l.closed)
	if l.quits != nil {
		signal.Stop(l.quits)
		close(l.quits)
	}
	if l.socket != nil {
		// Nothing is lost if these fail.
		_ = l.socket.Close()
		_ = os.Remove(socketPath())
	}
}

func (l *Listener) accept(socket *net.UnixListener) {
	for {
		connection, err := socket.AcceptUnix()
		if err != nil {
			return
		}
		go l.serve(connection)
	}
}

// serve closes a connection without a word if it is another user's, or breaks the protocol.
func (l *Listener) serve(connection *net.UnixConn) {
	defer connection.Close()
	peer, err := peerOf(connection)
	if err != nil || int(peer.Uid) != os.Geteuid() || connection.SetDeadline(time.Now().Add(patience)) != nil {
		return
	}
	request, err := readRequest(connection)
	if err != nil {
		return
	}
	target, found := l.targetFor(host.PID(peer.Pid))
	if !found {
		return
	}
	answers := make(chan string, 1)
	target.Host.PostToolRequest(request, func(answer string) {
		if isThreadDump(request) && target.Explain != nil {
			answer += target.Explain()
		}
		answers <- answer
	})
	select {
	case answer := <-answers:
		_ = connection.SetDeadline(time.Now().Add(patience))
		_, _ = io.WriteString(connection, answer) // The tool may have gone.
	case <-l.closed:
	}
}

func isThreadDump(request host.ToolRequest) bool {
	return request.Command == "threaddump" || request.Command == "jcmd" && strings.HasPrefix(request.Args[0], "Thread.print")
}

func (l *Listener) targetFor(tool host.PID) (Target, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, target := range l.targets {
		if target.Host.HasStartedTool(tool) {
			return target, true
		}
	}
	if len(l.targets) == 0 {
		return Target{}, false
	}
	return l.targets[len(l.targets)-1], true
}

func peerOf(connection *net.UnixConn) (peer *unix.Ucred, err error) {
	raw, err := connection.SyscallConn()
	if err != nil {
		return nil, err
	}
	controlErr := raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	return peer, errors.Join(controlErr, err)
}

// readRequest reads five strings that each end in a zero byte: the version, the command and its arguments.
func readRequest(from io.Reader) (host.ToolRequest, error) {
	reader := bufio.NewReader(io.LimitReader(from, longestRequest))
	var parts [5]string
	for i := range parts {
		part, err := reader.ReadString(0)
		if err != nil {
			return host.ToolRequest{}, err
		}
		parts[i] = strings.TrimSuffix(part, "\x00")
	}
	if parts[0] != "1" {
		return host.ToolRequest{}, fmt.Errorf("version %q of the protocol is unknown", parts[0])
	}
	return host.ToolRequest{Command: parts[1], Args: [3]string(parts[2:])}, nil
}

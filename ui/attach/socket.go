// Package attach opens the debugger in one process on a run in another. It is not offered as API.
//
// The session, its commands and its screen all run in the run's own process, beside the machine. The
// client only lends them its terminal: it sends keys or lines, and writes what comes back. So all of
// the debugger works when attached, and nothing is lost if the client dies.
//
// Each run listens on a Unix socket in Linux's abstract namespace. Such a socket is no file, and goes
// with its process however that ends. It has no permissions either, so both ends ask the kernel who
// the other is.
package attach

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// greetingTime is how long a run may take to say what it is. One that takes longer is stopped, as by Ctrl-Z.
const greetingTime = 3 * time.Second

var errStranger = errors.New("the other end belongs to another user")

// A role is what listens on a socket.
type role string

const (
	aRun   role = "run"
	aBuild role = "build"
)

func (r role) prefix() string { return fmt.Sprintf("@vmdbg/%d/%s/", os.Geteuid(), r) }

// listen makes this process's socket. The name ends at random, so that nobody can take it beforehand.
func (r role) listen() (*net.UnixListener, error) {
	name := fmt.Sprint(r.prefix(), os.Getpid(), "/", rand.Text())
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: name})
}

// accept returns the next connection from a process of this user. It fails only once the listener is closed.
func accept(listener *net.UnixListener) (*link, error) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil { // There may be no descriptor to spare just now.
			time.Sleep(100 * time.Millisecond)
			continue
		}
		if l, err := trust(conn); err == nil {
			return l, nil
		}
	}
}

func dial(address string) (*link, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: address})
	if err != nil {
		return nil, err
	}
	return trust(conn)
}

// trust makes a link of a connection to a process of this user, and closes any other.
func trust(conn *net.UnixConn) (*link, error) {
	peer, err := peerOf(conn)
	if err == nil && int(peer.Uid) != os.Geteuid() {
		err = errStranger
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return newLink(conn, int(peer.Pid)), nil
}

func peerOf(conn *net.UnixConn) (peer *unix.Ucred, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	controlErr := raw.Control(func(fd uintptr) {
		peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	return peer, errors.Join(controlErr, err)
}

// A Run is a `vmdbg run` of this user.
type Run struct {
	PID     int      `json:"pid"`
	State   string   `json:"state"`
	Folder  string   `json:"folder"`
	Command []string `json:"arguments"` // from the main class or jar on

	address string
}

// stateSilent is the state of a run that does not answer.
const stateSilent = "stopped"

// Runs lists this user's runs by PID: all of them, or unless pid is zero only that one.
func Runs(pid int) ([]Run, error) {
	table, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return nil, err
	}
	prefix := aRun.prefix()
	if pid != 0 {
		prefix += strconv.Itoa(pid) + "/"
	}
	addresses := slices.DeleteFunc(strings.Fields(string(table)), func(word string) bool { return !strings.HasPrefix(word, prefix) })
	slices.Sort(addresses)
	var runs []Run
	for _, address := range slices.Compact(addresses) { // Each connection is listed under its listener's name too.
		if run, ok := inquire(address); ok {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return a.PID - b.PID })
	return runs, nil
}

// inquire reports false for a run that has just ended, and for what is no run of this user's.
func inquire(address string) (Run, bool) {
	l, err := dial(address)
	if err != nil {
		return Run{}, false
	}
	defer l.close()
	run, err := l.awaitGreeting()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		run.State = stateSilent
	} else if err != nil {
		return Run{}, false
	}
	run.PID, run.address = l.peer, address
	return run, l.peer != 0 // The kernel gives no number for a process in another container.
}

func (l *link) awaitGreeting() (Run, error) {
	_ = l.conn.SetReadDeadline(time.Now().Add(greetingTime)) // If the connection is broken, reading says so.
	greeting, err := l.receive()
	_ = l.conn.SetReadDeadline(time.Time{})
	return greeting.Run, err
}

package host

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// A Ledger is what a program has open and what it waits for, as plain data. It changes only by what
// the journal holds, and checkpoints save it. So it is right in a replay too, when the kernel has
// other things open or none.
type Ledger struct {
	descriptors []account
	children    map[PID]string
	waits       map[Ticket]request
	tickets     Ticket // how many have been given out
}

// standardStream is the number of a standard stream plus one.
type standardStream int

const (
	notStandard standardStream = iota
	standardIn
)

// facts are what the journal holds about a descriptor.
type facts struct {
	Serial  uint64 // tells it from others that have had its number; zero if it is closed
	Name    string // empty for a socket
	Stream  standardStream
	Process PID
	// Kind is the S_IFMT bits, and Device and Inode identify the file or pipe.
	Kind          uint32
	Device, Inode uint64
	Flags         int  // its access mode, or all that it can be opened with again
	Reopens       bool // by the path that ends its name
	// Local and Remote are spelt as text, which makes IPv4 and mapped IPv4 equal.
	Local, Remote string
	Port          uint16
	Listening     bool
}

type account struct {
	facts
	position int64
}

func (d *descriptor) facts() facts {
	if d == nil {
		return facts{}
	}
	f := facts{Serial: d.serial, Name: d.name, Stream: d.stream, Process: d.process, Flags: d.flags, Reopens: d.path != ""}
	if d.name == "" {
		local, _ := d.localAddress() // an unbound socket is described as unnamed
		listening, _ := unix.GetsockoptInt(d.kernel, unix.SOL_SOCKET, unix.SO_ACCEPTCONN)
		f.Kind, f.Local, f.Port, f.Listening = unix.S_IFSOCK, local.String(), local.Port, listening != 0
		if remote, err := d.remoteAddress(); err == nil {
			f.Remote = remote.String()
		}
		return f
	}
	var stat unix.Stat_t
	_ = unix.Fstat(d.kernel, &stat) // a lost descriptor is of no kind
	f.Kind = stat.Mode & unix.S_IFMT
	f.Device = stat.Dev
	f.Inode = stat.Ino
	if f.Kind == unix.S_IFIFO {
		flags, _ := unix.FcntlInt(uintptr(d.kernel), unix.F_GETFL, 0)
		f.Flags = flags & unix.O_ACCMODE
	}
	return f
}

// A change is a descriptor's new facts.
type change struct {
	FD    FD
	Facts facts
}

// takeChanges returns what has become of descriptors since it was last called.
func (h *direct) takeChanges(l *Ledger) (changes []change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, fd := range h.changed {
		f := h.find(fd).facts()
		if f != l.find(fd).facts {
			changes = append(changes, change{fd, f})
		}
	}
	h.changed = h.changed[:0]
	return changes
}

// find returns the account of fd, which is blank if that is closed.
func (l *Ledger) find(fd FD) *account {
	if fd < 0 || int(fd) >= len(l.descriptors) {
		return &account{}
	}
	return &l.descriptors[fd]
}

// apply reports false for a change that no run can have made. The kernel gives out its lowest free
// number, so the program's skip only those that vmdbg and C code have open.
func (l *Ledger) apply(c change) bool {
	const widestGap = 1 << 16
	if c.FD < 0 || int(c.FD) > len(l.descriptors)+widestGap {
		return false
	}
	l.descriptors = reaching(l.descriptors, c.FD)
	l.descriptors[c.FD] = account{facts: c.Facts}
	return true
}

// Describe says in a few words what fd is, such as "socket 127.0.0.1:5→127.0.0.1:6"
// or "stdout of process 123 (seq)".
func (l *Ledger) Describe(fd FD) string {
	a := l.find(fd)
	switch {
	case a.Serial == 0:
		return fmt.Sprintf("closed descriptor %d", fd)
	case a.Name != "":
		return a.Name
	case a.Remote != "":
		return "socket " + a.Local + "→" + a.Remote
	case a.Listening:
		return "server socket " + a.Local
	default:
		return "socket " + a.Local
	}
}

// DescribeChild names a child process, such as "process 123 (seq)".
func (l *Ledger) DescribeChild(pid PID) (string, bool) {
	name, ok := l.children[pid]
	return name, ok
}

// ProcessAt returns the child process at the other end of a pipe.
func (l *Ledger) ProcessAt(fd FD) (PID, bool) { return l.find(fd).Process, l.find(fd).Process != 0 }

// IsPipe reports whether fd is one end of a pipe, named or not.
func (l *Ledger) IsPipe(fd FD) bool { return l.find(fd).Kind == unix.S_IFIFO }

// LocalPort returns the port that a socket is bound to, or zero.
func (l *Ledger) LocalPort(fd FD) uint16 { return l.find(fd).Port }

// OtherEnds pairs the ends of each pipe and each TCP or UDP connection of which this program holds both.
func (l *Ledger) OtherEnds() map[FD]FD {
	type direction struct{ from, to string }
	ends, others := map[direction]FD{}, map[FD]FD{}
	for fd, a := range l.descriptors {
		var end direction
		switch {
		case a.Kind == unix.S_IFIFO && a.Flags == unix.O_WRONLY:
			end.to = fmt.Sprint(a.Inode)
		case a.Kind == unix.S_IFIFO:
			end.from = fmt.Sprint(a.Inode)
		case a.Remote != "" && a.Port != 0:
			end = direction{a.Local, a.Remote}
		default:
			continue
		}
		if other, ok := ends[direction{end.to, end.from}]; ok {
			others[FD(fd)], others[other] = other, FD(fd)
		}
		ends[end] = FD(fd)
	}
	return others
}

// ListeningPorts lists the ports on which the program accepts connections.
func (l *Ledger) ListeningPorts() (ports []uint16) {
	for _, a := range l.descriptors {
		if a.Listening && a.Port != 0 {
			ports = append(ports, a.Port)
		}
	}
	return ports
}

// FullPipes lists the pipes from a child process that have no room for more of its output. That is
// known only at the present. It is for a debugger, and leaves the journal alone.
func (h *Host) FullPipes(child PID) (full []FD) {
	if h.journal.Replaying() {
		return nil
	}
	for fd, a := range h.ledger.descriptors {
		if a.Kind != unix.S_IFIFO || a.Flags == unix.O_WRONLY || a.Process != child {
			continue
		}
		_ = h.direct.apply(FD(fd), func(d *descriptor) error {
			size, _ := unix.FcntlInt(uintptr(d.kernel), unix.F_GETPIPE_SZ, 0)
			// The kernel fills a pipe by pages, and may leave nearly half of each unused.
			unread, _ := unix.IoctlGetInt(d.kernel, unix.TIOCINQ)
			if unread > size/2 {
				full = append(full, FD(fd))
			}
			return nil
		})
	}
	return full
}

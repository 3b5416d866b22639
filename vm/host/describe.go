package host

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Describe says in a few words what fd is, such as "socket 127.0.0.1:5→127.0.0.1:6"
// or "stdout of process 123 (seq)".
func (h *Host) Describe(fd FD) string {
	description, err := query(h, fd, func(d *descriptor) (string, error) { return d.describe(), nil })
	if err != nil {
		return fmt.Sprintf("closed descriptor %d", fd)
	}
	return description
}

func (d *descriptor) describe() string {
	if d.name != "" {
		return d.name
	}
	local, _ := d.localAddress() // an unbound socket is described as unnamed
	if remote, err := d.remoteAddress(); err == nil {
		return fmt.Sprintf("socket %v→%v", local, remote)
	}
	if d.isListening() {
		return fmt.Sprintf("server socket %v", local)
	}
	return fmt.Sprintf("socket %v", local)
}

// ProcessAt returns the child process at the other end of a pipe.
func (h *Host) ProcessAt(fd FD) (PID, bool) {
	pid, _ := query(h, fd, func(d *descriptor) (PID, error) { return d.process, nil })
	return pid, pid != 0
}

// OtherEnds pairs the ends of each pipe and each TCP or UDP connection of which this program holds both.
func (h *Host) OtherEnds() map[FD]FD {
	type direction struct{ from, to string }
	ends, others := map[direction]FD{}, map[FD]FD{}
	h.each(func(fd FD, d *descriptor) {
		var end direction
		if inode, writes, ok := d.pipeEnd(); ok && writes {
			end.to = fmt.Sprint(inode)
		} else if ok {
			end.from = fmt.Sprint(inode)
		} else if end.from, end.to, ok = d.connection(); !ok {
			return
		}
		if other, ok := ends[direction{end.to, end.from}]; ok {
			others[fd], others[other] = other, fd
		}
		ends[end] = fd
	})
	return others
}

// ListeningPorts lists the ports on which the program accepts connections.
func (h *Host) ListeningPorts() (ports []uint16) {
	h.each(func(_ FD, d *descriptor) {
		if local, err := d.localAddress(); err == nil && local.Port != 0 && d.isListening() {
			ports = append(ports, local.Port)
		}
	})
	return ports
}

// FullPipes lists the pipes from a child process that have no room for more of its output.
func (h *Host) FullPipes(child PID) (full []FD) {
	h.each(func(fd FD, d *descriptor) {
		if _, writes, ok := d.pipeEnd(); ok && !writes && d.process == child {
			size, _ := unix.FcntlInt(uintptr(d.kernel), unix.F_GETPIPE_SZ, 0)
			// The kernel fills a pipe by pages, and may leave nearly half of each unused.
			if unread, _ := unix.IoctlGetInt(d.kernel, unix.TIOCINQ); unread > size/2 {
				full = append(full, fd)
			}
		}
	})
	return full
}

func (h *Host) each(visit func(FD, *descriptor)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for fd, d := range h.descriptors {
		if d != nil {
			visit(FD(fd), d)
		}
	}
}

func (d *descriptor) isListening() bool {
	listening, _ := unix.GetsockoptInt(d.kernel, unix.SOL_SOCKET, unix.SO_ACCEPTCONN)
	return listening != 0
}

func (d *descriptor) pipeEnd() (inode uint64, writes, ok bool) {
	var stat unix.Stat_t
	if unix.Fstat(d.kernel, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFIFO {
		return 0, false, false
	}
	flags, err := unix.FcntlInt(uintptr(d.kernel), unix.F_GETFL, 0)
	return stat.Ino, flags&unix.O_ACCMODE == unix.O_WRONLY, err == nil
}

// connection spells both ends as text, which makes IPv4 and mapped IPv4 equal.
func (d *descriptor) connection() (local, remote string, ok bool) {
	near, _ := d.localAddress()
	far, err := d.remoteAddress()
	return near.String(), far.String(), err == nil && far.IP.IsValid()
}

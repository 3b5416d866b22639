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
	if listening, _ := unix.GetsockoptInt(d.kernel, unix.SOL_SOCKET, unix.SO_ACCEPTCONN); listening != 0 {
		return fmt.Sprintf("server socket %v", local)
	}
	return fmt.Sprintf("socket %v", local)
}

// ProcessAt returns the child process at the other end of a pipe.
func (h *Host) ProcessAt(fd FD) (PID, bool) {
	pid, _ := query(h, fd, func(d *descriptor) (PID, error) { return d.process, nil })
	return pid, pid != 0
}

// OtherEnd returns the other end of a pipe or of a TCP or UDP connection, if
// this program holds that too.
func (h *Host) OtherEnd(fd FD) (FD, bool) {
	other, err := query(h, fd, func(d *descriptor) (FD, error) {
		isOtherEnd := d.otherEndTest()
		for candidate, c := range h.descriptors {
			if c != nil && c != d && isOtherEnd(c) {
				return FD(candidate), nil
			}
		}
		return -1, unix.ENOENT
	})
	return other, err == nil
}

func (d *descriptor) otherEndTest() func(*descriptor) bool {
	if pipe, writes, ok := d.pipeEnd(); ok {
		return func(c *descriptor) bool {
			otherPipe, otherWrites, ok := c.pipeEnd()
			return ok && otherPipe == pipe && otherWrites != writes
		}
	}
	local, remote, connected := d.connection()
	return func(c *descriptor) bool {
		otherLocal, otherRemote, ok := c.connection()
		return connected && ok && otherLocal == remote && otherRemote == local
	}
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

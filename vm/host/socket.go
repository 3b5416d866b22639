package host

import (
	"errors"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// privateSocket keeps a socket from child processes, and from ever blocking in the kernel.
const privateSocket = unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK

// Address is one end of a socket: IPv4 or IPv6 by the form of IP, or else a Unix path.
type Address struct {
	IP    netip.Addr
	Port  uint16
	Scope uint32 // the interface of an IPv6 link-local address
	Path  string
}

func (a Address) String() string {
	switch {
	case a.IP.IsValid():
		return netip.AddrPortFrom(a.IP.Unmap(), a.Port).String()
	case a.Path == "":
		return "(unnamed)"
	}
	return a.Path
}

func (a Address) sockaddr() unix.Sockaddr {
	switch {
	case a.IP.Is4():
		return &unix.SockaddrInet4{Addr: a.IP.As4(), Port: int(a.Port)}
	case a.IP.Is6():
		return &unix.SockaddrInet6{Addr: a.IP.As16(), Port: int(a.Port), ZoneId: a.Scope}
	}
	return &unix.SockaddrUnix{Name: a.Path}
}

func fromSockaddr(sockaddr unix.Sockaddr, err error) (Address, error) {
	switch a := sockaddr.(type) {
	case *unix.SockaddrInet4:
		return Address{IP: netip.AddrFrom4(a.Addr), Port: uint16(a.Port)}, err
	case *unix.SockaddrInet6:
		return Address{IP: netip.AddrFrom16(a.Addr), Port: uint16(a.Port), Scope: a.ZoneId}, err
	case *unix.SockaddrUnix:
		if a.Name != "@" { // how x/sys spells an unnamed socket
			return Address{Path: a.Name}, err
		}
	}
	return Address{}, err
}

func (h *direct) Socket(family, kind, protocol int) (FD, error) {
	kernel, err := unix.Socket(family, kind|privateSocket, protocol)
	return h.adopt("", kernel, err)
}

func (h *direct) SocketPair() (FD, FD, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|privateSocket, 0)
	if err != nil {
		return -1, -1, err
	}
	return h.adoptPair(ends, "", "")
}

func (h *direct) Bind(fd FD, local Address) error {
	return h.alter(fd, func(d *descriptor) error { return unix.Bind(d.kernel, local.sockaddr()) })
}

func (h *direct) Listen(fd FD, backlog int) error {
	return h.alter(fd, func(d *descriptor) error { return unix.Listen(d.kernel, backlog) })
}

func (h *direct) Connect(fd FD, remote Address) error {
	return h.alter(fd, func(d *descriptor) error {
		err := unix.Connect(d.kernel, remote.sockaddr())
		switch {
		case errors.Is(err, unix.EINPROGRESS), errors.Is(err, unix.EALREADY):
			return unix.EAGAIN
		case errors.Is(err, unix.EISCONN):
			return nil
		}
		return err
	})
}

func (h *direct) Disconnect(fd FD) error {
	return h.alter(fd, func(d *descriptor) error {
		nobody := unix.RawSockaddrInet6{Family: unix.AF_UNSPEC} // x/sys has no Sockaddr for it
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(d.kernel), uintptr(unsafe.Pointer(&nobody)), unix.SizeofSockaddrInet6)
		if errno != 0 {
			return errno
		}
		return nil
	})
}

func (h *direct) Accept(fd FD) (FD, Address, error) {
	var remote Address
	accepted, err := query(h, fd, func(d *descriptor) (FD, error) {
		kernel, sockaddr, err := unix.Accept4(d.kernel, privateSocket)
		if errors.Is(err, unix.ECONNABORTED) {
			err = unix.EAGAIN // the client gave up; the next one is as good
		}
		remote, err = fromSockaddr(sockaddr, err)
		if err != nil {
			return -1, err
		}
		return h.add(&descriptor{kernel: kernel, blocking: true})
	})
	return accepted, remote, err
}

func (h *direct) Shutdown(fd FD, how int) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Shutdown(d.kernel, how) })
}

func (h *direct) LocalAddress(fd FD) (Address, error) {
	return query(h, fd, (*descriptor).localAddress)
}

func (h *direct) RemoteAddress(fd FD) (Address, error) {
	return query(h, fd, (*descriptor).remoteAddress)
}

func (d *descriptor) localAddress() (Address, error) { return fromSockaddr(unix.Getsockname(d.kernel)) }

func (d *descriptor) remoteAddress() (Address, error) {
	return fromSockaddr(unix.Getpeername(d.kernel))
}

func (h *direct) Receive(fd FD, b []byte, flags int) (int, Address, error) {
	var sender Address
	n, err := query(h, fd, func(d *descriptor) (int, error) {
		n, sockaddr, err := unix.Recvfrom(d.kernel, b, flags|unix.MSG_DONTWAIT)
		sender, err = fromSockaddr(sockaddr, err)
		return n, err
	})
	return n, sender, err
}

func (h *direct) Send(fd FD, b []byte, flags int, to Address) error {
	var sockaddr unix.Sockaddr
	if to != (Address{}) {
		sockaddr = to.sockaddr()
	}
	return h.apply(fd, func(d *descriptor) error { return unix.Sendto(d.kernel, b, flags|unix.MSG_DONTWAIT, sockaddr) })
}

// SocketOption names an option of getsockopt(2).
type SocketOption struct{ Level, Name int }

func (h *direct) Option(fd FD, option SocketOption, value []byte) error {
	return h.apply(fd, func(d *descriptor) error {
		length := uint32(len(value))
		_, _, errno := unix.Syscall6(unix.SYS_GETSOCKOPT, uintptr(d.kernel), uintptr(option.Level), uintptr(option.Name),
			uintptr(unsafe.Pointer(&value[0])), uintptr(unsafe.Pointer(&length)), 0)
		if errno != 0 {
			return errno
		}
		return nil
	})
}

func (h *direct) SetOption(fd FD, option SocketOption, value []byte) error {
	return h.apply(fd, func(d *descriptor) error {
		return unix.SetsockoptString(d.kernel, option.Level, option.Name, string(value))
	})
}

func (h *direct) IntOption(fd FD, option SocketOption) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) {
		if option == (SocketOption{unix.SOL_SOCKET, unix.SO_ERROR}) {
			h.touch(fd) // that is how a program learns that a connection has been made
		}
		return unix.GetsockoptInt(d.kernel, option.Level, option.Name)
	})
}

func (h *direct) SetIntOption(fd FD, option SocketOption, value int) error {
	return h.apply(fd, func(d *descriptor) error { return unix.SetsockoptInt(d.kernel, option.Level, option.Name, value) })
}

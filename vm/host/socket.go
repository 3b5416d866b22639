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

// Socket returns a new socket in blocking mode, with the arguments of socket(2).
func (h *Host) Socket(family, kind, protocol int) (FD, error) {
	kernel, err := unix.Socket(family, kind|privateSocket, protocol)
	return h.adopt("", kernel, err)
}

// SocketPair returns two Unix stream sockets that are connected to each other.
func (h *Host) SocketPair() (FD, FD, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|privateSocket, 0)
	if err != nil {
		return -1, -1, err
	}
	return h.adoptPair(ends, "", "")
}

// Bind gives a socket its local address.
func (h *Host) Bind(fd FD, local Address) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Bind(d.kernel, local.sockaddr()) })
}

// Listen lets a socket accept connections.
func (h *Host) Listen(fd FD, backlog int) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Listen(d.kernel, backlog) })
}

// Connect starts or, called again once the socket is Writable, finishes a connection.
func (h *Host) Connect(fd FD, remote Address) error {
	return h.apply(fd, func(d *descriptor) error {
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

// Disconnect lets a connected datagram socket talk to anybody again.
func (h *Host) Disconnect(fd FD) error {
	return h.apply(fd, func(d *descriptor) error {
		nobody := unix.RawSockaddrInet6{Family: unix.AF_UNSPEC} // x/sys has no Sockaddr for it
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(d.kernel), uintptr(unsafe.Pointer(&nobody)), unix.SizeofSockaddrInet6)
		if errno != 0 {
			return errno
		}
		return nil
	})
}

// Accept returns the next connection, in blocking mode, and its remote address.
func (h *Host) Accept(fd FD) (FD, Address, error) {
	var remote Address
	accepted, err := query(h, fd, func(d *descriptor) (FD, error) {
		kernel, sockaddr, err := unix.Accept4(d.kernel, privateSocket)
		if errors.Is(err, unix.ECONNABORTED) {
			err = unix.EAGAIN // the client gave up; the next one is as good
		}
		if remote, err = fromSockaddr(sockaddr, err); err != nil {
			return -1, err
		}
		return h.add(&descriptor{kernel: kernel, blocking: true})
	})
	return accepted, remote, err
}

// Shutdown ends one or both directions of a connection, as shutdown(2) does.
func (h *Host) Shutdown(fd FD, how int) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Shutdown(d.kernel, how) })
}

// LocalAddress returns the address that a socket is bound to.
func (h *Host) LocalAddress(fd FD) (Address, error) { return query(h, fd, (*descriptor).localAddress) }

// RemoteAddress returns the address that a socket is connected to.
func (h *Host) RemoteAddress(fd FD) (Address, error) {
	return query(h, fd, (*descriptor).remoteAddress)
}

func (d *descriptor) localAddress() (Address, error) { return fromSockaddr(unix.Getsockname(d.kernel)) }

func (d *descriptor) remoteAddress() (Address, error) {
	return fromSockaddr(unix.Getpeername(d.kernel))
}

// Receive reads one datagram, or with MSG_OOB urgent data, and says who sent it.
func (h *Host) Receive(fd FD, b []byte, flags int) (int, Address, error) {
	var sender Address
	n, err := query(h, fd, func(d *descriptor) (int, error) {
		n, sockaddr, err := unix.Recvfrom(d.kernel, b, flags|unix.MSG_DONTWAIT)
		sender, err = fromSockaddr(sockaddr, err)
		return n, err
	})
	return n, sender, err
}

// Send sends b whole, to the connected peer if to is the zero Address.
func (h *Host) Send(fd FD, b []byte, flags int, to Address) error {
	var sockaddr unix.Sockaddr
	if to != (Address{}) {
		sockaddr = to.sockaddr()
	}
	return h.apply(fd, func(d *descriptor) error { return unix.Sendto(d.kernel, b, flags|unix.MSG_DONTWAIT, sockaddr) })
}

// SocketOption names an option of getsockopt(2).
type SocketOption struct{ Level, Name int }

// Option reads an option's value, in the kernel's layout, into value.
func (h *Host) Option(fd FD, option SocketOption, value []byte) error {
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

// SetOption sets an option from a value in the kernel's layout.
func (h *Host) SetOption(fd FD, option SocketOption, value []byte) error {
	return h.apply(fd, func(d *descriptor) error {
		return unix.SetsockoptString(d.kernel, option.Level, option.Name, string(value))
	})
}

// IntOption returns an option whose value is an integer.
func (h *Host) IntOption(fd FD, option SocketOption) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) { return unix.GetsockoptInt(d.kernel, option.Level, option.Name) })
}

// SetIntOption sets an option whose value is an integer.
func (h *Host) SetIntOption(fd FD, option SocketOption, value int) error {
	return h.apply(fd, func(d *descriptor) error { return unix.SetsockoptInt(d.kernel, option.Level, option.Name, value) })
}

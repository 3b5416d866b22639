package outside

import (
	"errors"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
)

const netClass = "sun/nio/ch/Net"

func registerNet(table vm.Natives) {
	table.Define(netClass, vm.Natives{
		"initIDs":                                initializing("java/net/InetAddress", "java/net/InetSocketAddress"),
		"isIPv6Available0":                       isIPv6Available,
		"isReusePortAvailable0":                  vm.BoolConstant(true),
		"isExclusiveBindAvailable":               vm.IntConstant(-1),
		"shouldShutdownWriteBeforeClose0":        vm.BoolConstant(false),
		"shouldSetBothIPv4AndIPv6Options0":       vm.BoolConstant(true),
		"canIPv6SocketJoinIPv4Group0":            vm.BoolConstant(true),
		"canJoin6WithIPv4Group0":                 vm.BoolConstant(false),
		"canUseIPv6OptionsWithIPv4LocalAddress0": vm.BoolConstant(true),

		"pollinValue":                vm.IntConstant(unix.POLLIN),
		"polloutValue pollconnValue": vm.IntConstant(unix.POLLOUT),
		"pollerrValue":               vm.IntConstant(unix.POLLERR),
		"pollhupValue":               vm.IntConstant(unix.POLLHUP),
		"pollnvalValue":              vm.IntConstant(unix.POLLNVAL),

		"socket0":  newSocket,
		"bind0":    bind,
		"listen":   func(c *vm.Call) error { return throwSocket(c, c.Host().Listen(fdArg(c, 0), int(c.Int(1)))) },
		"connect0": connectInet,
		"accept":   accepting(newSocketAddress),
		"shutdown": shutdown,

		"localPort":         portOf((*host.Host).LocalAddress),
		"remotePort":        portOf((*host.Host).RemoteAddress),
		"localInetAddress":  inetAddressOf((*host.Host).LocalAddress),
		"remoteInetAddress": inetAddressOf((*host.Host).RemoteAddress),

		"poll":        poll,
		"pollConnect": pollConnect,
		"available": func(c *vm.Call) error {
			n, err := available(c, fdArg(c, 0))
			return returnInt(c, throwSocket, n, err)
		},
		"sendOOB": writing(throwIO, func(c *vm.Call, fd host.FD) (int, error) {
			return 1, c.Host().Send(fd, []byte{byte(c.Int(1))}, unix.MSG_OOB, host.Address{})
		}),
		"discardOOB": func(c *vm.Call) error {
			n, _, _ := c.Host().Receive(fdArg(c, 0), make([]byte, 1), unix.MSG_OOB) // fails when there is none
			return c.ReturnBool(n > 0)
		},
	})
	table.Define("sun/nio/ch/UnixAsynchronousSocketChannelImpl", vm.Natives{
		"checkConnect": func(c *vm.Call) error { return throwSocket(c, pendingError(c, rawFD(c, 0))) },
	})
}

// ipv6Support is settled when InetAddress is initialised, before any other use of the network.
type ipv6Support struct{ known, available bool }

func isIPv6Available(c *vm.Call) error {
	if worldOf(c).ipv6.known {
		return c.ReturnBool(worldOf(c).ipv6.available)
	}
	boolean := c.BootClass("java/lang/Boolean")
	if err := c.Initialize(boolean); err != nil {
		return err
	}
	getBoolean := boolean.DeclaredMethod("getBoolean", "(Ljava/lang/String;)Z")
	return c.Invoke(getBoolean, vm.Refs(c.NewString("java.net.preferIPv4Stack")), func(c *vm.Call, onlyIPv4 interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return vm.Thrown{Exception: thrown}
		}
		addresses, _ := c.Host().ReadFile("/proc/net/if_inet6") // missing without IPv6
		worldOf(c).ipv6 = ipv6Support{known: true, available: onlyIPv4.Int() == 0 && len(addresses) > 0 && supportsFamily(c.Host(), unix.AF_INET6)}
		return c.ReturnBool(worldOf(c).ipv6.available)
	})
}

func newSocket(c *vm.Call) error {
	stream, reuse := c.Bool(1), c.Bool(2)
	family, kind := unix.AF_INET, unix.SOCK_STREAM
	type setting struct{ level, name, value int }
	var settings []setting
	if c.Bool(0) && worldOf(c).ipv6.available {
		family, settings = unix.AF_INET6, append(settings, setting{unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0})
	}
	if reuse {
		settings = append(settings, setting{unix.SOL_SOCKET, unix.SO_REUSEADDR, 1})
	}
	if !stream { // Java's datagram sockets hear only the groups that they joined themselves
		kind, settings = unix.SOCK_DGRAM, append(settings, setting{unix.IPPROTO_IP, unix.IP_MULTICAST_ALL, 0})
		if family == unix.AF_INET6 {
			settings = append(settings, setting{unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_ALL, 0}, setting{unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_HOPS, 1})
		}
	}
	fd, err := c.Host().Socket(family, kind, 0)
	if err != nil {
		return throwSocket(c, err)
	}
	for _, s := range settings {
		err := c.Host().SetIntOption(fd, host.SocketOption{Level: s.level, Name: s.name}, s.value)
		if err != nil && !errors.Is(err, unix.ENOPROTOOPT) {
			_ = c.Host().CloseFD(fd)
			return throwSocket(c, err)
		}
	}
	return c.ReturnInt(int32(fd))
}

func bind(c *vm.Call) error {
	local, err := socketAddress(c, c.Ref(3), c.Int(4), c.Bool(1) && worldOf(c).ipv6.available)
	if err == nil {
		err = c.Host().Bind(fdArg(c, 0), local)
	}
	return throwSocket(c, err)
}

func connectInet(c *vm.Call) error {
	remote, err := socketAddress(c, c.Ref(2), c.Int(3), c.Bool(0) && worldOf(c).ipv6.available)
	if err != nil {
		return throwSocket(c, err)
	}
	return connect(c, fdArg(c, 1), remote, toConnect)
}

func toConnect(fd host.FD) wait { return until("connect", fd, host.Writable) }

func connect(c *vm.Call, fd host.FD, remote host.Address, waitFor func(host.FD) wait) error {
	err := c.Host().Connect(fd, remote)
	switch {
	case wouldBlock(err):
		p := waitFor(fd)
		p.action = "connect to " + remote.String() + " from"
		return retry(c, p, func(c *vm.Call) error { return connect(c, fd, remote, waitFor) })
	case errors.Is(err, unix.EAGAIN) && remote.Path != "" && c.Rules().WaitsLikeTheKernel:
		return throwSocket(c, err) // the backlog is full, and nothing is in progress
	case errors.Is(err, unix.EAGAIN):
		return c.ReturnInt(statusUnavailable)
	default:
		return returnInt(c, throwSocket, 1, err)
	}
}

// accepting makes a native (fd, newfd, Object[] remote) for one family of addresses.
func accepting(newAddress func(*vm.Call, host.Address) heap.Ref) vm.Native {
	toAccept := func(fd host.FD) wait { return until("accept a connection on", fd, host.Readable) }
	return transferring(toAccept, throwIO, func(c *vm.Call, fd host.FD) (int, error) {
		accepted, remote, err := c.Host().Accept(fd)
		if err == nil {
			c.SetIntField(c.Ref(1), "fd", int32(accepted))
			c.SetElement(c.Ref(2), 0, newAddress(c, remote))
		}
		return 1, err
	})
}

func shutdown(c *vm.Call) error {
	err := c.Host().Shutdown(fdArg(c, 0), int(c.Int(1)))
	if !errors.Is(err, unix.ENOTCONN) {
		return throwSocket(c, err)
	}
	return nil
}

// A socketEnd returns the local or the remote address of a socket.
type socketEnd func(*host.Host, host.FD) (host.Address, error)

func portOf(end socketEnd) vm.Native {
	return func(c *vm.Call) error {
		address, err := end(c.Host(), fdArg(c, 0))
		return returnInt(c, throwSocket, int(address.Port), err)
	}
}

func inetAddressOf(end socketEnd) vm.Native {
	return func(c *vm.Call) error {
		address, err := end(c.Host(), fdArg(c, 0))
		if err == nil && !address.IP.IsValid() {
			err = errFamilyUnavailable
		}
		if err != nil {
			return throwSocket(c, err)
		}
		return c.ReturnRef(newInetAddress(c, address, heap.Null))
	}
}

// pollOne gives answer the conditions that hold for a wait's descriptor, now or after the wait.
func pollOne(c *vm.Call, p wait, answer func(*vm.Call, host.Events) error) error {
	interest := host.Interest{FD: p.fd, Events: p.events}
	ready := c.Host().Poll(interest)
	if ready != 0 || p.timeout == 0 {
		return answer(c, ready)
	}
	return await(c, p, func(c *vm.Call, _ host.Outcome) error { return answer(c, c.Host().Poll(interest)) })
}

func poll(c *vm.Call) error {
	p := toRead(fdArg(c, 0))
	if host.Events(c.Int(1))&host.Readable == 0 {
		p = toWrite(p.fd)
	}
	p.events = host.Events(c.Int(1))
	return pollOne(c, p.within(c.Long(2)), func(c *vm.Call, ready host.Events) error { return c.ReturnInt(int32(ready)) })
}

func pollConnect(c *vm.Call) error {
	return pollOne(c, toConnect(fdArg(c, 0)).within(c.Long(1)), func(c *vm.Call, ready host.Events) error {
		if ready == 0 {
			return c.ReturnBool(false)
		}
		err := pendingError(c, fdArg(c, 0))
		if err == nil && ready&unix.POLLHUP != 0 {
			err = unix.ENOTCONN
		}
		return returnInt(c, throwSocket, 1, err)
	})
}

// pendingError takes the outcome of a connection attempt from its socket.
func pendingError(c *vm.Call, fd host.FD) error {
	errno, err := c.Host().IntOption(fd, host.SocketOption{Level: unix.SOL_SOCKET, Name: unix.SO_ERROR})
	if err == nil && errno != 0 {
		return unix.Errno(errno)
	}
	return err
}

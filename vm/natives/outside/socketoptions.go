package outside

import (
	"encoding/binary"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

var (
	lingerOption  = option(unix.SOL_SOCKET, unix.SO_LINGER)
	sendBuffer    = option(unix.SOL_SOCKET, unix.SO_SNDBUF)
	receiveBuffer = option(unix.SOL_SOCKET, unix.SO_RCVBUF)
	typeOfService = option(unix.IPPROTO_IP, unix.IP_TOS)
	quickAck      = option(unix.IPPROTO_TCP, unix.TCP_QUICKACK)
	incomingQueue = option(unix.SOL_SOCKET, unix.SO_INCOMING_NAPI_ID)
)

func option(level, name int) host.SocketOption { return host.SocketOption{Level: level, Name: name} }

func registerSocketOptions(table vm.Natives) {
	table.Define(netClass, vm.Natives{"getIntOption0": getIntOption, "setIntOption0": setIntOption})

	extended := vm.Natives{
		"keepAliveOptionsSupported0": supportsOption(option(unix.IPPROTO_TCP, unix.TCP_KEEPIDLE)),
		"quickAckSupported0":         supportsOption(quickAck),
		"incomingNapiIdSupported0":   supportsOption(incomingQueue),
		"getSoPeerCred0":             peerCredentials,
		"getIpDontFragment0": func(c *vm.Call) error {
			mode, err := c.Host().IntOption(rawFD(c, 0), pathMTUDiscovery(c.Bool(1)))
			if err != nil {
				return throwSocket(c, err)
			}
			return c.ReturnBool(mode == unix.IP_PMTUDISC_DO)
		},
		"setIpDontFragment0": setDontFragment,
	}
	for name, o := range map[string]host.SocketOption{
		"TcpKeepAliveProbes0": option(unix.IPPROTO_TCP, unix.TCP_KEEPCNT),
		"TcpkeepAliveProbes0": option(unix.IPPROTO_TCP, unix.TCP_KEEPCNT), // its spelling in early updates
		"TcpKeepAliveTime0":   option(unix.IPPROTO_TCP, unix.TCP_KEEPIDLE),
		"TcpKeepAliveIntvl0":  option(unix.IPPROTO_TCP, unix.TCP_KEEPINTVL),
		"QuickAck0":           quickAck,
		"IncomingNapiId0":     incomingQueue,
	} {
		extended["set"+name] = func(c *vm.Call) error { return throwSocket(c, c.Host().SetIntOption(rawFD(c, 0), o, int(c.Int(1)))) }
		extended["get"+name] = func(c *vm.Call) error {
			value, err := c.Host().IntOption(rawFD(c, 0), o)
			return returnInt(c, throwSocket, value, err)
		}
	}
	table.Define("jdk/net/LinuxSocketOptions", extended)
}

// getStruct and setStruct pass an option whose value is a C struct without padding.
func getStruct[T any](c *vm.Call, fd host.FD, o host.SocketOption) (value T, err error) {
	raw := make([]byte, binary.Size(value))
	err = c.Host().Option(fd, o, raw)
	if err == nil {
		_, err = binary.Decode(raw, binary.NativeEndian, &value)
	}
	return value, err
}

func setStruct[T any](c *vm.Call, fd host.FD, o host.SocketOption, value T) error {
	raw, err := binary.Append(nil, binary.NativeEndian, value)
	if err != nil {
		return err
	}
	return c.Host().SetOption(fd, o, raw)
}

func getIntOption(c *vm.Call) error {
	fd, convert, o := fdArg(c, 0), c.Bool(1), option(int(c.Int(2)), int(c.Int(3)))
	if o == lingerOption {
		linger, err := getStruct[unix.Linger](c, fd, o)
		if linger.Onoff == 0 {
			linger.Linger = -1
		}
		return returnInt(c, throwSocket, linger.Linger, err)
	}
	value, err := c.Host().IntOption(fd, o)
	if convert && (o == sendBuffer || o == receiveBuffer) {
		value /= 2 // Linux reports twice what was asked for, counting its own overhead
	}
	return returnInt(c, throwSocket, value, err)
}

func setIntOption(c *vm.Call) error {
	fd, convert, o, value := fdArg(c, 0), c.Bool(1), option(int(c.Int(2)), int(c.Int(3))), c.Int(4)
	switch {
	case o == lingerOption && value < 0:
		return throwSocket(c, setStruct(c, fd, o, unix.Linger{}))
	case o == lingerOption:
		return throwSocket(c, setStruct(c, fd, o, unix.Linger{Onoff: 1, Linger: value}))
	case convert && o == typeOfService:
		value &= 0xfe // the last bit is reserved
	}
	return throwSocket(c, c.Host().SetIntOption(fd, o, int(value)))
}

func supportsOption(o host.SocketOption) vm.Native {
	return func(c *vm.Call) error {
		fd, err := c.Host().Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err == nil {
			_, err = c.Host().IntOption(fd, o)
			_ = c.Host().CloseFD(fd)
		}
		return c.ReturnBool(err == nil)
	}
}

func peerCredentials(c *vm.Call) error {
	peer, err := getStruct[unix.Ucred](c, rawFD(c, 0), option(unix.SOL_SOCKET, unix.SO_PEERCRED))
	if err == nil && int32(peer.Uid) == -1 {
		err = unix.ENOTCONN
	}
	return returnLong(c, throwSocket, int64(peer.Uid)<<32|int64(peer.Gid), err)
}

func pathMTUDiscovery(ipv6 bool) host.SocketOption {
	if ipv6 {
		return option(unix.IPPROTO_IPV6, unix.IPV6_MTU_DISCOVER)
	}
	return option(unix.IPPROTO_IP, unix.IP_MTU_DISCOVER)
}

func setDontFragment(c *vm.Call) error {
	mode := unix.IP_PMTUDISC_DONT
	if c.Bool(1) {
		mode = unix.IP_PMTUDISC_DO
	}
	err := c.Host().SetIntOption(rawFD(c, 0), pathMTUDiscovery(false), mode) // an IPv6 socket carries IPv4 too
	if err == nil && c.Bool(2) {
		err = c.Host().SetIntOption(rawFD(c, 0), pathMTUDiscovery(true), mode)
	}
	return throwSocket(c, err)
}

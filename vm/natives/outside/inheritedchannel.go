package outside

import (
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

// registerInheritedChannel serves System.inheritedChannel, for a program whose standard input is a socket.
func registerInheritedChannel(table vm.Natives) {
	table.Define("sun/nio/ch/InheritedChannel", vm.Natives{
		"dup": func(c *vm.Call) error {
			fd, err := c.Host().Dup(rawFD(c, 0))
			return returnInt(c, throwIO, fd, err)
		},
		"dup2": func(c *vm.Call) error { return finishClose(c, c.Host().Dup2(rawFD(c, 0), rawFD(c, 1))) },
		"open0": func(c *vm.Call) error {
			fd, err := c.Host().Open(host.At(stringArg(c, 0)), int(c.Int(1)), 0)
			return returnInt(c, throwIO, fd, err)
		},
		"close0":           closeRaw,
		"soType0":          classifySocket(unix.SO_TYPE, map[int]int32{unix.SOCK_STREAM: 1, unix.SOCK_DGRAM: 2}),
		"addressFamily":    classifySocket(unix.SO_DOMAIN, map[int]int32{unix.AF_INET: 1, unix.AF_INET6: 2, unix.AF_UNIX: 3}),
		"isConnected":      aboutPeer(func(c *vm.Call, _ host.Address, connected bool) error { return c.ReturnBool(connected) }),
		"peerPort0":        aboutPeer(func(c *vm.Call, peer host.Address, _ bool) error { return c.ReturnInt(int32(peer.Port)) }),
		"unixPeerAddress0": aboutPeer(func(c *vm.Call, peer host.Address, _ bool) error { return returnBytes(c, peer.Path) }),
		"inetPeerAddress0": aboutPeer(func(c *vm.Call, peer host.Address, _ bool) error {
			if !peer.IP.IsValid() {
				return c.ReturnRef(heap.Null)
			}
			return c.ReturnRef(newInetAddress(c, peer, heap.Null))
		}),
	})
}

// classifySocket makes a native that returns the JDK's number for an option's value, or -1.
func classifySocket(name int, numbers map[int]int32) vm.Native {
	return func(c *vm.Call) error {
		value, err := c.Host().IntOption(rawFD(c, 0), option(unix.SOL_SOCKET, name))
		if number, known := numbers[value]; known && err == nil {
			return c.ReturnInt(number)
		}
		return c.ReturnInt(-1)
	}
}

func aboutPeer(answer func(c *vm.Call, peer host.Address, connected bool) error) vm.Native {
	return func(c *vm.Call) error {
		peer, err := c.Host().RemoteAddress(rawFD(c, 0))
		return answer(c, peer, err == nil)
	}
}

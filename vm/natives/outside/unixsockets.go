package outside

import (
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

func registerUnixSockets(table vm.Natives) {
	table.Define("sun/nio/ch/UnixDomainSockets", vm.Natives{
		"init": func(c *vm.Call) error { return c.ReturnBool(supportsFamily(c.Host(), unix.AF_UNIX)) },
		"socket0": func(c *vm.Call) error {
			fd, err := c.Host().Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
			return returnInt(c, throwSocket, fd, err)
		},
		"bind0": withSocketPath(func(c *vm.Call, local host.Address) error { return throwSocket(c, c.Host().Bind(fdArg(c, 0), local)) }),
		"connect0": withSocketPath(func(c *vm.Call, remote host.Address) error {
			// Nothing announces that a full backlog has room again.
			return connect(c, fdArg(c, 0), remote, func(fd host.FD) wait { return until("connect", fd, 0) })
		}),
		"accept0": accepting(func(c *vm.Call, remote host.Address) heap.Ref { return c.NewBytes([]byte(remote.Path)) }),
		"localAddress0": func(c *vm.Call) error {
			local, err := c.Host().LocalAddress(fdArg(c, 0))
			if err != nil {
				return throwSocket(c, err)
			}
			return returnBytes(c, local.Path)
		},
	})
}

func withSocketPath(use func(*vm.Call, host.Address) error) vm.Native {
	return func(c *vm.Call) error {
		path := string(c.Bytes(c.Ref(1)))
		if len(path)+1 >= len(unix.RawSockaddrUnix{}.Path) {
			return c.Throw(socketException, "Unix domain path too long")
		}
		if path != "" && path[0] == '@' {
			path = "./" + path // a file, not the abstract name that Go would take it for
		}
		return use(c, host.Address{Path: path})
	}
}

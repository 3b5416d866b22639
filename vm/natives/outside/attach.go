package outside

// These are the tool's side of the attach protocol, for a program that attaches to a VM.

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

func registerAttach(table vm.Natives) {
	table.Define("sun/tools/attach/VirtualMachineImpl", vm.Natives{
		"sendQuitTo":       sendQuit,
		"checkPermissions": checkSocketIsPrivate,
		"socket": func(c *vm.Call) error {
			fd, err := c.Host().Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
			return returnInt(c, throwIO, fd, err)
		},
		"connect": func(c *vm.Call) error {
			return throwIO(c, c.Host().Connect(host.FD(c.Int(0)), host.Address{Path: c.GoString(c.Ref(1))}))
		},
		"close": func(c *vm.Call) error { return throwIO(c, c.Host().CloseFD(host.FD(c.Int(0)))) },
		"read":  readAnswer,
		"write": func(c *vm.Call) error {
			// A request is far smaller than the socket's buffer.
			c.Host().NoteOwnToolRequest()
			_, err := c.Host().Write(host.FD(c.Int(0)), c.Bytes(c.Ref(1))[c.Int(2):][:c.Int(3)])
			return throwIO(c, err)
		},
	})
}

func sendQuit(c *vm.Call) error {
	pid := host.PID(c.Int(0))
	err := c.Host().Kill(pid, unix.SIGQUIT)
	if err != nil || pid != c.Host().PID() {
		return throwIO(c, err)
	}
	// The JDK sleeps until the socket is there, but under a seed its sleeps take no real time.
	const tries = 500
	return awaitSocket(c, fmt.Sprint("/tmp/.java_pid", pid), tries)
}

func awaitSocket(c *vm.Call, path string, tries int) error {
	if tries == 0 || c.Host().Access(path, unix.F_OK) == nil {
		return nil
	}
	return await(c, until("attach to its own VM", noFD, 0), func(c *vm.Call, _ host.Outcome) error { return awaitSocket(c, path, tries-1) })
}

func checkSocketIsPrivate(c *vm.Call) error {
	path := c.GoString(c.Ref(0))
	info, err := c.Host().Stat(host.At(path))
	if err != nil {
		return throwIO(c, err)
	}
	user := c.Host().Identity().EffectiveUser
	if user != 0 && int(info.UID) != user || info.Mode&0o066 != 0 {
		return c.Throwf("java/io/IOException", "well-known file %s is not secure: it must belong to the current user alone", path)
	}
	return nil
}

func readAnswer(c *vm.Call) error {
	fd := host.FD(c.Int(0))
	buffer := c.Bytes(c.Ref(1))[c.Int(2):]
	n, err := c.Host().Read(fd, buffer[:min(len(buffer), int(c.Int(3)))])
	switch {
	case errors.Is(err, host.ErrWouldBlock):
		return await(c, toRead(fd), func(c *vm.Call, _ host.Outcome) error { return readAnswer(c) })
	case err == nil && n == 0:
		n = -1
	}
	return returnInt(c, throwIO, n, err)
}

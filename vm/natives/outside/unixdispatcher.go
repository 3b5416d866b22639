package outside

import (
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

const unixDispatcher = "sun/nio/fs/UnixNativeDispatcher"

func registerUnixDispatcher(table vm.Natives) {
	// All that a release may ask about: openat, futimes, futimens, lutimes, xattr and birth times.
	const capabilities = 0b111110 | 1<<16
	table.Define(unixDispatcher, vm.Natives{
		"init":     vm.IntConstant(capabilities),
		"strerror": func(c *vm.Call) error { return returnBytes(c, strerror(unix.Errno(c.Int(0)))) },

		"open0":   func(c *vm.Call) error { return openPath(c, pathArg(c, 0), c.Int(1), c.Int(2)) },
		"openat0": func(c *vm.Call) error { return openPath(c, relativeArg(c, 0, 0), c.Int(2), c.Int(3)) },
		"close0":  systemCall(func(c *vm.Call) error { return c.Host().CloseFD(rawFD(c, 0)) }),
		"dup": func(c *vm.Call) error {
			fd, err := c.Host().Dup(rawFD(c, 0))
			return returnInt(c, throwUnix, fd, err)
		},
		"read read0":   countingCall(func(c *vm.Call) (int, error) { return c.Host().Read(rawFD(c, 0), bufferArg(c, 1)) }),
		"write write0": countingCall(func(c *vm.Call) (int, error) { return c.Host().Write(rawFD(c, 0), bufferArg(c, 1)) }),

		"getcwd":    namingCall(func(c *vm.Call) (string, error) { return c.Host().WorkingDirectory() }),
		"readlink0": namingCall(func(c *vm.Call) (string, error) { return c.Host().ReadLink(cString(c, 0)) }),
		"realpath0": namingCall(func(c *vm.Call) (string, error) { return c.Host().RealPath(cString(c, 0)) }),

		"link0":     systemCall(func(c *vm.Call) error { return c.Host().Link(cString(c, 0), cString(c, 1)) }),
		"symlink0":  systemCall(func(c *vm.Call) error { return c.Host().Symlink(cString(c, 0), cString(c, 1)) }),
		"unlink0":   systemCall(func(c *vm.Call) error { return c.Host().Unlink(pathArg(c, 0)) }),
		"unlinkat0": systemCall(func(c *vm.Call) error { return c.Host().Unlink(relativeArg(c, 0, c.Int(2))) }),
		"rename0":   systemCall(func(c *vm.Call) error { return c.Host().Rename(pathArg(c, 0), pathArg(c, 1)) }),
		"renameat0": systemCall(func(c *vm.Call) error { return c.Host().Rename(relativeArg(c, 0, 0), relativeArg(c, 2, 0)) }),
		"mknod0":    systemCall(func(c *vm.Call) error { return c.Host().Mknod(cString(c, 0), uint32(c.Int(1)), int(c.Long(2))) }),
		"mkdir0":    systemCall(func(c *vm.Call) error { return c.Host().Mkdir(cString(c, 0), uint32(c.Int(1))) }),
		"rmdir0":    systemCall(func(c *vm.Call) error { return removeDirectory(c, cString(c, 0)) }),

		"opendir0":         openDirectory,
		"fdopendir":        adoptDirectory,
		"readdir readdir0": nextEntry,
		"closedir":         systemCall(func(c *vm.Call) error { return c.Host().CloseFD(streamArg(c)) }),
	})
	table.Define("sun/nio/fs/UnixCopyFile sun/nio/fs/UnixFileSystem", vm.Natives{"transfer bufferedCopy0": systemCall(copyThroughBuffer)})
	table.Define("sun/nio/fs/LinuxNativeDispatcher", vm.Natives{
		"init":        vm.NoWork,
		"directCopy0": copyInKernel,
		"posix_fadvise": func(c *vm.Call) error {
			return c.ReturnInt(int32(errnoOf(c.Host().Advise(rawFD(c, 0), c.Long(1), c.Long(2), int(c.Int(3))))))
		},
	})
}

func pathArg(c *vm.Call, i int) host.Path { return host.At(cString(c, i)) }

// relativeArg reads a directory at i and a name after it.
func relativeArg(c *vm.Call, i int, flags int32) host.Path {
	return host.Path{Dir: rawFD(c, i), Name: cString(c, i+1), Flags: int(flags)}
}

func openedArg(c *vm.Call) host.Path { return host.Opened(rawFD(c, 0)) }

// systemCall, countingCall and namingCall make natives of host calls that give
// nothing, a number and a name; each throws UnixException if its call fails.
func systemCall(call func(*vm.Call) error) vm.Native {
	return func(c *vm.Call) error { return throwUnix(c, call(c)) }
}

func countingCall(call func(*vm.Call) (int, error)) vm.Native {
	return func(c *vm.Call) error {
		n, err := call(c)
		return returnInt(c, throwUnix, n, err)
	}
}

func namingCall(call func(*vm.Call) (string, error)) vm.Native {
	return func(c *vm.Call) error {
		name, err := call(c)
		if err != nil {
			return throwUnix(c, err)
		}
		return returnBytes(c, name)
	}
}

func openPath(c *vm.Call, path host.Path, flags, mode int32) error {
	fd, err := c.Host().Open(path, int(flags), uint32(mode))
	if wouldBlock(err) {
		return await(c, toOpen(path.Name), func(c *vm.Call, _ host.Outcome) error { return openPath(c, path, flags, mode) })
	}
	if err != nil {
		return throwUnix(c, err)
	}
	return finishOpen(c, path.Name, int(flags), fd, func(c *vm.Call) error { return c.ReturnInt(int32(fd)) })
}

// returnStream gives Java a descriptor in place of a DIR* or FILE*, never as zero.
func returnStream(c *vm.Call, fd host.FD, err error) error {
	return returnLong(c, throwUnix, fd+1, err)
}

func streamArg(c *vm.Call) host.FD { return host.FD(c.Long(0) - 1) }

func openDirectory(c *vm.Call) error {
	fd, err := c.Host().Open(pathArg(c, 0), unix.O_RDONLY|unix.O_DIRECTORY, 0)
	return returnStream(c, fd, err)
}

func adoptDirectory(c *vm.Call) error {
	if kindOf(c, openedArg(c)) != unix.S_IFDIR {
		return throwUnix(c, unix.ENOTDIR)
	}
	return returnStream(c, rawFD(c, 0), nil)
}

func nextEntry(c *vm.Call) error {
	name, err := c.Host().NextEntry(streamArg(c))
	if err != nil {
		return throwUnix(c, err)
	}
	if name == "" {
		return c.ReturnRef(heap.Null)
	}
	return returnBytes(c, name)
}

func copyThroughBuffer(c *vm.Call) error {
	to, from, buffer := rawFD(c, 0), rawFD(c, 1), make([]byte, 64<<10)
	for {
		n, err := c.Host().Read(from, buffer)
		if n <= 0 {
			return err
		}
		for rest := buffer[:n]; len(rest) > 0; rest = rest[n:] {
			n, err = c.Host().Write(to, rest)
			if err != nil {
				return err
			}
		}
	}
}

func copyInKernel(c *vm.Call) error {
	for copied := false; ; copied = true {
		n, err := c.Host().CopyRange(rawFD(c, 1), nil, rawFD(c, 0), nil, largestTransfer)
		switch {
		case n <= 0 && !copied: // also files that claim to be empty, as under /proc
			return c.ReturnInt(statusUnsupportedCase)
		case n <= 0:
			return returnInt(c, throwUnix, 0, err)
		}
	}
}

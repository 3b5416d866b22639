package outside

import (
	"io"
	"math"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

// largestTransfer is the most that Linux moves in one system call.
const largestTransfer = 0x7ffff000

func registerFileChannels(table vm.Natives) {
	table.Define(fileDispatchers, vm.Natives{
		"size0":      onChannel(func(c *vm.Call, fd host.FD) (int64, error) { return c.Host().Size(fd) }),
		"force0":     onChannel(func(c *vm.Call, fd host.FD) (int64, error) { return 0, c.Host().Sync(fd, c.Bool(1)) }),
		"truncate0":  onChannel(func(c *vm.Call, fd host.FD) (int64, error) { return 0, c.Host().Truncate(fd, c.Long(1)) }),
		"seek0":      onChannel(seekChannel),
		"setDirect0": onChannel(bypassCache),
		"available0": func(c *vm.Call) error {
			n, _ := available(c, fdArg(c, 0)) // what cannot be measured has nothing known to be there
			return c.ReturnInt(int32(n))
		},
		"isOther0": func(c *vm.Call) error {
			kind := kindOf(c, host.Opened(fdArg(c, 0)))
			return c.ReturnBool(kind != unix.S_IFREG && kind != unix.S_IFDIR && kind != unix.S_IFLNK)
		},
		"lock0":    lock,
		"release0": func(c *vm.Call) error { return throwIO(c, setLock(c, host.Unlocked, 1)) },
		"transferFrom0": func(c *vm.Call) error {
			return transferDirectly(c, fdArg(c, 0), nil, fdArg(c, 1), new(c.Long(2)), c.Long(3))
		},

		"canTransferToFromOverlappedMap0": vm.BoolConstant(true),
	})
	table.Define(fileDispatchers+" sun/nio/ch/FileChannelImpl", vm.Natives{
		"maxDirectTransferSize0": vm.IntConstant(largestTransfer),
		"transferTo0": func(c *vm.Call) error {
			return transferDirectly(c, fdArg(c, 0), new(c.Long(1)), fdArg(c, 3), nil, c.Long(2))
		},
	})
	table.Define("sun/nio/ch/FileKey", vm.Natives{
		"init(Ljava/io/FileDescriptor;)V": func(c *vm.Call) error {
			info, err := c.Host().Stat(host.Opened(fdArg(c, 0)))
			c.SetLongField(c.This(), "st_dev", int64(info.Dev))
			c.SetLongField(c.This(), "st_ino", int64(info.Ino))
			return throwIO(c, err)
		},
		"init(Ljava/io/FileDescriptor;[J)V": func(c *vm.Call) error {
			info, err := c.Host().Stat(host.Opened(fdArg(c, 0)))
			copy(c.Longs(c.Ref(1)), []int64{int64(info.Dev), int64(info.Ino)})
			return throwIO(c, err)
		},
	})
}

// onChannel makes a native of an operation on the FileDescriptor that comes first.
func onChannel(operation func(c *vm.Call, fd host.FD) (int64, error)) vm.Native {
	return func(c *vm.Call) error {
		result, err := operation(c, fdArg(c, 0))
		if err != nil {
			return throwIO(c, err)
		}
		return returnNumber(c, result)
	}
}

func seekChannel(c *vm.Call, fd host.FD) (int64, error) {
	if c.Long(1) < 0 {
		return position(c, fd)
	}
	return c.Host().SetPosition(fd, c.Long(1), io.SeekStart)
}

// bypassCache turns on direct I/O and returns the block size that it must keep to.
func bypassCache(c *vm.Call, fd host.FD) (int64, error) {
	flags, err := c.Host().StatusFlags(fd)
	if err == nil {
		err = c.Host().SetStatusFlags(fd, flags|unix.O_DIRECT)
	}
	if err != nil {
		return 0, err
	}
	info, err := c.Host().StatFileSystem(host.Opened(fd))
	return info.Frsize, err
}

// transferDirectly leaves any pair that the kernel refuses to the JDK's own
// copying, which also reports a real failure in its own words.
func transferDirectly(c *vm.Call, from host.FD, fromOffset *int64, to host.FD, toOffset *int64, count int64) error {
	n, err := c.Host().CopyRange(from, fromOffset, to, toOffset, int(min(count, largestTransfer)))
	if err != nil {
		return c.ReturnLong(statusUnsupportedCase)
	}
	return c.ReturnLong(int64(n))
}

// setLock reads the range's position and size from parameters i and i+1.
func setLock(c *vm.Call, kind host.LockKind, i int) error {
	length := c.Long(i + 1)
	if length == math.MaxInt64 {
		length = 0
	}
	return c.Host().Lock(fdArg(c, 0), kind, c.Long(i), length)
}

func lock(c *vm.Call) error {
	const refused, locked, interrupted = -1, 0, 2
	blocking, kind := c.Bool(1), host.ExclusiveLock
	if c.Bool(4) {
		kind = host.SharedLock
	}
	err := setLock(c, kind, 2)
	switch {
	case !wouldBlock(err):
		return returnInt(c, throwIO, locked, err)
	case !blocking:
		return c.ReturnInt(refused)
	}
	return await(c, until("lock", fdArg(c, 0), 0), func(c *vm.Call, outcome host.Outcome) error {
		if outcome == host.Interrupted {
			return c.ReturnInt(interrupted)
		}
		return lock(c)
	})
}

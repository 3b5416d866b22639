package outside

import (
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

func registerFileStreams(table vm.Natives) {
	table.Define("java/io/FileDescriptor", vm.Natives{
		"getHandle":  func(c *vm.Call) error { return c.ReturnLong(-1) }, // handles are for Windows
		"getAppend":  isAppending,
		"close0":     closeDescriptor,
		"sync sync0": syncDescriptor,
	})
	table.Define("java/io/FileCleanable", vm.Natives{"cleanupClose0": closeRaw})
	table.Define("java/io/FileInputStream java/io/RandomAccessFile", vm.Natives{
		"read0":                    readByte,
		"readBytes readBytes0":     readBytes,
		"length length0":           onStream(func(c *vm.Call, fd host.FD) (int64, error) { return c.Host().Size(fd) }),
		"position0 getFilePointer": onStream(position),
	})
	table.Define("java/io/FileOutputStream java/io/RandomAccessFile", vm.Natives{
		"write write0":           writeByte,
		"writeBytes writeBytes0": writeBytes,
	})
	table.Define("java/io/FileInputStream", vm.Natives{
		"open0":          func(c *vm.Call) error { return openStream(c, unix.O_RDONLY) },
		"skip0":          onStream(skip),
		"available0":     onStream(available),
		"isRegularFile0": func(c *vm.Call) error { return c.ReturnBool(kindOf(c, host.Opened(ownFD(c))) == unix.S_IFREG) },
	})
	table.Define("java/io/FileOutputStream", vm.Natives{"open0": openOutput})
	table.Define("java/io/RandomAccessFile", vm.Natives{
		"open0":                openRandomAccess,
		"seek0":                onStream(func(c *vm.Call, fd host.FD) (int64, error) { return c.Host().SetPosition(fd, c.Long(0), io.SeekStart) }),
		"setLength setLength0": onStream(setLength),
	})
}

// kindOf returns the S_IFMT bits of a file, or 0 if there is no such file.
func kindOf(c *vm.Call, path host.Path) uint16 {
	info, _ := c.Host().Stat(path)
	return info.Mode & unix.S_IFMT
}

func isAppending(c *vm.Call) error {
	flags, err := c.Host().StatusFlags(rawFD(c, 0))
	return c.ReturnBool(err == nil && flags&unix.O_APPEND != 0)
}

func closeDescriptor(c *vm.Call) error {
	fd := fdIn(c, c.This())
	c.SetIntField(c.This(), "fd", int32(noFD))
	keepOpenForBlockedCalls(c, fd)
	if fd < 0 || fd > 2 {
		return closeIfOpen(c, fd)
	}
	// The standard numbers stay taken, or the next file opened would receive their traffic.
	null, err := c.Host().Open(host.At("/dev/null"), unix.O_WRONLY, 0)
	if err != nil {
		return throwIO(c, err)
	}
	defer func() { _ = c.Host().CloseFD(null) }()
	return throwIO(c, c.Host().Dup2(null, fd))
}

func closeRaw(c *vm.Call) error { return closeIfOpen(c, rawFD(c, 0)) }

func closeIfOpen(c *vm.Call, fd host.FD) error {
	if fd == noFD {
		return nil
	}
	return finishClose(c, c.Host().CloseFD(fd))
}

// finishClose reports the outcome of a close, once a socket has stopped lingering.
func finishClose(c *vm.Call, err error) error {
	if !wouldBlock(err) {
		return throwIO(c, err)
	}
	ticket, err := c.Host().WaitLinger()
	if err != nil {
		return throwIO(c, err)
	}
	wait := vm.IOWait{Description: "close a socket that lingers over unsent data", Timed: true}
	return c.AwaitAnswer(wait, ticket, func(*vm.Call, host.Answer) error { return nil })
}

func syncDescriptor(c *vm.Call) error {
	if c.Host().Sync(fdIn(c, c.This()), true) != nil {
		return c.Throw("java/io/SyncFailedException", "sync failed")
	}
	return nil
}

func openOutput(c *vm.Call) error {
	if c.Bool(1) {
		return openStream(c, unix.O_WRONLY|unix.O_CREAT|unix.O_APPEND)
	}
	return openStream(c, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC)
}

func openRandomAccess(c *vm.Call) error {
	const readWrite, syncAll, syncData = 2, 4, 8
	flags := unix.O_RDONLY
	for bit, flag := range map[int32]int{readWrite: unix.O_RDWR | unix.O_CREAT, syncAll: unix.O_SYNC, syncData: unix.O_DSYNC} {
		if c.Int(1)&bit != 0 {
			flags |= flag
		}
	}
	return openStream(c, flags)
}

func openStream(c *vm.Call, flags int) error {
	name := stringArg(c, 0)
	trimmed := strings.TrimRight(name, "/")
	if trimmed != "" {
		name = trimmed
	}
	fd, err := c.Host().Open(host.At(name), flags, 0o666)
	if wouldBlock(err) {
		return await(c, toOpen(name), func(c *vm.Call, _ host.Outcome) error { return openStream(c, flags) })
	}
	if err == nil && kindOf(c, host.Opened(fd)) == unix.S_IFDIR {
		_, err = c.Host().CloseFD(fd), unix.EISDIR
	}
	if err != nil {
		return c.Throw("java/io/FileNotFoundException", decodeName(c, name)+" ("+strerror(err)+")")
	}
	return finishOpen(c, name, flags, fd, func(c *vm.Call) error {
		descriptor := c.RefField(c.This(), "fd")
		c.SetIntField(descriptor, "fd", int32(fd))
		c.SetBoolField(descriptor, "append", flags&unix.O_APPEND != 0)
		return nil
	})
}

// finishOpen goes on with opened when open(2) would return: for the reading end of a named pipe,
// once there is a writer.
func finishOpen(c *vm.Call, name string, flags int, fd host.FD, opened vm.Native) error {
	readsPipe := flags&(unix.O_ACCMODE|unix.O_NONBLOCK) == unix.O_RDONLY && c.Ledger().IsPipe(fd)
	if !readsPipe || !c.Rules().WaitsLikeTheKernel || c.Host().HasHadWriter(fd) {
		return opened(c)
	}
	return await(c, until("find a writer for the named pipe "+name, noFD, 0), func(c *vm.Call, _ host.Outcome) error {
		return finishOpen(c, name, flags, fd, opened)
	})
}

func toOpen(name string) wait { return until("find a reader for the named pipe "+name, noFD, 0) }

func throwStreamClosed(c *vm.Call) error { return c.Throw(ioException, "Stream Closed") }

// onStream makes a native of an operation on the stream's open descriptor.
func onStream(operation func(c *vm.Call, fd host.FD) (int64, error)) vm.Native {
	return func(c *vm.Call) error {
		fd := ownFD(c)
		if fd == noFD {
			return throwStreamClosed(c)
		}
		result, err := operation(c, fd)
		if err != nil {
			return throwIO(c, err)
		}
		return returnNumber(c, result)
	}
}

func position(c *vm.Call, fd host.FD) (int64, error) {
	return c.Host().SetPosition(fd, 0, io.SeekCurrent)
}

func skip(c *vm.Call, fd host.FD) (int64, error) {
	before, err := position(c, fd)
	if err != nil {
		return 0, err
	}
	after, err := c.Host().SetPosition(fd, c.Long(0), io.SeekCurrent)
	return after - before, err
}

func available(c *vm.Call, fd host.FD) (int64, error) {
	n, err := c.Host().Available(fd)
	return min(n, 1<<31-1), err
}

func setLength(c *vm.Call, fd host.FD) (int64, error) {
	if err := c.Host().Truncate(fd, c.Long(0)); err != nil {
		return 0, err
	}
	at, err := position(c, fd)
	if at > c.Long(0) {
		return c.Host().SetPosition(fd, 0, io.SeekEnd)
	}
	return at, err
}

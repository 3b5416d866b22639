package outside

import (
	"cmp"
	"errors"
	"math"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/memory"
)

const fileDispatchers = "sun/nio/ch/FileDispatcherImpl sun/nio/ch/UnixFileDispatcherImpl"

func registerDispatchers(table vm.Natives) {
	for classes, throw := range map[string]thrower{
		fileDispatchers:                 throwIO,
		"sun/nio/ch/SocketDispatcher":   throwIO,
		"sun/nio/ch/DatagramDispatcher": throwDatagram,
	} {
		table.Define(classes, vm.Natives{
			"read0": reading(throw, readBuffer), "readv0": reading(throw, readVector),
			"write0": writingAll(throw, oneBuffer, 0), "writev0": writingAll(throw, vectorArg, 0),
		})
	}
	table.Define("sun/nio/ch/SocketDispatcher", vm.Natives{
		"read0": reading(throwReset, readBuffer), "readv0": reading(throwReset, readVector),
	})
	table.Define(fileDispatchers, vm.Natives{
		"pread0":  reading(throwIO, func(c *vm.Call, fd host.FD) (int, error) { return c.Host().ReadAt(fd, bufferArg(c, 1), c.Long(3)) }),
		"pwrite0": writing(throwIO, func(c *vm.Call, fd host.FD) (int, error) { return c.Host().WriteAt(fd, bufferArg(c, 1), c.Long(3)) }),
	})
	table.Define(fileDispatchers+" sun/nio/ch/UnixDispatcher sun/nio/ch/DatagramDispatcher", vm.Natives{
		"init init0": vm.NoWork,
		"close0":     func(c *vm.Call) error { return closeIfOpen(c, fdArg(c, 0)) },
		"closeIntFD": closeRaw,
		"preClose0":  func(c *vm.Call) error { return finishClose(c, c.Host().Sever(fdArg(c, 0))) },
		"dup0":       func(c *vm.Call) error { return finishClose(c, c.Host().Dup2(fdArg(c, 0), fdArg(c, 1))) },
	})
	table.Define("sun/nio/ch/NativeThread", vm.Natives{
		"init":                   vm.NoWork,
		"current current0":       func(c *vm.Call) error { return c.ReturnLong(int64(currentThread(c))) },
		"signal signal0":         signalThread,
		"supportPendingSignals0": vm.BoolConstant(false),
	})
	const mostVectors = 1024 // IOV_MAX
	table.Define("sun/nio/ch/IOUtil", vm.Natives{
		"iovMax":    vm.IntConstant(mostVectors),
		"writevMax": func(c *vm.Call) error { return c.ReturnLong(math.MaxInt32) },
		"fdVal":     func(c *vm.Call) error { return c.ReturnInt(int32(fdArg(c, 0))) },
		"setfdVal": func(c *vm.Call) error {
			c.SetIntField(c.Ref(0), "fd", c.Int(1))
			return nil
		},
		"fdLimit": func(c *vm.Call) error {
			limit, err := c.Host().DescriptorLimit()
			return returnInt(c, throwIO, int(min(limit, math.MaxInt32)), err)
		},
		"configureBlocking": func(c *vm.Call) error { return throwIO(c, c.Host().SetBlocking(fdArg(c, 0), c.Bool(1))) },
		"makePipe":          makePipe,
		"write1":            func(c *vm.Call) error { return writeSignal(c, []byte{byte(c.Int(1))}) },
		"drain":             func(c *vm.Call) error { return drain(c, math.MaxInt) },
		"drain1":            func(c *vm.Call) error { return drain(c, 1) },
	})
}

// A transfer moves bytes between a descriptor and the memory that a call names.
type transfer func(c *vm.Call, fd host.FD) (int, error)

func readBuffer(c *vm.Call, fd host.FD) (int, error) { return c.Host().Read(fd, bufferArg(c, 1)) }
func readVector(c *vm.Call, fd host.FD) (int, error) { return c.Host().ReadVector(fd, vectorArg(c)) }

func oneBuffer(c *vm.Call) [][]byte { return [][]byte{bufferArg(c, 1)} }

// vectorArg views the buffers of an array of struct iovec.
func vectorArg(c *vm.Call) [][]byte {
	type iovec struct {
		base   memory.Addr
		length int
	}
	buffers := make([][]byte, c.Int(2))
	for i, v := range memory.Slice[iovec](addressArg(c, 1), len(buffers)) {
		buffers[i] = v.base.Bytes(v.length)
	}
	return buffers
}

func reading(throw thrower, read transfer) vm.Native {
	return transferring(toRead, throw, func(c *vm.Call, fd host.FD) (int, error) {
		n, err := read(c, fd)
		if n == 0 {
			n = statusEOF
		}
		return n, err
	})
}

func writing(throw thrower, write transfer) vm.Native {
	return transferring(toWrite, throw, write)
}

// writingAll makes a native that writes all but the first done bytes of some buffers. In blocking
// mode, as in the kernel, only an error or a signal makes it write less.
func writingAll(throw thrower, buffers func(*vm.Call) [][]byte, done int) vm.Native {
	return func(c *vm.Call) error {
		for fd, done := fdArg(c, 0), done; ; {
			n, err := c.Host().WriteVector(fd, skipBytes(buffers(c), done))
			done += max(n, 0)
			switch {
			case wouldBlock(err):
				return await(c, toWrite(fd), func(c *vm.Call, outcome host.Outcome) error {
					if outcome == host.Closed || outcome == host.Interrupted {
						return returnNumber(c, int64(cmp.Or(done, statusInterrupted)))
					}
					if done > 0 && hasFailed(c, fd) {
						return returnNumber(c, int64(done))
					}
					return writingAll(throw, buffers, done)(c)
				})
			case errors.Is(err, unix.EAGAIN):
				return returnNumber(c, int64(cmp.Or(done, statusUnavailable)))
			case err != nil && done == 0:
				return throw(c, err)
			case n <= 0 || len(skipBytes(buffers(c), done)) == 0:
				return returnNumber(c, int64(done))
			}
		}
	}
}

// hasFailed reports whether a write would fail. A socket tells its error only once, so a write that
// has a count to return must leave that to the next.
func hasFailed(c *vm.Call, fd host.FD) bool {
	return c.Rules().WaitsLikeTheKernel && c.Host().Poll(host.Interest{FD: fd})&unix.POLLERR != 0
}

func skipBytes(buffers [][]byte, count int) [][]byte {
	for ; count > 0 && count >= len(buffers[0]); buffers = buffers[1:] {
		count -= len(buffers[0])
	}
	if count > 0 {
		buffers[0] = buffers[0][count:]
	}
	return buffers
}

// transferring makes a native that returns an IOStatus, for a FileDescriptor in either mode.
func transferring(waitFor func(host.FD) wait, throw thrower, move transfer) vm.Native {
	var native vm.Native
	native = func(c *vm.Call) error {
		fd := fdArg(c, 0)
		n, err := move(c, fd)
		switch {
		case err == nil:
			return returnNumber(c, int64(n))
		case wouldBlock(err):
			return retry(c, waitFor(fd), native)
		case errors.Is(err, unix.EAGAIN):
			return returnNumber(c, statusUnavailable)
		default:
			return throw(c, err)
		}
	}
	return native
}

func throwReset(c *vm.Call, err error) error {
	if errors.Is(err, unix.ECONNRESET) {
		return c.Throw("sun/net/ConnectionResetException", "Connection reset")
	}
	return throwIO(c, err)
}

func makePipe(c *vm.Call) error {
	h := c.Host()
	read, write, err := h.Pipe()
	if err == nil {
		err = errors.Join(h.SetBlocking(read, c.Bool(0)), h.SetBlocking(write, c.Bool(0)))
	}
	return returnLong(c, throwIO, int64(read)<<32|int64(write), err)
}

// writeSignal writes to a wake-up descriptor; one that is full will wake its reader anyway.
func writeSignal(c *vm.Call, signal []byte) error {
	n, err := c.Host().Write(rawFD(c, 0), signal)
	if errnoOf(err) == unix.EAGAIN {
		return c.ReturnInt(statusUnavailable)
	}
	return returnInt(c, throwIO, n, err)
}

// drain discards up to limit waiting bytes, and returns 1 if there were any.
func drain(c *vm.Call, limit int) error {
	var buffer [64]byte
	for total := 0; ; {
		n, err := c.Host().Read(rawFD(c, 0), buffer[:min(limit-total, len(buffer))])
		if err != nil && errnoOf(err) != unix.EAGAIN {
			return throwIO(c, err)
		}
		total += max(n, 0)
		if n < len(buffer) {
			return c.ReturnBool(total > 0)
		}
	}
}

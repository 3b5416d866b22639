package outside

// The reads and writes of java.io. In the kernel, a call that has blocked keeps its file open and goes
// on, whoever closes the stream meanwhile. Here it is given a duplicate of the descriptor for that.

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

// A streamCall is a read or write in progress.
type streamCall struct {
	thread    nativeThread
	fd        host.FD
	duplicate bool // fd is the call's own, and is closed at its end
}

func beginStreamCall(c *vm.Call) streamCall {
	return streamCall{thread: currentThread(c), fd: ownFD(c)}
}

func (s streamCall) end(c *vm.Call) {
	if s.duplicate {
		_ = c.Host().CloseFD(s.fd) // the stream's own close has reported already
	}
}

// block parks the thread, and goes on with the call as it is by then.
func (s streamCall) block(c *vm.Call, p wait, resume func(*vm.Call, streamCall) error) error {
	if !c.Rules().WaitsLikeTheKernel {
		return await(c, p, func(c *vm.Call, _ host.Outcome) error { return resume(c, beginStreamCall(c)) })
	}
	thread := s.thread
	worldOf(c).blocked[thread] = s
	return await(c, p, func(c *vm.Call, _ host.Outcome) error {
		current := worldOf(c).blocked[thread]
		delete(worldOf(c).blocked, thread)
		return resume(c, current)
	})
}

// keepOpenForBlockedCalls comes before a stream's descriptor is closed.
func keepOpenForBlockedCalls(c *vm.Call, fd host.FD) {
	blocked := worldOf(c).blocked
	var threads []nativeThread
	for thread, s := range blocked {
		if s.fd == fd {
			threads = append(threads, thread)
		}
	}
	slices.Sort(threads)
	for _, thread := range threads {
		duplicate, err := c.Host().Dup(fd)
		if err != nil {
			duplicate = noFD
		}
		blocked[thread] = streamCall{thread: thread, fd: duplicate, duplicate: err == nil}
	}
}

// arrayRange checks and views the parameters (byte[] b, int off, int len).
func arrayRange(c *vm.Call) ([]byte, error) {
	if c.Ref(0) == heap.Null {
		return nil, c.Throw("java/lang/NullPointerException", "")
	}
	array, offset, length := c.Bytes(c.Ref(0)), int(c.Int(1)), int(c.Int(2))
	if offset < 0 || length < 0 || offset+length > len(array) {
		return nil, c.Throw("java/lang/IndexOutOfBoundsException", "")
	}
	return array[offset : offset+length], nil
}

func readByte(c *vm.Call) error { return beginStreamCall(c).readByte(c) }

func (s streamCall) readByte(c *vm.Call) error {
	var b [1]byte
	return s.read(c, b[:], streamCall.readByte, func(int) int { return int(b[0]) })
}

func readBytes(c *vm.Call) error { return beginStreamCall(c).readBytes(c) }

func (s streamCall) readBytes(c *vm.Call) error {
	b, err := arrayRange(c)
	if err != nil {
		return err
	}
	if len(b) == 0 {
		return c.ReturnInt(0)
	}
	return s.read(c, b, streamCall.readBytes, func(n int) int { return n })
}

func (s streamCall) read(c *vm.Call, b []byte, again func(streamCall, *vm.Call) error, result func(n int) int) error {
	if s.fd == noFD {
		return throwStreamClosed(c)
	}
	n, err := c.Host().Read(s.fd, b)
	if wouldBlock(err) {
		return s.block(c, toRead(s.fd), func(c *vm.Call, s streamCall) error {
			if s.fd == noFD {
				return c.ReturnInt(statusEOF)
			}
			return again(s, c)
		})
	}
	s.end(c)
	if n == 0 && err == nil {
		return c.ReturnInt(statusEOF)
	}
	return returnInt(c, throwIO, result(n), err)
}

func writeByte(c *vm.Call) error {
	return beginStreamCall(c).write(c, 0, func(c *vm.Call) ([]byte, error) { return []byte{byte(c.Int(0))}, nil })
}

func writeBytes(c *vm.Call) error { return beginStreamCall(c).write(c, 0, arrayRange) }

// write writes all of the source but its first done bytes.
func (s streamCall) write(c *vm.Call, done int, source func(*vm.Call) ([]byte, error)) error {
	b, err := source(c)
	if err != nil {
		return err
	}
	for done < len(b) && err == nil {
		if s.fd == noFD {
			return throwStreamClosed(c)
		}
		var n int
		n, err = c.Host().Write(s.fd, b[done:])
		done += n
	}
	if wouldBlock(err) {
		return s.block(c, toWrite(s.fd), func(c *vm.Call, s streamCall) error { return s.write(c, done, source) })
	}
	s.end(c)
	return throwIO(c, err)
}

package host

import (
	"io"

	"golang.org/x/sys/unix"
)

// atomicPipeWrite is how much a pipe that polls as writable takes without blocking.
const atomicPipeWrite = 4096

// ready reports whether a transfer can start without blocking in the kernel.
func (d *descriptor) ready(events Events) bool {
	return !d.pollFirst || pollKernel(d.kernel, events) != 0
}

func (h *direct) Read(fd FD, b []byte) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) {
		if d.random {
			return h.entropy.Read(b)
		}
		if !d.ready(Readable) {
			return 0, unix.EAGAIN
		}
		return unix.Read(d.kernel, b)
	})
}

func (h *direct) ReadVector(fd FD, buffers [][]byte) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) {
		if !d.ready(Readable) {
			return 0, unix.EAGAIN
		}
		return unix.Readv(d.kernel, buffers)
	})
}

func (h *direct) Write(fd FD, b []byte) (int, error) {
	return h.WriteVector(fd, [][]byte{b})
}

func (h *direct) WriteVector(fd FD, buffers [][]byte) (int, error) {
	var captured *sink
	n, err := query(h, fd, func(d *descriptor) (int, error) {
		switch {
		case d.sink != nil:
			captured = d.sink
			return 0, nil
		case d.pollFirst:
			return writeEach(buffers, d.writeWhileReady)
		case len(buffers) == 1:
			return unix.Write(d.kernel, buffers[0])
		}
		return unix.Writev(d.kernel, buffers)
	})
	if captured != nil { // outside the lock: the writer may call back into the host
		return writeEach(buffers, captured.write)
	}
	return n, err
}

// writeEach stops at the first short write, and fails only if nothing was written.
func writeEach(buffers [][]byte, write func([]byte) (int, error)) (int, error) {
	total := 0
	for _, b := range buffers {
		n, err := write(b)
		total += n
		if err != nil && total == 0 {
			return 0, err
		}
		if n < len(b) {
			break
		}
	}
	return total, nil
}

func (d *descriptor) writeWhileReady(b []byte) (int, error) {
	if d.terminal {
		// A terminal polls as writable with room for one byte. Opened again, it has a mode of its own.
		if again, err := unix.Open(kernelPath(d.kernel), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err == nil {
			defer func() { _ = unix.Close(again) }()
			n, err := unix.Write(again, b)
			return max(n, 0), err
		}
	}
	total := 0
	for total < len(b) {
		if !d.ready(Writable) {
			return total, unix.EAGAIN
		}
		n, err := unix.Write(d.kernel, b[total:min(len(b), total+atomicPipeWrite)])
		if err != nil {
			return total, err
		}
		total += n
	}
	return total, nil
}

func (h *direct) ReadAt(fd FD, b []byte, offset int64) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) { return unix.Pread(d.kernel, b, offset) })
}

func (h *direct) WriteAt(fd FD, b []byte, offset int64) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) { return unix.Pwrite(d.kernel, b, offset) })
}

func (h *direct) SetPosition(fd FD, offset int64, whence int) (int64, error) {
	return query(h, fd, func(d *descriptor) (int64, error) { return unix.Seek(d.kernel, offset, whence) })
}

func (h *direct) Available(fd FD) (int64, error) {
	return query(h, fd, func(d *descriptor) (int64, error) {
		if mayBlock(d.kernel) {
			if n, err := unix.IoctlGetUint32(d.kernel, unix.TIOCINQ); err == nil {
				return int64(n), nil
			}
		}
		position, err := unix.Seek(d.kernel, 0, io.SeekCurrent)
		if err != nil {
			return 0, err
		}
		size, err := d.size()
		return max(size-position, 0), err
	})
}

func (h *direct) CopyRange(from FD, fromOffset *int64, to FD, toOffset *int64, count int) (int, error) {
	return query(h, from, func(d *descriptor) (int, error) {
		target := h.find(to)
		if target != nil && target.stream != notStandard {
			return 0, unix.EINVAL // the program's output must pass through Write, for the journal to see it
		}
		return unix.CopyFileRange(d.kernel, fromOffset, h.kernelNumber(to), toOffset, count, 0)
	})
}

func (h *direct) Pipe() (read, write FD, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return -1, -1, err
	}
	return h.adoptPair(ends, "read end of a pipe", "write end of a pipe")
}

func (h *direct) adoptPair(ends [2]int, firstName, secondName string) (FD, FD, error) {
	first, _ := h.adopt(firstName, ends[0], nil) // fails only if the second will too
	second, err := h.adopt(secondName, ends[1], nil)
	return first, second, err
}

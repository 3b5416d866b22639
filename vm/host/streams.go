package host

import (
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// openStandardStreams fills descriptors 0 to 2. A stream that cannot be
// connected keeps its number and fails each call with EBADF.
func (h *direct) openStandardStreams() {
	writing := new(sync.Mutex) // shared, since both streams may be one writer
	h.descriptors = []*descriptor{
		h.standardInput(h.config.Stdin),
		h.standardOutput("standard output", h.config.Stdout, writing),
		h.standardOutput("standard error", h.config.Stderr, writing),
	}
	for fd, d := range h.descriptors {
		d.stream = standardStream(fd + 1)
		d.pollFirst = d.pollFirst && (fd == 0 || h.config.Seed == nil)
		h.install(FD(fd), d)
	}
}

func (h *direct) standardInput(r io.Reader) *descriptor {
	const name = "standard input"
	if file, ok := r.(*os.File); ok || r == nil {
		return h.shareFile(name, file)
	}
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return &descriptor{kernel: -1, name: name}
	}
	_ = unix.SetNonblock(ends[1], true) // lets Go's poller serve the copy
	go func() {
		feed := os.NewFile(uintptr(ends[1]), name)
		_, _ = io.Copy(feed, r) // however it ends, the program sees end of file
		_ = feed.Close()
	}()
	return &descriptor{kernel: ends[0], name: name, blocking: true, pollFirst: true}
}

func (h *direct) standardOutput(name string, w io.Writer, writing *sync.Mutex) *descriptor {
	if file, ok := w.(*os.File); ok || w == nil {
		return h.shareFile(name, file)
	}
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return &descriptor{kernel: -1, name: name}
	}
	_ = unix.SetNonblock(ends[0], true)
	s := &sink{writing: writing, writer: w, pipe: os.NewFile(uintptr(ends[0]), name), pipeFD: ends[0]}
	h.sinks = append(h.sinks, s)
	return &descriptor{kernel: ends[1], name: name, blocking: true, sink: s}
}

// shareFile gives the program its own descriptor for file, or the null device for nil.
func (h *direct) shareFile(name string, file *os.File) *descriptor {
	d := &descriptor{kernel: -1, name: name, blocking: true}
	if file == nil {
		d.kernel, _ = unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
		return d
	}
	withKernelNumber(file, func(kernel int) { d.kernel, _ = dupKernel(kernel) })
	d.pollFirst = mayBlock(d.kernel)
	d.terminal = isTerminalLine(d.kernel)
	if slices.Contains(h.config.OwnedFiles, file) {
		d.owned = file
	}
	return d
}

// withKernelNumber calls use unless the file is closed. Unlike Fd, it leaves the file's mode alone.
func withKernelNumber(file *os.File, use func(kernel int)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(kernel uintptr) { use(int(kernel)) })
	}
}

// isTerminalLine is false for the master of a pseudo-terminal, which cannot be opened again.
func isTerminalLine(kernel int) bool {
	_, notTerminal := unix.IoctlGetTermios(kernel, unix.TCGETS)
	_, notMaster := unix.IoctlGetUint32(kernel, unix.TIOCGPTN)
	return notTerminal == nil && notMaster != nil
}

// A sink is an output stream that is not a file. The program's own writes go
// straight to the writer. A child process that inherits the stream writes to a
// pipe, which is emptied before each such write so that the order is kept.
type sink struct {
	writing *sync.Mutex
	writer  io.Writer
	pipe    *os.File
	pipeFD  int
	shared  bool // a child has the pipe, and it is still open
}

func (s *sink) write(b []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.drain()
	return s.writer.Write(b)
}

// share starts to forward what children write.
func (s *sink) share() {
	s.writing.Lock()
	defer s.writing.Unlock()
	raw, err := s.pipe.SyscallConn()
	if s.shared || err != nil {
		return
	}
	s.shared = true
	go func() {
		_ = raw.Read(func(uintptr) bool { // returns when the pipe is closed
			s.flush()
			return false
		})
	}()
}

func (s *sink) flush() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.drain()
}

func (s *sink) drain() {
	if !s.shared {
		return
	}
	// Only what is there now: a child that never stops must not hold up the program.
	waiting, err := unix.IoctlGetInt(s.pipeFD, unix.TIOCINQ)
	if err != nil || waiting == 0 {
		return
	}
	buf := make([]byte, waiting)
	if n, err := unix.Read(s.pipeFD, buf); err == nil {
		_, _ = s.writer.Write(buf[:n]) // the child's write has already succeeded
	}
}

func (s *sink) close() {
	s.writing.Lock()
	s.drain()
	s.shared = false
	s.writing.Unlock()
	_ = s.pipe.Close()
}

// IsTerminal is false under a seed, so that a run is the same wherever its output goes.
func (h *direct) IsTerminal(fd FD) bool {
	return h.config.Seed == nil && h.apply(fd, func(d *descriptor) error {
		_, err := unix.IoctlGetTermios(d.kernel, unix.TCGETS)
		return err
	}) == nil
}

func (h *direct) SetEcho(fd FD, on bool) (bool, error) {
	return query(h, fd, func(d *descriptor) (bool, error) {
		modes, err := unix.IoctlGetTermios(d.kernel, unix.TCGETS)
		if err != nil {
			return false, err
		}
		was := modes.Lflag&unix.ECHO != 0
		modes.Lflag &^= unix.ECHO
		if on {
			modes.Lflag |= unix.ECHO
		}
		return was, unix.IoctlSetTermios(d.kernel, unix.TCSETS, modes)
	})
}

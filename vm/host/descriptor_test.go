package host

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// In these tests, plain system calls play the part of C code.

func TestNumbersStayTheKernelsWhenCHasTakenSome(t *testing.T) {
	h := newHost(t, Config{Seed: new(uint64)})
	h.ShareDescriptors()
	taken := must(unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, int(firstSeededFD)))
	defer func() { check(unix.Close(taken)) }()
	name := filepath.Join(t.TempDir(), "file")
	fd := must(h.Open(At(name), unix.O_WRONLY|unix.O_CREAT, 0o600))
	must(unix.Write(int(fd), []byte("from C")))
	got := string(must(os.ReadFile(name)))
	if got != "from C" {
		t.Errorf("the file holds %q", got)
	}
}

func TestADescriptorFromCBlocksOnlyC(t *testing.T) {
	h := newHost(t, Config{})
	h.ShareDescriptors()
	ends := must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	_, err := h.Read(FD(ends[0]), make([]byte, 1))
	if !errors.Is(err, ErrWouldBlock) || !blocksInKernel(FD(ends[0])) {
		t.Errorf("the read gave %v, or changed the mode", err)
	}
	must(unix.Write(ends[1], []byte("from C")))
	check(unix.Close(ends[1]))
	got := readAll(h, FD(ends[0]))
	if got != "from C" {
		t.Errorf("read %q", got)
	}
	check(h.CloseFD(FD(ends[0])))
}

func blocksInKernel(fd FD) bool {
	return must(unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0))&unix.O_NONBLOCK == 0
}

func TestCFindsSocketsInTheProgramsMode(t *testing.T) {
	h := newHost(t, Config{})
	before := must(h.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0))
	h.ShareDescriptors()
	for _, fd := range []FD{before, must(h.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0))} {
		if !blocksInKernel(fd) {
			t.Errorf("the new socket %d does not block", fd)
		}
		check(h.SetBlocking(fd, false))
		if blocksInKernel(fd) {
			t.Errorf("socket %d still blocks", fd)
		}
	}
}

func TestWatchesOnOneDescriptorEndEachForItsOwnReason(t *testing.T) {
	h := newHost(t, Config{})
	near, far, err := h.SocketPair()
	reading := must(h.Watch(Forever, Interest{must(near, err), Readable}))
	writing := must(h.Watch(Forever, Interest{near, Writable}))
	if await(h).Ticket != writing {
		t.Error("the watch for reading ended without data")
	}
	must(h.Write(far, []byte{1}))
	if await(h).Ticket != reading {
		t.Error("the watch for reading did not end")
	}
}

func TestATerminalThatNobodyReadsDoesNotBlockTheHost(t *testing.T) {
	master, line, err := pty.Open()
	check(err)
	defer func() { check(errors.Join(master.Close(), line.Close())) }()
	check(unix.SetNonblock(int(line.Fd()), false))
	h := newHost(t, Config{Stdout: line})
	for err == nil {
		_, err = h.Write(1, make([]byte, 3000))
	}
	if !errors.Is(err, ErrWouldBlock) || !blocksInKernel(FD(line.Fd())) {
		t.Errorf("the write gave %v, or changed the shell's mode", err)
	}
}

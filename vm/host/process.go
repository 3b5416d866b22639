package host

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// PID identifies a process.
type PID int

// NewPipe in Command.Streams asks for a pipe between the child and the program.
const NewPipe FD = -1

// Command describes a child process to start.
type Command struct {
	// Args holds the program, which is searched for on the parent's PATH, and its arguments.
	Args []string
	// Env is the child's environment; nil means the program's own.
	Env []string
	// Dir is the child's working directory; "" means the program's own.
	Dir     string
	Streams [3]FD
	// MergeErrors sends the child's stderr wherever its stdout goes.
	MergeErrors bool
}

func (c Command) describe(pid PID) string {
	return fmt.Sprintf("process %d (%s)", pid, filepath.Base(c.Args[0]))
}

// Exit says how a process ended: with a code, or killed by a signal.
type Exit struct {
	Code   int
	Signal Signal
}

type child struct {
	name  string
	ended chan struct{}
	exit  Exit
}

var streamNames = [3]string{"stdin", "stdout", "stderr"}

func (h *direct) Start(command Command) (PID, [3]FD, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	pipes := [3]FD{-1, -1, -1}
	ours, theirs, err := h.childStreams(command.Streams)
	defer func() {
		for i, end := range ours {
			if end >= 0 {
				_ = unix.Close(theirs[i])
				if pipes[i] < 0 {
					_ = unix.Close(end)
				}
			}
		}
	}()
	if err != nil {
		return 0, pipes, err
	}
	files := []uintptr{uintptr(theirs[0]), uintptr(theirs[1]), uintptr(theirs[2])}
	if command.MergeErrors {
		files[2] = files[1]
	}
	pid, err := h.execute(command, files)
	if err != nil {
		return 0, pipes, err
	}
	c := &child{name: command.describe(pid), ended: make(chan struct{})}
	h.children[pid] = c
	go c.reap(pid)
	for i, end := range ours {
		if end >= 0 {
			pipes[i], err = h.add(&descriptor{kernel: end, name: streamNames[i] + " of " + c.name, blocking: true, pollFirst: true, process: pid})
		}
	}
	return pid, pipes, err
}

// childStreams returns the kernel descriptors for a child, and our ends of the new pipes.
func (h *direct) childStreams(streams [3]FD) (ours, theirs [3]int, err error) {
	ours = [3]int{-1, -1, -1}
	if h.life.Err() != nil {
		return ours, theirs, ErrClosed
	}
	for i, fd := range streams {
		if fd != NewPipe {
			d := h.resolve(fd)
			if d == nil {
				return ours, theirs, unix.EBADF
			}
			if d.sink != nil {
				d.sink.share()
			}
			if d.isPrivate() { // the child expects it to block
				d.pollFirst = true
				d.modeInKernel = false
				_ = unix.SetNonblock(d.kernel, !d.blocking)
			}
			theirs[i] = d.kernel
			continue
		}
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
			return ours, theirs, err
		}
		ours[i], theirs[i] = ends[0], ends[1]
		if i == 0 {
			ours[i], theirs[i] = ends[1], ends[0]
		}
	}
	return ours, theirs, nil
}

// execute follows execvp(3): it tries each directory of PATH, and gives a file
// in no known format to the shell.
func (h *direct) execute(command Command, files []uintptr) (PID, error) {
	attributes := &syscall.ProcAttr{Dir: command.Dir, Env: command.Env, Files: files}
	if command.Env == nil {
		attributes.Env = h.environment()
	}
	// The child gets no descriptor that vmdbg has inherited or C has opened, if the kernel can see to that.
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	failure := error(unix.ENOENT)
	for _, program := range h.candidates(command.Args[0]) {
		pid, err := syscall.ForkExec(program, command.Args, attributes)
		if errors.Is(err, unix.ENOEXEC) {
			pid, err = syscall.ForkExec("/bin/sh", append([]string{"/bin/sh", program}, command.Args[1:]...), attributes)
		}
		if err == nil {
			return PID(pid), nil
		}
		if !errors.Is(err, unix.ENOENT) {
			failure = err
		}
	}
	return 0, failure
}

func (h *direct) candidates(program string) []string {
	if strings.Contains(program, "/") {
		return []string{program}
	}
	path, ok := h.LookupEnv("PATH")
	if !ok {
		path = ":/bin:/usr/bin"
	}
	var candidates []string
	for dir := range strings.SplitSeq(path, ":") {
		candidate := cmp.Or(dir, ".") + "/" + program
		// A relative one can only be tried from the child's own directory.
		if program != "" && (!filepath.IsAbs(dir) || unix.Access(candidate, unix.F_OK) == nil) {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

func (c *child) reap(pid PID) {
	defer close(c.ended)
	var status unix.WaitStatus
	// Nobody else waits for this child, so the call cannot fail.
	_, _ = uninterrupted(func() (int, error) { return unix.Wait4(int(pid), &status, 0, nil) })
	if status.Signaled() {
		c.exit.Signal = status.Signal()
	} else {
		c.exit.Code = status.ExitStatus()
	}
}

func (h *direct) child(pid PID) *child {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.children[pid]
}

// WaitChild blocks until a child has ended. It fails with ECHILD for any other process.
func (h *direct) WaitChild(pid PID) (Exit, error) {
	c := h.child(pid)
	if c == nil {
		return Exit{}, unix.ECHILD
	}
	select {
	case <-c.ended:
	case <-h.life.Done():
		return Exit{}, ErrClosed
	}
	for _, s := range h.sinks {
		s.flush()
	}
	return c.exit, nil
}

func (h *direct) Kill(pid PID, sig Signal) error { return unix.Kill(int(pid), sig) }

// Package guard cleans up after a session on a terminal, however it ends. It is not offered as API.
//
// A process cannot tidy up after a crash in a JNI library, a fatal error of Go's runtime or the
// kernel's OOM killer. So the process that the shell started only guards: it runs the same command
// line again as its child, the session, and passes signals on. When the session has ended, the guard
// ends the processes that are left below it and puts the terminal back as it was.
//
// The two share a file in memory, the will. It holds what the guard must write to the terminal if the
// session dies now: the sequences that leave the full screen, and then the crash report that the
// screen would have swallowed.
package guard

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// willVariable gives the session its will's descriptor.
	willVariable = "VMDBG_GUARD"
	// relayedInterrupt is SIGINT as the guard passes it on. Ctrl-C reaches both processes, and must count once.
	relayedInterrupt = unix.SIGUSR1
	// patience is how long a session may take to end after a signal.
	patience = 10 * time.Second
)

// A Session is this process as its guard's child. The zero Session has no guard.
type Session struct{ will *os.File }

// Orphans says what becomes of the processes that a session leaves behind.
type Orphans bool

// A debugged program's children end with it. A build's may be daemons, which others use too.
const (
	EndOrphans   Orphans = false
	LeaveOrphans Orphans = true
)

// Split returns twice. In the process that calls it first, it returns once the session has ended,
// with ended set and the exit code. In the session it returns at once. Standard input must be a terminal.
// Where no child can be started, this process is the session, without a guard.
func Split(orphans Orphans) (s Session, code int, ended bool) {
	if fd, err := strconv.Atoi(os.Getenv(willVariable)); err == nil {
		_ = os.Unsetenv(willVariable) // the program must not see it
		unix.CloseOnExec(fd)
		return Session{os.NewFile(uintptr(fd), "will")}, 0, false
	}
	code, err := guard(orphans)
	return Session{}, code, err == nil
}

// Interrupt is the signal that asks for a pause.
func (s Session) Interrupt() os.Signal {
	if s.will == nil {
		return os.Interrupt
	}
	return relayedInterrupt
}

// Interruptible returns a context that Ctrl-C ends.
func (s Session) Interruptible() (context.Context, context.CancelFunc) {
	direct := make(chan os.Signal, 1)
	signal.Notify(direct, os.Interrupt) // so that it does not end the process
	ctx, stop := signal.NotifyContext(context.Background(), s.Interrupt())
	return ctx, func() {
		stop()
		signal.Stop(direct)
	}
}

// Bequeath has the guard write text, and any crash report, if the session dies before it calls revoke.
func (s Session) Bequeath(text string) (revoke func()) {
	if s.will == nil {
		return func() {}
	}
	// A failure here only makes a crash less tidy.
	_, _ = s.will.WriteString(text)
	_ = debug.SetCrashOutput(s.will, debug.CrashOptions{})
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_ = s.will.Truncate(0)
		_, _ = s.will.Seek(0, 0)
	}
}

// guard runs the session. An error says that it could not be started.
func guard(orphans Orphans) (code int, err error) {
	original, err := terminalMode()
	if err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	will, err := unix.MemfdCreate("will", 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(will)
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT)
	defer signal.Stop(signals)

	strangers := children() // a shell leaves some, as for 2> >(tee log)
	cmd := &exec.Cmd{
		Path: self, Args: os.Args, Env: append(os.Environ(), fmt.Sprint(willVariable, "=", will)),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: &syscall.SysProcAttr{Pdeathsig: unix.SIGTERM},
	}
	runtime.LockOSThread() // Pdeathsig follows the thread
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // orphans become this process's children
	go relay(signals, cmd.Process)
	status := await(cmd.Process.Pid, original)
	if orphans == EndOrphans {
		endChildren(strangers)
	}

	if inForeground() {
		setTerminalMode(original)
		text, _ := os.ReadFile(fmt.Sprint("/proc/self/fd/", will))
		_, _ = os.Stdout.Write(text)
	}
	if !status.Signaled() {
		return status.ExitStatus(), nil
	}
	sig := status.Signal()
	if sig != unix.SIGINT && sig != unix.SIGTERM && sig != unix.SIGHUP {
		fmt.Fprintln(os.Stderr, "vmdbg: the session was ended by", unix.SignalName(sig))
	}
	return 128 + int(sig), nil
}

func relay(signals <-chan os.Signal, session *os.Process) {
	for sig := range signals {
		if sig == unix.SIGINT {
			sig = relayedInterrupt
		} else {
			time.AfterFunc(patience, func() { _ = session.Kill() })
		}
		_ = session.Signal(sig) // it may have ended
	}
}

// await waits for the session to end, and reaps orphans meanwhile. At Ctrl-Z the line editor stops
// only its own process, and in its own terminal mode, so the rest of a suspension is done here.
func await(session int, original unix.Termios) (status unix.WaitStatus) {
	suspended := original
	for {
		pid, _ := unix.Wait4(-1, &status, unix.WUNTRACED|unix.WCONTINUED, nil) // it can only be interrupted
		switch {
		case pid != session:
		case status.Exited() || status.Signaled():
			return status
		case status.Stopped() && status.StopSignal() == unix.SIGTSTP:
			mode, err := terminalMode()
			if !stopped(session) { // the whole job was, this process too, and has been resumed since
				continue
			}
			if err == nil && mode != original && inForeground() {
				suspended = mode
				setTerminalMode(original)
			}
			_ = unix.Kill(0, unix.SIGTSTP)
		case status.Continued() && suspended != original:
			setTerminalMode(suspended)
			suspended = original
			_ = unix.Kill(session, unix.SIGWINCH) // which redraws
		}
	}
}

func terminalMode() (unix.Termios, error) {
	mode, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if err != nil {
		return unix.Termios{}, err
	}
	return *mode, nil
}

// setTerminalMode fails only if the terminal is gone.
func setTerminalMode(mode unix.Termios) { _ = unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, &mode) }

// inForeground is false while another job has the terminal.
func inForeground() bool {
	group, err := unix.IoctlGetUint32(unix.Stdin, unix.TIOCGPGRP)
	return err != nil || int(group) == unix.Getpgrp()
}

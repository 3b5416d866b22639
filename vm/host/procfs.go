package host

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is USER_HZ, the unit of times under /proc on every Linux port we run on.
const clockTick = 10 * time.Millisecond

// ProcessStatus holds the facts that are cheap to learn about any process.
type ProcessStatus struct {
	Parent  PID
	Started time.Time
	CPU     time.Duration
}

// ProcessCommand says what a process runs, as far as we may know.
type ProcessCommand struct {
	Executable string
	Args       []string
	User       uint32
}

func (h *direct) PID() PID { return PID(os.Getpid()) }

// ProcessorTime is time on a processor, and the part of it that was spent outside the kernel.
type ProcessorTime struct{ Total, User time.Duration }

func (h *direct) ProcessorTime() ProcessorTime {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // it fails only for a bad pointer
	user := time.Duration(usage.Utime.Nano())
	return ProcessorTime{Total: user + time.Duration(usage.Stime.Nano()), User: user}
}

func (h *direct) Processes() ([]PID, error) {
	names, err := h.ReadDir("/proc")
	var pids []PID
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, PID(pid))
		}
	}
	return pids, err
}

func (h *direct) ProcessStatus(pid PID) (ProcessStatus, error) {
	stat, err := h.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ProcessStatus{}, err
	}
	// proc(5) counts fields from 1; the second, the name, may hold anything.
	const afterName, parent, userTime, systemTime, startTime = 3, 4, 14, 15, 22
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTime-afterName {
		return ProcessStatus{}, unix.ESRCH
	}
	number := func(field int) int64 {
		n, _ := strconv.ParseInt(fields[field-afterName], 10, 64)
		return n
	}
	booted, err := h.booted()
	return ProcessStatus{
		Parent:  PID(number(parent)),
		Started: booted.Add(time.Duration(number(startTime)) * clockTick).UTC(),
		CPU:     time.Duration(number(userTime)+number(systemTime)) * clockTick,
	}, err
}

// readBootTime is called once for a host: the kernel's answer moves with the
// time of day, and start times must stay comparable.
func readBootTime() (time.Time, error) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return time.Time{}, bareErrno(err)
	}
	_, after, _ := strings.Cut(string(stat), "\nbtime ")
	var seconds int64
	_, err = fmt.Sscan(after, &seconds)
	return time.Unix(seconds, 0), err
}

func (h *direct) ProcessCommand(pid PID) (ProcessCommand, error) {
	dir := fmt.Sprintf("/proc/%d", pid)
	info, err := h.Stat(At(dir))
	if err != nil {
		return ProcessCommand{}, err
	}
	command := ProcessCommand{User: info.UID}
	if pid == h.PID() && h.config.Command != nil {
		command.Args = slices.Clone(h.config.Command)
		return command, nil
	}
	command.Executable, _ = h.ReadLink(dir + "/exe") // hidden for other users' processes
	line, _ := h.ReadFile(dir + "/cmdline")
	if len(line) > 0 {
		command.Args = strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	}
	return command, nil
}

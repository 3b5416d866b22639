package host

import (
	"os"
	"strings"
)

// Environ returns the program's environment as NAME=value.
func (h *Host) Environ() []string {
	return learn(h, call{callEnviron, "Environ", looks, noFD, ""}, (*direct).Environ)
}

// LookupEnv returns the value of one variable of the program's environment.
func (h *Host) LookupEnv(name string) (string, bool) {
	return learn(h, call{callLookupEnv, "LookupEnv", looks, noFD, name}, func(d *direct) pair[string, bool] { return found(d.LookupEnv(name)) }).split()
}

// Locale returns the locale that the environment chooses for a category such as
// "LC_CTYPE", in the form language_COUNTRY.encoding@variant, or "C".
func (h *Host) Locale(category string) string {
	return learn(h, call{callLocale, "Locale", looks, noFD, category}, func(d *direct) string { return d.Locale(category) })
}

// System returns the facts about the computer.
func (h *Host) System() System {
	return learn(h, call{callSystem, "System", looks, noFD, ""}, (*direct).System)
}

// CurrentUser returns the user who runs the program, if that user has an account.
func (h *Host) CurrentUser() (Account, bool) {
	return learn(h, call{callCurrentUser, "CurrentUser", looks, noFD, ""}, func(d *direct) pair[Account, bool] { return found(d.CurrentUser()) }).split()
}

// UserByID looks up a user.
func (h *Host) UserByID(id uint32) (Account, bool) {
	return learn(h, call{callUserByID, "UserByID", looks, noFD, ""}, func(d *direct) pair[Account, bool] { return found(d.UserByID(id)) }).split()
}

// UserByName looks up a user.
func (h *Host) UserByName(name string) (Account, bool) {
	return learn(h, call{callUserByName, "UserByName", looks, noFD, name}, func(d *direct) pair[Account, bool] { return found(d.UserByName(name)) }).split()
}

// GroupByID looks up a group.
func (h *Host) GroupByID(id uint32) (Account, bool) {
	return learn(h, call{callGroupByID, "GroupByID", looks, noFD, ""}, func(d *direct) pair[Account, bool] { return found(d.GroupByID(id)) }).split()
}

// GroupByName looks up a group.
func (h *Host) GroupByName(name string) (Account, bool) {
	return learn(h, call{callGroupByName, "GroupByName", looks, noFD, name}, func(d *direct) pair[Account, bool] { return found(d.GroupByName(name)) }).split()
}

// PID returns the program's own process id.
func (h *Host) PID() PID {
	return learn(h, call{callPID, "PID", looks, noFD, ""}, (*direct).PID)
}

// Processes lists the processes of the system.
func (h *Host) Processes() ([]PID, error) {
	return ask(h, call{callProcesses, "Processes", looks, noFD, ""}, (*direct).Processes)
}

// ProcessStatus reads /proc/PID/stat.
func (h *Host) ProcessStatus(pid PID) (ProcessStatus, error) {
	return ask(h, call{callProcessStatus, "ProcessStatus", looks, noFD, ""}, func(d *direct) (ProcessStatus, error) { return d.ProcessStatus(pid) })
}

// ProcessCommand reads a process's command line and owner.
func (h *Host) ProcessCommand(pid PID) (ProcessCommand, error) {
	return ask(h, call{callProcessCommand, "ProcessCommand", looks, noFD, ""}, func(d *direct) (ProcessCommand, error) { return d.ProcessCommand(pid) })
}

// ProcessorTime returns what the process has used so far.
func (h *Host) ProcessorTime() ProcessorTime {
	return learn(h, call{callProcessorTime, "ProcessorTime", looks, noFD, ""}, (*direct).ProcessorTime)
}

// Kill sends a signal to a process.
func (h *Host) Kill(pid PID, sig Signal) error {
	return h.order(call{callKill, "Kill", affectsProcess, noFD, ""}, func(d *direct) error { return d.Kill(pid, sig) })
}

// CatchSignal says whether sig arrives for the program or has its default effect.
func (h *Host) CatchSignal(sig Signal, catch bool) {
	_ = h.order(call{callCatchSignal, "CatchSignal", acts, noFD, ""}, func(d *direct) error { d.CatchSignal(sig, catch); return nil }) // a refusal leaves things as they are
}

// IgnoresSignal reports whether the process was started with sig ignored, as nohup does with SIGHUP.
// It is false under a seed, so that a run is the same however it is started.
func (h *Host) IgnoresSignal(sig Signal) bool {
	return learn(h, call{callIgnoresSignal, "IgnoresSignal", looks, noFD, ""}, func(d *direct) bool { return d.config.Seed == nil && d.ignores(sig) })
}

// RaiseSignal sends sig to this program alone, and reports whether the program catches it.
func (h *Host) RaiseSignal(sig Signal) bool {
	return learn(h, call{callRaiseSignal, "RaiseSignal", acts, noFD, ""}, func(d *direct) bool { return d.RaiseSignal(sig) })
}

func found[T any](value T, ok bool) pair[T, bool] { return pair[T, bool]{value, ok} }

// LeaveSignal gives a signal back to the process. It is for a debugger, and leaves the journal alone.
func (h *Host) LeaveSignal(sig Signal) { h.direct.CatchSignal(sig, false) }

// ZoneOffset returns by how many seconds local time is ahead of UTC.
func (h *Host) ZoneOffset() int {
	return learn(h, call{callZoneOffset, "ZoneOffset", looks, noFD, ""}, (*direct).ZoneOffset)
}

// PageSize returns the size of a page of memory.
func (h *Host) PageSize() int {
	return learn(h, call{callPageSize, "PageSize", looks, noFD, ""}, func(*direct) int { return os.Getpagesize() })
}

// Credentials returns the IDs of the program's user, group and supplementary groups.
func (h *Host) Credentials() (user, group int, groups []int) {
	all := learn(h, call{callCredentials, "Credentials", looks, noFD, ""}, func(d *direct) pair[[2]int, []int] {
		user, group, groups := d.Credentials()
		return pair[[2]int, []int]{[2]int{user, group}, groups}
	})
	return all.First[0], all.First[1], all.Second
}

// Start starts a child process. For each stream that asked for a new pipe it
// returns the program's end, and -1 for the others.
func (h *Host) Start(command Command) (PID, [3]FD, error) {
	p, err := ask(h, call{callStart, "Start", affectsProcess, noFD, strings.Join(command.Args, " ")}, func(d *direct) (pair[PID, [3]FD], error) {
		return both(d.Start(command))
	})
	if err == nil {
		if h.ledger.children == nil {
			h.ledger.children = map[PID]string{}
		}
		h.ledger.children[p.First] = command.describe(p.First)
	}
	return p.First, p.Second, err
}

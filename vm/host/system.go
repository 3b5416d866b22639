package host

import (
	"os"
	"os/user"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// System describes the computer.
type System struct {
	Name, Release, HostName string // as uname(2) gives them
	Processors              int
	Memory, FreeMemory      uint64
	Swap, FreeSwap          uint64
}

func (h *direct) System() System {
	var names unix.Utsname
	var info unix.Sysinfo_t
	_, _ = unix.Uname(&names), unix.Sysinfo(&info) // both fail only for a bad pointer
	unit := uint64(info.Unit)
	return System{
		Name:       unix.ByteSliceToString(names.Sysname[:]),
		Release:    unix.ByteSliceToString(names.Release[:]),
		HostName:   unix.ByteSliceToString(names.Nodename[:]),
		Processors: runtime.NumCPU(),
		Memory:     info.Totalram * unit,
		FreeMemory: info.Freeram * unit,
		Swap:       info.Totalswap * unit,
		FreeSwap:   info.Freeswap * unit,
	}
}

// Account is a user or a group; a group has no home.
type Account struct {
	ID         uint32
	Name, Home string
}

func (h *direct) CurrentUser() (Account, bool) { return h.UserByID(uint32(os.Getuid())) }

func (h *direct) Credentials() (user, group int, groups []int) {
	groups, _ = os.Getgroups() // it fails only for a bad pointer
	return os.Getuid(), os.Getgid(), groups
}

func (h *direct) UserByID(id uint32) (Account, bool) {
	return userAccount(user.LookupId(strconv.Itoa(int(id))))
}

func (h *direct) UserByName(name string) (Account, bool) { return userAccount(user.Lookup(name)) }

func (h *direct) GroupByID(id uint32) (Account, bool) {
	return groupAccount(user.LookupGroupId(strconv.Itoa(int(id))))
}

func (h *direct) GroupByName(name string) (Account, bool) {
	return groupAccount(user.LookupGroup(name))
}

func userAccount(u *user.User, err error) (Account, bool) {
	if err != nil {
		return Account{}, false
	}
	id, err := strconv.ParseUint(u.Uid, 10, 32)
	return Account{ID: uint32(id), Name: u.Username, Home: u.HomeDir}, err == nil
}

func groupAccount(g *user.Group, err error) (Account, bool) {
	if err != nil {
		return Account{}, false
	}
	id, err := strconv.ParseUint(g.Gid, 10, 32)
	return Account{ID: uint32(id), Name: g.Name}, err == nil
}

package outside

import (
	"strconv"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

func registerFileAttributes(table vm.Natives) {
	const statParameters = "(JLsun/nio/fs/UnixFileAttributes;)"
	stat := func(c *vm.Call) error { return readAttributes(c, pathArg(c, 0), c.Ref(1)) }
	access := func(c *vm.Call) error { return c.Host().Access(cString(c, 0), uint32(c.Int(1))) }
	table.Define(unixDispatcher, vm.Natives{
		"stat0" + statParameters + "V": systemCall(stat),
		"stat0" + statParameters + "I": errnoCall(stat),
		"access0(JI)V":                 systemCall(access),
		"access0(JI)I":                 errnoCall(access),

		"exists0": func(c *vm.Call) error { return c.ReturnBool(c.Host().Access(cString(c, 0), unix.F_OK) == nil) },
		"stat1": func(c *vm.Call) error {
			info, _ := c.Host().Stat(pathArg(c, 0)) // mode 0 says that there is no such file
			return c.ReturnInt(int32(info.Mode))
		},
		"lstat0":       systemCall(func(c *vm.Call) error { return readAttributes(c, pathArg(c, 0).NoFollow(), c.Ref(1)) }),
		"fstat fstat0": systemCall(func(c *vm.Call) error { return readAttributes(c, openedArg(c), c.Ref(1)) }),
		"fstatat0":     systemCall(func(c *vm.Call) error { return readAttributes(c, relativeArg(c, 0, c.Int(2)), c.Ref(3)) }),
		"statvfs0":     systemCall(readStoreAttributes),

		"chown0":         systemCall(func(c *vm.Call) error { return chown(c, pathArg(c, 0)) }),
		"lchown0":        systemCall(func(c *vm.Call) error { return chown(c, pathArg(c, 0).NoFollow()) }),
		"fchown fchown0": systemCall(func(c *vm.Call) error { return chown(c, openedArg(c)) }),
		"chmod0":         systemCall(func(c *vm.Call) error { return c.Host().Chmod(pathArg(c, 0), uint32(c.Int(1))) }),
		"fchmod fchmod0": systemCall(func(c *vm.Call) error { return c.Host().Chmod(openedArg(c), uint32(c.Int(1))) }),
		"fchmodat0":      systemCall(func(c *vm.Call) error { return c.Host().Chmod(relativeArg(c, 0, c.Int(3)), uint32(c.Int(2))) }),

		"fchmodatNoFollowSupported0": vm.BoolConstant(false),

		"utimes0":            systemCall(func(c *vm.Call) error { return setTimes(c, pathArg(c, 0), 1, 1e6) }),
		"lutimes0":           systemCall(func(c *vm.Call) error { return setTimes(c, pathArg(c, 0).NoFollow(), 1, 1e6) }),
		"futimes futimes0":   systemCall(func(c *vm.Call) error { return setTimes(c, openedArg(c), 1, 1e6) }),
		"futimens futimens0": systemCall(func(c *vm.Call) error { return setTimes(c, openedArg(c), 1, 1e9) }),
		"utimensat0":         systemCall(func(c *vm.Call) error { return setTimes(c, relativeArg(c, 0, c.Int(4)), 2, 1e9) }),

		"fgetxattr0": countingCall(func(c *vm.Call) (int, error) {
			return c.Host().GetAttribute(rawFD(c, 0), cString(c, 1), bufferArg(c, 2))
		}),
		"flistxattr":    countingCall(func(c *vm.Call) (int, error) { return c.Host().ListAttributes(rawFD(c, 0), bufferArg(c, 1)) }),
		"fsetxattr0":    systemCall(func(c *vm.Call) error { return c.Host().SetAttribute(rawFD(c, 0), cString(c, 1), bufferArg(c, 2)) }),
		"fremovexattr0": systemCall(func(c *vm.Call) error { return c.Host().RemoveAttribute(rawFD(c, 0), cString(c, 1)) }),

		"getpwuid":  accountName((*host.Host).UserByID),
		"getgrgid":  accountName((*host.Host).GroupByID),
		"getpwnam0": accountID((*host.Host).UserByName),
		"getgrnam0": accountID((*host.Host).GroupByName),
	})
}

// errnoCall makes a native that returns its host call's errno instead of throwing it.
func errnoCall(call func(*vm.Call) error) vm.Native {
	return func(c *vm.Call) error { return c.ReturnInt(int32(errnoOf(call(c)))) }
}

func readAttributes(c *vm.Call, path host.Path, into heap.Ref) error {
	info, err := c.Host().Stat(path)
	if err != nil {
		return err
	}
	c.SetIntField(into, "st_mode", int32(info.Mode))
	c.SetIntField(into, "st_nlink", int32(info.Nlink))
	c.SetIntField(into, "st_uid", int32(info.UID))
	c.SetIntField(into, "st_gid", int32(info.GID))
	c.SetLongField(into, "st_ino", int64(info.Ino))
	c.SetLongField(into, "st_dev", int64(info.Dev))
	c.SetLongField(into, "st_rdev", int64(info.Rdev))
	c.SetLongField(into, "st_size", int64(info.Size))
	setTime := func(seconds, nanoseconds string, time host.Timestamp) {
		c.SetLongField(into, seconds, time.Sec)
		if c.HasField(into, nanoseconds) { // early updates of JDK 17 lack it for birth
			c.SetLongField(into, nanoseconds, int64(time.Nsec))
		}
	}
	knowsBirth := info.HasBtime
	if !knowsBirth {
		info.Btime = info.Mtime
	}
	setTime("st_atime_sec", "st_atime_nsec", info.Atime)
	setTime("st_mtime_sec", "st_mtime_nsec", info.Mtime)
	setTime("st_ctime_sec", "st_ctime_nsec", info.Ctime)
	setTime("st_birthtime_sec", "st_birthtime_nsec", info.Btime)
	if c.HasField(into, "birthtime_available") {
		c.SetBoolField(into, "birthtime_available", knowsBirth)
	}
	return nil
}

func readStoreAttributes(c *vm.Call) error {
	info, err := c.Host().StatFileSystem(pathArg(c, 0))
	c.SetLongField(c.Ref(1), "f_frsize", info.Frsize)
	c.SetLongField(c.Ref(1), "f_blocks", int64(info.Blocks))
	c.SetLongField(c.Ref(1), "f_bfree", int64(info.Bfree))
	c.SetLongField(c.Ref(1), "f_bavail", int64(info.Bavail))
	return err
}

func chown(c *vm.Call, path host.Path) error {
	return c.Host().Chown(path, int(c.Int(1)), int(c.Int(2)))
}

// setTimes reads the times of access and change from parameters i and i+1.
func setTimes(c *vm.Call, path host.Path, i int, perSecond int64) error {
	return c.Host().SetTimes(path, timespec(c.Long(i), perSecond), timespec(c.Long(i+1), perSecond))
}

func timespec(count, perSecond int64) unix.Timespec {
	return unix.Timespec{Sec: count / perSecond, Nsec: count % perSecond * (1e9 / perSecond)}
}

// accountName falls back on the number, as the JDK does for an id without an account.
func accountName(lookup func(*host.Host, uint32) (host.Account, bool)) vm.Native {
	return func(c *vm.Call) error {
		if account, ok := lookup(c.Host(), uint32(c.Int(0))); ok {
			return returnBytes(c, account.Name)
		}
		return returnBytes(c, strconv.Itoa(int(c.Int(0))))
	}
}

func accountID(lookup func(*host.Host, string) (host.Account, bool)) vm.Native {
	return func(c *vm.Call) error {
		if account, ok := lookup(c.Host(), cString(c, 0)); ok {
			return c.ReturnInt(int32(account.ID))
		}
		return c.ReturnInt(-1)
	}
}

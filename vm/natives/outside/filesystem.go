package outside

import (
	"errors"
	"path"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

func registerFileSystem(table vm.Natives) {
	table.Define("java/io/UnixFileSystem", vm.Natives{
		"canonicalize0":         canonicalize,
		"getBooleanAttributes0": booleanAttributes,
		"list list0":            listDirectory,
		"getSpace getSpace0":    space,
		"getNameMax0":           longestName,
		"createFileExclusively createFileExclusively0": createExclusively,
		"getLength getLength0":                         fileAttribute(func(info host.FileInfo) int64 { return int64(info.Size) }),
		"getLastModifiedTime getLastModifiedTime0": fileAttribute(func(info host.FileInfo) int64 {
			return info.Mtime.Sec*1000 + int64(info.Mtime.Nsec)/1e6
		}),
		"checkAccess checkAccess0":         succeeds(func(c *vm.Call, name string) error { return c.Host().Access(name, uint32(c.Int(1))) }),
		"createDirectory createDirectory0": succeeds(func(c *vm.Call, name string) error { return c.Host().Mkdir(name, 0o777) }),
		"setReadOnly setReadOnly0":         succeeds(func(c *vm.Call, name string) error { return changeMode(c, name, 0o222, false) }),
		"setPermission setPermission0":     succeeds(setPermission),
		"delete0":                          succeeds(remove),
		"rename0": succeeds(func(c *vm.Call, name string) error {
			return c.Host().Rename(host.At(name), host.At(fileArg(c, 1)))
		}),
		"setLastModifiedTime setLastModifiedTime0": succeeds(func(c *vm.Call, name string) error {
			return c.Host().SetTimes(host.At(name), unix.Timespec{Nsec: unix.UTIME_OMIT}, timespec(c.Long(1), 1e3))
		}),
	})
}

// fileArg returns the path of a java.io.File parameter.
func fileArg(c *vm.Call, i int) string { return platformText(c, c.RefField(c.Ref(i), "path")) }

// succeeds makes a native that reports whether an operation on a File worked.
func succeeds(operation func(c *vm.Call, name string) error) vm.Native {
	return func(c *vm.Call) error { return c.ReturnBool(operation(c, fileArg(c, 0)) == nil) }
}

// fileAttribute makes a native that returns one attribute, or 0 for a missing file.
func fileAttribute(get func(host.FileInfo) int64) vm.Native {
	return func(c *vm.Call) error {
		info, _ := c.Host().Stat(host.At(fileArg(c, 0)))
		return c.ReturnLong(get(info))
	}
}

// canonicalize resolves the longest prefix that exists, and tidies the rest as text.
func canonicalize(c *vm.Call) error {
	name := stringArg(c, 0)
	for end := len(name); end > 0; end-- {
		if end < len(name) && name[end] != '/' {
			continue
		}
		resolved, err := c.Host().RealPath(name[:end])
		switch errnoOf(err) {
		case 0:
			return returnString(c, path.Join(resolved, name[end:]))
		case unix.ENOENT, unix.ENOTDIR, unix.EACCES:
		case unix.ENAMETOOLONG:
			if end < len(name) || end > unix.PathMax || !c.Rules().LocaleFileNames {
				return throwIO(c, err)
			}
		case unix.ELOOP:
			if end < len(name) {
				return throwIO(c, err)
			}
		default:
			return throwIO(c, err)
		}
	}
	return returnString(c, path.Clean(name))
}

func booleanAttributes(c *vm.Call) error {
	const exists, regular, directory = 1, 2, 4
	switch kindOf(c, host.At(fileArg(c, 0))) {
	case 0:
		return c.ReturnInt(0)
	case unix.S_IFREG:
		return c.ReturnInt(exists | regular)
	case unix.S_IFDIR:
		return c.ReturnInt(exists | directory)
	}
	return c.ReturnInt(exists)
}

func listDirectory(c *vm.Call) error {
	names, err := c.Host().ReadDir(fileArg(c, 0))
	if err != nil {
		return c.ReturnRef(heap.Null)
	}
	return c.ReturnRef(newPlatformStrings(c, names))
}

func space(c *vm.Call) error {
	info, _ := c.Host().StatFileSystem(host.At(fileArg(c, 0))) // a missing file has no space
	blocks := [...]uint64{info.Blocks, info.Bfree, info.Bavail}
	return c.ReturnLong(int64(blocks[c.Int(1)]) * info.Frsize)
}

func longestName(c *vm.Call) error {
	if c.Ref(0) != heap.Null {
		if info, err := c.Host().StatFileSystem(host.At(stringArg(c, 0))); err == nil {
			return c.ReturnLong(info.Namelen)
		}
	}
	return c.ReturnLong(unix.NAME_MAX)
}

func createExclusively(c *vm.Call) error {
	fd, err := c.Host().Open(host.At(stringArg(c, 0)), unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, 0o666)
	if errors.Is(err, unix.EEXIST) || errors.Is(err, unix.EISDIR) {
		return c.ReturnBool(false)
	}
	if err != nil {
		return throwIO(c, err)
	}
	return c.ReturnBool(c.Host().CloseFD(fd) == nil)
}

func setPermission(c *vm.Call, name string) error {
	access, enable, ownerOnly := uint32(c.Int(1)), c.Bool(2), c.Bool(3)
	if ownerOnly {
		return changeMode(c, name, access*0o100, enable)
	}
	return changeMode(c, name, access*0o111, enable)
}

func changeMode(c *vm.Call, name string, bits uint32, enable bool) error {
	info, err := c.Host().Stat(host.At(name))
	if err != nil {
		return err
	}
	mode := uint32(info.Mode) &^ (unix.S_IFMT | bits)
	if enable {
		mode |= bits
	}
	return c.Host().Chmod(host.At(name), mode)
}

func remove(c *vm.Call, name string) error {
	err := c.Host().Unlink(host.At(name))
	if errors.Is(err, unix.EISDIR) {
		return removeDirectory(c, name)
	}
	return err
}

func removeDirectory(c *vm.Call, name string) error {
	return c.Host().Unlink(host.Path{Dir: host.WorkingDir, Name: name, Flags: unix.AT_REMOVEDIR})
}

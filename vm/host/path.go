package host

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// Path names a file relative to an open directory, or names an open file itself.
type Path struct {
	Dir  FD
	Name string
	// Flags are the AT_ flags of the system calls that take a directory.
	Flags int
}

// At returns the path of name, relative to the working directory.
func At(name string) Path { return Path{Dir: WorkingDir, Name: name} }

// Opened returns the path of an open file.
func Opened(fd FD) Path { return Path{Dir: fd, Flags: unix.AT_EMPTY_PATH} }

// NoFollow returns the path of a symbolic link itself rather than of its target.
func (p Path) NoFollow() Path {
	p.Flags |= unix.AT_SYMLINK_NOFOLLOW
	return p
}

func (p Path) isOpened() bool { return p.Flags&unix.AT_EMPTY_PATH != 0 }

// atPath runs a call with the kernel's number for the path's directory.
func (h *direct) atPath(path Path, call func(dir int) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := uninterrupted(func() (struct{}, error) { return struct{}{}, call(h.kernelNumber(path.Dir)) })
	return err
}

// FileInfo holds a file's attributes, as statx(2) gives them.
type FileInfo struct {
	Mode                       uint16
	Nlink, UID, GID            uint32
	Ino, Size, Dev, Rdev       uint64
	Atime, Mtime, Ctime, Btime Timestamp
	HasBtime                   bool
}

// Timestamp is a time of a file.
type Timestamp struct {
	Sec  int64
	Nsec uint32
}

func (h *direct) Stat(path Path) (FileInfo, error) {
	var s unix.Statx_t
	err := h.atPath(path, func(dir int) error {
		return unix.Statx(dir, path.Name, path.Flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &s)
	})
	stamp := func(t unix.StatxTimestamp) Timestamp { return Timestamp{t.Sec, t.Nsec} }
	return FileInfo{
		Mode: s.Mode, Nlink: s.Nlink, UID: s.Uid, GID: s.Gid, Ino: s.Ino, Size: s.Size,
		Dev: unix.Mkdev(s.Dev_major, s.Dev_minor), Rdev: unix.Mkdev(s.Rdev_major, s.Rdev_minor),
		Atime: stamp(s.Atime), Mtime: stamp(s.Mtime), Ctime: stamp(s.Ctime), Btime: stamp(s.Btime),
		HasBtime: s.Mask&unix.STATX_BTIME != 0,
	}, err
}

// FileSystemInfo holds the sizes and limits of a file system, as statfs(2) gives them.
type FileSystemInfo struct {
	Frsize, Namelen       int64
	Blocks, Bfree, Bavail uint64
}

func (h *direct) StatFileSystem(path Path) (FileSystemInfo, error) {
	var s unix.Statfs_t
	err := h.atPath(path, func(dir int) error {
		if path.isOpened() {
			return unix.Fstatfs(dir, &s)
		}
		return unix.Statfs(path.Name, &s)
	})
	return FileSystemInfo{Frsize: s.Frsize, Namelen: s.Namelen, Blocks: s.Blocks, Bfree: s.Bfree, Bavail: s.Bavail}, err
}

func (h *direct) Access(name string, mode uint32) error { return unix.Access(name, mode) }

func (h *direct) Chmod(path Path, mode uint32) error {
	return h.atPath(path, func(dir int) error {
		if path.isOpened() {
			return unix.Fchmod(dir, mode)
		}
		return unix.Fchmodat(dir, path.Name, mode, path.Flags)
	})
}

func (h *direct) Chown(path Path, user, group int) error {
	return h.atPath(path, func(dir int) error { return unix.Fchownat(dir, path.Name, user, group, path.Flags) })
}

func (h *direct) SetTimes(path Path, accessed, modified unix.Timespec) error {
	return h.atPath(path, func(dir int) error {
		times := []unix.Timespec{accessed, modified}
		if path.isOpened() {
			return unix.UtimesNanoAt(unix.AT_FDCWD, kernelPath(dir), times, 0)
		}
		return unix.UtimesNanoAt(dir, path.Name, times, path.Flags)
	})
}

func kernelPath(kernel int) string { return "/proc/self/fd/" + strconv.Itoa(kernel) }

func (h *direct) Mkdir(name string, mode uint32) error { return unix.Mkdir(name, mode) }

func (h *direct) Mknod(name string, mode uint32, device int) error {
	return unix.Mknod(name, mode, device)
}

func (h *direct) Unlink(path Path) error {
	return h.atPath(path, func(dir int) error { return unix.Unlinkat(dir, path.Name, path.Flags) })
}

func (h *direct) Rename(from, to Path) error {
	return h.atPath(from, func(dir int) error { return unix.Renameat(dir, from.Name, h.kernelNumber(to.Dir), to.Name) })
}

func (h *direct) Link(existing, name string) error { return unix.Link(existing, name) }

func (h *direct) Symlink(target, name string) error { return unix.Symlink(target, name) }

func (h *direct) ReadLink(name string) (string, error) {
	target, err := os.Readlink(name)
	return target, bareErrno(err)
}

func (h *direct) RealPath(name string) (string, error) {
	// The kernel's verdict comes first, since it names a loop or a missing part exactly.
	if _, err := h.Stat(At(name)); err != nil {
		return "", err
	}
	if !filepath.IsAbs(name) {
		dir, err := h.WorkingDirectory()
		if err != nil {
			return "", err
		}
		name = dir + "/" + name // not Join, which would drop "link/.." unresolved
	}
	resolved, err := filepath.EvalSymlinks(name)
	return resolved, bareErrno(err)
}

func (h *direct) WorkingDirectory() (string, error) { return unix.Getwd() }

// bareErrno strips the operation and path that package os wraps around an errno.
func bareErrno(err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return err
}

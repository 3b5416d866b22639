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
func (h *Host) atPath(path Path, call func(dir int) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := uninterrupted(func() (struct{}, error) { return struct{}{}, call(h.kernelNumber(path.Dir)) })
	return err
}

// FileInfo holds a file's attributes.
type FileInfo = unix.Statx_t

// Stat returns a file's attributes.
func (h *Host) Stat(path Path) (info FileInfo, err error) {
	err = h.atPath(path, func(dir int) error {
		return unix.Statx(dir, path.Name, path.Flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &info)
	})
	return info, err
}

// FileSystemInfo holds the sizes and limits of a file system.
type FileSystemInfo = unix.Statfs_t

// StatFileSystem describes the file system that holds a file.
func (h *Host) StatFileSystem(path Path) (info FileSystemInfo, err error) {
	err = h.atPath(path, func(dir int) error {
		if path.isOpened() {
			return unix.Fstatfs(dir, &info)
		}
		return unix.Statfs(path.Name, &info)
	})
	return info, err
}

// Access checks for the permissions in mode, as access(2) does.
func (h *Host) Access(name string, mode uint32) error { return unix.Access(name, mode) }

// Chmod sets a file's permissions.
func (h *Host) Chmod(path Path, mode uint32) error {
	return h.atPath(path, func(dir int) error {
		if path.isOpened() {
			return unix.Fchmod(dir, mode)
		}
		return unix.Fchmodat(dir, path.Name, mode, path.Flags)
	})
}

// Chown sets a file's owner and group; -1 leaves one as it is.
func (h *Host) Chown(path Path, user, group int) error {
	return h.atPath(path, func(dir int) error { return unix.Fchownat(dir, path.Name, user, group, path.Flags) })
}

// SetTimes sets a file's times of last access and last change.
func (h *Host) SetTimes(path Path, accessed, modified unix.Timespec) error {
	return h.atPath(path, func(dir int) error {
		times := []unix.Timespec{accessed, modified}
		if path.isOpened() {
			return unix.UtimesNanoAt(unix.AT_FDCWD, kernelPath(dir), times, 0)
		}
		return unix.UtimesNanoAt(dir, path.Name, times, path.Flags)
	})
}

func kernelPath(kernel int) string { return "/proc/self/fd/" + strconv.Itoa(kernel) }

// Mkdir makes a directory.
func (h *Host) Mkdir(name string, mode uint32) error { return unix.Mkdir(name, mode) }

// Mknod makes a device file or a named pipe.
func (h *Host) Mknod(name string, mode uint32, device int) error {
	return unix.Mknod(name, mode, device)
}

// Unlink removes a file, or with the flag AT_REMOVEDIR an empty directory.
func (h *Host) Unlink(path Path) error {
	return h.atPath(path, func(dir int) error { return unix.Unlinkat(dir, path.Name, path.Flags) })
}

// Rename moves a file, replacing whatever is at the new path.
func (h *Host) Rename(from, to Path) error {
	return h.atPath(from, func(dir int) error { return unix.Renameat(dir, from.Name, h.kernelNumber(to.Dir), to.Name) })
}

// Link gives an existing file another name.
func (h *Host) Link(existing, name string) error { return unix.Link(existing, name) }

// Symlink makes a symbolic link to target.
func (h *Host) Symlink(target, name string) error { return unix.Symlink(target, name) }

// ReadLink returns the target of a symbolic link.
func (h *Host) ReadLink(name string) (string, error) {
	target, err := os.Readlink(name)
	return target, bareErrno(err)
}

// RealPath returns the absolute path of an existing file, free of links and dots.
func (h *Host) RealPath(name string) (string, error) {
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

// WorkingDirectory returns the absolute path of the working directory.
func (h *Host) WorkingDirectory() (string, error) { return unix.Getwd() }

// bareErrno strips the operation and path that package os wraps around an errno.
func bareErrno(err error) error {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return err
}

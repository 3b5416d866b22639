package host

import (
	"errors"
	"io"
	"slices"

	"golang.org/x/sys/unix"
)

// standardStreamPaths must lead to the program's streams, not to this process's.
var standardStreamPaths = map[string]FD{
	"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2,
	"/dev/fd/0": 0, "/dev/fd/1": 1, "/dev/fd/2": 2,
}

func (h *direct) Open(path Path, flags int, mode uint32) (FD, error) {
	if stream, ok := standardStreamPaths[path.Name]; ok {
		return h.Dup(stream)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	dir := h.kernelNumber(path.Dir)
	kernel, err := uninterrupted(func() (int, error) {
		return unix.Openat(dir, path.Name, flags|unix.O_CLOEXEC|unix.O_NONBLOCK, mode)
	})
	if err != nil {
		var stat unix.Stat_t
		if errors.Is(err, unix.ENXIO) && unix.Fstatat(dir, path.Name, &stat, 0) == nil && stat.Mode&unix.S_IFMT == unix.S_IFIFO {
			err = ErrWouldBlock
		}
		return -1, err
	}
	d := &descriptor{kernel: kernel, name: "file " + path.Name, blocking: true}
	d.random = isRandom(path.Name)
	if path.Dir == WorkingDir && !mayBlock(kernel) {
		d.path = path.Name
		d.flags = flags &^ (unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC)
	}
	return h.add(d)
}

func (h *direct) HasHadWriter(fd FD) (bool, error) {
	return query(h, fd, func(d *descriptor) (bool, error) {
		// Copying from an empty pipe takes nothing from it, and would block only if there is a writer.
		var scratch [2]int
		if err := unix.Pipe2(scratch[:], unix.O_CLOEXEC); err != nil {
			return false, err
		}
		n, err := unix.Tee(d.kernel, scratch[1], 1, unix.SPLICE_F_NONBLOCK)
		_ = unix.Close(scratch[0])
		_ = unix.Close(scratch[1])
		// One that has come and gone leaves a hang-up.
		return n > 0 || err != nil || pollKernel(d.kernel, Readable) != 0, nil
	})
}

func isRandom(name string) bool { return name == "/dev/urandom" || name == "/dev/random" }

func (h *direct) StatusFlags(fd FD) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) { return unix.FcntlInt(uintptr(d.kernel), unix.F_GETFL, 0) })
}

func (h *direct) SetStatusFlags(fd FD, flags int) error {
	return h.apply(fd, func(d *descriptor) error {
		_, err := unix.FcntlInt(uintptr(d.kernel), unix.F_SETFL, flags)
		return err
	})
}

func (h *direct) Size(fd FD) (int64, error) { return query(h, fd, (*descriptor).size) }

func (d *descriptor) size() (int64, error) {
	var stat unix.Stat_t
	err := unix.Fstat(d.kernel, &stat)
	if err != nil || stat.Mode&unix.S_IFMT != unix.S_IFBLK {
		return stat.Size, err
	}
	size, err := unix.IoctlGetInt(d.kernel, unix.BLKGETSIZE64)
	return int64(size), err
}

func (h *direct) Truncate(fd FD, size int64) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Ftruncate(d.kernel, size) })
}

func (h *direct) Sync(fd FD, metadata bool) error {
	return h.apply(fd, func(d *descriptor) error {
		if metadata {
			return unix.Fsync(d.kernel)
		}
		return unix.Fdatasync(d.kernel)
	})
}

func (h *direct) Advise(fd FD, offset, length int64, advice int) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Fadvise(d.kernel, offset, length, advice) })
}

// LockKind is the state of a range of a file.
type LockKind int16

// The kinds of lock.
const (
	SharedLock    LockKind = unix.F_RDLCK
	ExclusiveLock LockKind = unix.F_WRLCK
	Unlocked      LockKind = unix.F_UNLCK
)

func (h *direct) Lock(fd FD, kind LockKind, start, length int64) error {
	return h.apply(fd, func(d *descriptor) error {
		lock := unix.Flock_t{Type: int16(kind), Whence: io.SeekStart, Start: start, Len: length}
		err := unix.FcntlFlock(uintptr(d.kernel), unix.F_OFD_SETLK, &lock)
		if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
			return ErrWouldBlock
		}
		return err
	})
}

func (h *direct) NextEntry(fd FD) (string, error) {
	return query(h, fd, func(d *descriptor) (string, error) {
		for len(d.entries) == 0 {
			var records [8192]byte
			n, err := unix.ReadDirent(d.kernel, records[:])
			if n <= 0 {
				return "", err
			}
			_, _, d.entries = unix.ParseDirent(records[:n], -1, nil)
		}
		name := d.entries[0]
		d.entries = d.entries[1:]
		return name, nil
	})
}

func (h *direct) ReadFile(name string) ([]byte, error) {
	fd, err := h.Open(At(name), unix.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.CloseFD(fd) }()
	var content []byte
	for {
		content = slices.Grow(content, 4096)
		n, err := h.Read(fd, content[len(content):cap(content)])
		if n <= 0 {
			return content, err
		}
		content = content[:len(content)+n]
	}
}

func (h *direct) ReadDir(name string) ([]string, error) {
	fd, err := h.Open(At(name), unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.CloseFD(fd) }()
	var names []string
	for {
		entry, err := h.NextEntry(fd)
		if entry == "" {
			return names, err
		}
		names = append(names, entry)
	}
}

func (h *direct) GetAttribute(fd FD, name string, value []byte) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) { return unix.Fgetxattr(d.kernel, name, value) })
}

func (h *direct) SetAttribute(fd FD, name string, value []byte) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Fsetxattr(d.kernel, name, value, 0) })
}

func (h *direct) RemoveAttribute(fd FD, name string) error {
	return h.apply(fd, func(d *descriptor) error { return unix.Fremovexattr(d.kernel, name) })
}

func (h *direct) ListAttributes(fd FD, names []byte) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) { return unix.Flistxattr(d.kernel, names) })
}

package host

import "golang.org/x/sys/unix"

// CloseFD closes a descriptor and ends the watches on it. ErrWouldBlock, here and from Dup2 and
// Sever, says that this is done but a socket lingers: see WaitLinger.
func (h *Host) CloseFD(fd FD) error {
	return h.order(call{callCloseFD, "CloseFD", looks, fd, ""}, func(d *direct) error { return d.CloseFD(fd) })
}

// Dup returns a second descriptor for what fd refers to.
func (h *Host) Dup(fd FD) (FD, error) {
	return ask(h, call{callDup, "Dup", looks, fd, ""}, func(d *direct) (FD, error) { return d.Dup(fd) })
}

// Dup2 makes the open descriptor target refer to what source does.
func (h *Host) Dup2(source, target FD) error {
	return h.order(call{callDup2, "Dup2", looks, source, ""}, func(d *direct) error { return d.Dup2(source, target) })
}

// Sever closes what fd refers to but keeps its number taken, so that a thread
// still using it meets end of file or a broken pipe instead of another file.
func (h *Host) Sever(fd FD) error {
	return h.order(call{callSever, "Sever", looks, fd, ""}, func(d *direct) error { return d.Sever(fd) })
}

// SetBlocking chooses between ErrWouldBlock and EAGAIN for calls that cannot finish.
func (h *Host) SetBlocking(fd FD, blocking bool) error {
	return h.order(call{callSetBlocking, "SetBlocking", looks, fd, ""}, func(d *direct) error { return d.SetBlocking(fd, blocking) })
}

// DescriptorLimit returns how many descriptors the process may have open.
func (h *Host) DescriptorLimit() (uint64, error) {
	return ask(h, call{callDescriptorLimit, "DescriptorLimit", looks, noFD, ""}, (*direct).DescriptorLimit)
}

// StatusFlags returns the flags that fd was opened with.
func (h *Host) StatusFlags(fd FD) (int, error) {
	return ask(h, call{callStatusFlags, "StatusFlags", looks, fd, ""}, func(d *direct) (int, error) { return d.StatusFlags(fd) })
}

// SetStatusFlags changes the flags that fcntl(2) can change.
func (h *Host) SetStatusFlags(fd FD, flags int) error {
	return h.order(call{callSetStatusFlags, "SetStatusFlags", acts, fd, ""}, func(d *direct) error { return d.SetStatusFlags(fd, flags) })
}

// Size returns the length of an open file or block device.
func (h *Host) Size(fd FD) (int64, error) {
	return ask(h, call{callSize, "Size", looks, fd, ""}, func(d *direct) (int64, error) { return d.Size(fd) })
}

// Sync writes a file's data, and if asked its metadata, through to the device.
func (h *Host) Sync(fd FD, metadata bool) error {
	return h.order(call{callSync, "Sync", looks, fd, ""}, func(d *direct) error { return d.Sync(fd, metadata) })
}

// Advise tells the kernel how a file will be read, as posix_fadvise(2) does.
func (h *Host) Advise(fd FD, offset, length int64, advice int) error {
	return h.order(call{callAdvise, "Advise", looks, fd, ""}, func(d *direct) error { return d.Advise(fd, offset, length, advice) })
}

// Lock sets the state of a range, where length 0 means to the end of any file.
// It returns ErrWouldBlock if somebody else's lock is in the way.
//
// Locks belong to the open file rather than to the process, so that machines
// in one process exclude each other as separate programs would.
func (h *Host) Lock(fd FD, kind LockKind, start, length int64) error {
	return h.order(call{callLock, "Lock", acts, fd, ""}, func(d *direct) error { return d.Lock(fd, kind, start, length) })
}

// NextEntry returns the next name in an open directory, or "" after the last.
// It leaves out "." and "..".
func (h *Host) NextEntry(fd FD) (string, error) {
	return ask(h, call{callNextEntry, "NextEntry", looks, fd, ""}, func(d *direct) (string, error) { return d.NextEntry(fd) })
}

// ReadFile returns the whole of a small file, such as one under /proc or /etc.
func (h *Host) ReadFile(name string) ([]byte, error) {
	return ask(h, call{callReadFile, "ReadFile", looks, noFD, name}, func(d *direct) ([]byte, error) { return d.ReadFile(name) })
}

// ReadDir returns the names in a directory, in the file system's order.
func (h *Host) ReadDir(name string) ([]string, error) {
	return ask(h, call{callReadDir, "ReadDir", looks, noFD, name}, func(d *direct) ([]string, error) { return d.ReadDir(name) })
}

// SetAttribute writes an extended attribute.
func (h *Host) SetAttribute(fd FD, name string, value []byte) error {
	return h.order(call{callSetAttribute, "SetAttribute", changesFiles, fd, name}, func(d *direct) error { return d.SetAttribute(fd, name, value) })
}

// RemoveAttribute removes an extended attribute.
func (h *Host) RemoveAttribute(fd FD, name string) error {
	return h.order(call{callRemoveAttribute, "RemoveAttribute", changesFiles, fd, name}, func(d *direct) error { return d.RemoveAttribute(fd, name) })
}

// Stat returns a file's attributes.
func (h *Host) Stat(path Path) (FileInfo, error) {
	return ask(h, call{callStat, "Stat", looks, path.Dir, path.Name}, func(d *direct) (FileInfo, error) { return d.Stat(path) })
}

// StatFileSystem describes the file system that holds a file.
func (h *Host) StatFileSystem(path Path) (FileSystemInfo, error) {
	return ask(h, call{callStatFileSystem, "StatFileSystem", looks, path.Dir, path.Name}, func(d *direct) (FileSystemInfo, error) { return d.StatFileSystem(path) })
}

// Access checks for the permissions in mode, as access(2) does.
func (h *Host) Access(name string, mode uint32) error {
	return h.order(call{callAccess, "Access", looks, noFD, name}, func(d *direct) error { return d.Access(name, mode) })
}

// Chmod sets a file's permissions.
func (h *Host) Chmod(path Path, mode uint32) error {
	return h.order(call{callChmod, "Chmod", changesFiles, path.Dir, path.Name}, func(d *direct) error { return d.Chmod(path, mode) })
}

// Chown sets a file's owner and group; -1 leaves one as it is.
func (h *Host) Chown(path Path, user, group int) error {
	return h.order(call{callChown, "Chown", changesFiles, path.Dir, path.Name}, func(d *direct) error { return d.Chown(path, user, group) })
}

// SetTimes sets a file's times of last access and last change.
func (h *Host) SetTimes(path Path, accessed, modified unix.Timespec) error {
	return h.order(call{callSetTimes, "SetTimes", changesFiles, path.Dir, path.Name}, func(d *direct) error { return d.SetTimes(path, accessed, modified) })
}

// Mkdir makes a directory.
func (h *Host) Mkdir(name string, mode uint32) error {
	return h.order(call{callMkdir, "Mkdir", changesFiles, noFD, name}, func(d *direct) error { return d.Mkdir(name, mode) })
}

// Mknod makes a device file or a named pipe.
func (h *Host) Mknod(name string, mode uint32, device int) error {
	return h.order(call{callMknod, "Mknod", changesFiles, noFD, name}, func(d *direct) error { return d.Mknod(name, mode, device) })
}

// Unlink removes a file, or with the flag AT_REMOVEDIR an empty directory.
func (h *Host) Unlink(path Path) error {
	return h.order(call{callUnlink, "Unlink", changesFiles, path.Dir, path.Name}, func(d *direct) error { return d.Unlink(path) })
}

// Rename moves a file, replacing whatever is at the new path.
func (h *Host) Rename(from, to Path) error {
	return h.order(call{callRename, "Rename", changesFiles, from.Dir, from.Name}, func(d *direct) error { return d.Rename(from, to) })
}

// Link gives an existing file another name.
func (h *Host) Link(existing, name string) error {
	return h.order(call{callLink, "Link", changesFiles, noFD, existing}, func(d *direct) error { return d.Link(existing, name) })
}

// Symlink makes a symbolic link to target.
func (h *Host) Symlink(target, name string) error {
	return h.order(call{callSymlink, "Symlink", changesFiles, noFD, target}, func(d *direct) error { return d.Symlink(target, name) })
}

// ReadLink returns the target of a symbolic link.
func (h *Host) ReadLink(name string) (string, error) {
	return ask(h, call{callReadLink, "ReadLink", looks, noFD, name}, func(d *direct) (string, error) { return d.ReadLink(name) })
}

// RealPath returns the absolute path of an existing file, free of links and dots.
func (h *Host) RealPath(name string) (string, error) {
	return ask(h, call{callRealPath, "RealPath", looks, noFD, name}, func(d *direct) (string, error) { return d.RealPath(name) })
}

// WorkingDirectory returns the absolute path of the working directory.
func (h *Host) WorkingDirectory() (string, error) {
	return ask(h, call{callWorkingDirectory, "WorkingDirectory", looks, noFD, ""}, (*direct).WorkingDirectory)
}

// Available returns how many bytes can be read without blocking.
func (h *Host) Available(fd FD) (int64, error) {
	return ask(h, call{callAvailable, "Available", looks, fd, ""}, func(d *direct) (int64, error) { return d.Available(fd) })
}

// IsTerminal reports whether fd is a terminal.
func (h *Host) IsTerminal(fd FD) bool {
	return learn(h, call{callIsTerminal, "IsTerminal", looks, fd, ""}, func(d *direct) bool { return d.IsTerminal(fd) })
}

// SetEcho turns a terminal's echo on or off and returns what it was.
func (h *Host) SetEcho(fd FD, on bool) (bool, error) {
	return ask(h, call{callSetEcho, "SetEcho", acts, fd, ""}, func(d *direct) (bool, error) { return d.SetEcho(fd, on) })
}

// SyncMapped writes changed pages of a mapping to their file.
func (h *Host) SyncMapped(pages []byte) error {
	return h.order(call{callSyncMapped, "SyncMapped", acts, noFD, ""}, func(d *direct) error { return d.SyncMapped(pages) })
}

// AdviseMapped tells the kernel how pages will be used, as madvise(2) does.
func (h *Host) AdviseMapped(pages []byte, advice int) error {
	return h.order(call{callAdviseMapped, "AdviseMapped", acts, noFD, ""}, func(d *direct) error { return d.AdviseMapped(pages, advice) })
}

// IsResident reports whether all the pages are in physical memory.
func (h *Host) IsResident(pages []byte) (bool, error) {
	return ask(h, call{callIsResident, "IsResident", looks, noFD, ""}, func(d *direct) (bool, error) { return d.IsResident(pages) })
}

// Open opens a file with the flags of open(2). It returns ErrWouldBlock for
// the writing end of a named pipe that nobody reads yet.
func (h *Host) Open(path Path, flags int, mode uint32) (FD, error) {
	c := call{callOpen, "Open", looks, path.Dir, path.Name}
	if flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) != unix.O_RDONLY {
		c.effect = changesFiles
	}
	fd, err := ask(h, c, func(d *direct) (FD, error) { return d.Open(path, flags, mode) })
	if err == nil && flags&unix.O_TRUNC != 0 {
		h.fileChanged(fd)
	}
	return fd, err
}

// HasHadWriter reports whether the reading end of a named pipe has met a writing end, for which
// open(2) would have waited.
func (h *Host) HasHadWriter(fd FD) bool {
	met, err := ask(h, call{callHasHadWriter, "HasHadWriter", looks, fd, ""}, func(d *direct) (bool, error) { return d.HasHadWriter(fd) })
	return met || err != nil
}

// Truncate sets the length of an open file.
func (h *Host) Truncate(fd FD, size int64) error {
	err := h.order(call{callTruncate, "Truncate", changesFiles, fd, ""}, func(d *direct) error { return d.Truncate(fd, size) })
	h.fileChanged(fd)
	return err
}

// SetPosition moves the descriptor's position, with whence as in io.Seeker, and returns it.
func (h *Host) SetPosition(fd FD, offset int64, whence int) (int64, error) {
	position, err := ask(h, call{callSetPosition, "SetPosition", looks, fd, ""}, func(d *direct) (int64, error) { return d.SetPosition(fd, offset, whence) })
	if err == nil {
		h.ledger.find(fd).position = position
	}
	return position, err
}

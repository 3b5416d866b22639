package jni

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

// A File is a library that is loaded in the process.
type File struct {
	Path string
	// Base is what the dynamic linker has added to the file's addresses.
	Base     memory.Addr
	Contents []byte // nil if they are to be read from Path
}

// Files lists the libraries, but not those of which this machine has a newer copy. Any goroutine may call it.
func (r *Runtime) Files() (files []File) {
	if r.process == nil {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// The first is vmdbg itself.
	for at := memory.At[linkMap](memory.Addr(r.process.program)).next; at != 0; {
		record := *memory.At[linkMap](at)
		at = record.next
		file := File{Path: record.name.CString(), Base: record.base}
		if i := slices.IndexFunc(r.opened, func(l *library) bool { return !l.shared && l.linkMap().base == record.base }); i >= 0 {
			file.Path, file.Contents = r.opened[i].path, r.opened[i].contents
		} else if _, loaded := r.process.opened.Load(file.Path); loaded && r.hasCopyOf(file.Path) {
			continue
		}
		files = append(files, file)
	}
	return files
}

func (r *Runtime) hasCopyOf(path string) bool {
	return slices.ContainsFunc(r.opened, func(l *library) bool { return filepath.Base(l.path) == filepath.Base(path) })
}

// MapFile maps a file for good, which takes no descriptor. It returns nil if it cannot.
func MapFile(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	contents, _ := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	return contents
}

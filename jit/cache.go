package jit

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/memory"
)

// CacheSize is the most machine code that one machine can have. Methods that come after it is full
// stay interpreted.
const CacheSize = 256 << 20

const codeAlignment = 32

// codeCache is one piece of memory mapped twice, so that no page is both writable and executable.
// Code is only ever added: a frame may still return into what has been superseded.
type codeCache struct {
	writable, executable []byte
	used                 int
}

func newCodeCache(size int) (*codeCache, error) {
	fd, err := unix.MemfdCreate("vmdbg-jit", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("memfd_create: %w", err)
	}
	defer unix.Close(fd)
	if err := unix.Ftruncate(fd, int64(size)); err != nil {
		return nil, fmt.Errorf("ftruncate: %w", err)
	}
	writable, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("mmap: %w", err)
	}
	executable, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("mmap as executable: %w", err), unix.Munmap(writable))
	}
	return &codeCache{writable: writable, executable: executable}, nil
}

func (c *codeCache) close() error {
	return errors.Join(unix.Munmap(c.writable), unix.Munmap(c.executable))
}

// next is where the next piece of code will run.
func (c *codeCache) next() memory.Addr { return memory.AddrOf(c.executable) + memory.Addr(c.used) }

// add links code that was assembled for the address next, if there is room.
func (c *codeCache) add(code *amd64.Assembler) bool {
	size := code.Size()
	if size > len(c.writable)-c.used {
		return false
	}
	code.Link(c.writable[c.used:][:size])
	c.used += (size + codeAlignment - 1) &^ (codeAlignment - 1)
	return true
}

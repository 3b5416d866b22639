package jit

import (
	"errors"
	"fmt"
	"unsafe"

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
	writable, executable []byte `snapshot:"shallow"`
	used                 int
}

// newCodeCache uses anonymous memory, since Linux perf reads a map of names for no other.
func newCodeCache(size int) (*codeCache, error) {
	writable, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("mmap: %w", err)
	}
	// With an old size of zero, mremap maps the same pages a second time.
	again, err := unix.MremapPtr(unsafe.Pointer(&writable[0]), 0, nil, uintptr(size), unix.MREMAP_MAYMOVE)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("mremap: %w", err), unix.Munmap(writable))
	}
	c := &codeCache{writable: writable, executable: unsafe.Slice((*byte)(again), size)}
	if err := unix.Mprotect(c.executable, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return nil, errors.Join(fmt.Errorf("mprotect as executable: %w", err), c.close())
	}
	return c, nil
}

func (c *codeCache) close() error {
	return errors.Join(unix.Munmap(c.writable), unix.MunmapPtr(unsafe.Pointer(&c.executable[0]), uintptr(len(c.executable))))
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

// replace links code over some that is no longer needed, and no shorter.
func (c *codeCache) replace(address memory.Addr, code *amd64.Assembler) {
	code.Link(c.writable[address-memory.AddrOf(c.executable):][:code.Size()])
}

// Package codecache holds machine code, and the tables that lead from it back to bytecode: where each
// call returns to, where each instruction came from, and how each exit rebuilds its frames.
//
// It is not offered as API.
package codecache

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"unsafe"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const CodeAlignment = 32

// Cache is one piece of memory mapped twice, so that no page is both writable and executable.
// Code is only ever added: a frame may still return into what has been superseded.
type Cache struct {
	writable, executable []byte `snapshot:"shallow"`
	used                 int
	// Capacity is how many bytes may be used.
	Capacity int
	Stubs    masm.Stubs
	Regions  []*Region     // by address, which is also by age
	starts   []memory.Addr // of those, side by side so that a search misses the processor's cache less
	latest   *Region       // that RegionAt found
	recent   *recentCalls  `snapshot:"shallow"`
	space    *memory.Space
	context  *interp.Context
}

// New uses anonymous memory, since Linux perf reads a map of names for no other.
func New(space *memory.Space, size int) (*Cache, error) {
	writable, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("mmap: %w", err)
	}
	// With an old size of zero, mremap maps the same pages a second time.
	again, err := unix.MremapPtr(unsafe.Pointer(&writable[0]), 0, nil, uintptr(size), unix.MREMAP_MAYMOVE)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("mremap: %w", err), unix.Munmap(writable))
	}
	c := &Cache{
		writable: writable, executable: unsafe.Slice((*byte)(again), size), Capacity: size, recent: new(recentCalls),
		space: space, context: memory.At[interp.Context](space.Addr(memory.ContextStart)),
	}
	if err := unix.Mprotect(c.executable, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return nil, errors.Join(fmt.Errorf("mprotect as executable: %w", err), c.Close())
	}
	var a amd64.Assembler
	c.Stubs = masm.AssembleStubs(&a, c.Next(), space)
	c.Add(&a)
	return c, nil
}

func (c *Cache) Close() error {
	return errors.Join(unix.Munmap(c.writable), unix.MunmapPtr(unsafe.Pointer(&c.executable[0]), uintptr(len(c.executable))))
}

// Next is where the next piece of code will run.
func (c *Cache) Next() memory.Addr { return memory.AddrOf(c.executable) + memory.Addr(c.used) }

// Add links code that was assembled for the address next, if there is room.
func (c *Cache) Add(code *amd64.Assembler) bool {
	size := code.Size()
	if size > c.Capacity-c.used {
		return false
	}
	code.Link(c.writable[c.used:][:size])
	c.used += (size + CodeAlignment - 1) &^ (CodeAlignment - 1)
	return true
}

// Replace links code over some that is no longer needed, and no shorter.
func (c *Cache) Replace(address memory.Addr, code *amd64.Assembler) {
	code.Link(c.writable[address-memory.AddrOf(c.executable):][:code.Size()])
}

// RegionAt returns the region, dropped or not, that holds an address, or nil.
func (c *Cache) RegionAt(address memory.Addr) *Region {
	if c.latest != nil && c.latest.Contains(address) {
		return c.latest
	}
	i := sort.Search(len(c.starts), func(i int) bool { return c.starts[i] > address })
	if i == 0 || !c.Regions[i-1].Contains(address) {
		return nil
	}
	c.latest = c.Regions[i-1]
	return c.latest
}

// Install links the code of a region and lists the region, if there is room.
func (c *Cache) Install(r *Region, code *amd64.Assembler) bool {
	r.Start = c.Next()
	code.MoveTo(uintptr(r.Start))
	if !c.Add(code) {
		return false
	}
	r.stubs = &c.Stubs
	r.measure(code)
	c.Regions = append(c.Regions, r)
	c.starts = append(c.starts, r.Start)
	return true
}

// Forget takes some regions off the list. Their code stays.
func (c *Cache) Forget(isDead func(*Region) bool) {
	c.Regions = slices.DeleteFunc(c.Regions, isDead)
	c.ForgetCallSites()
	c.starts = c.starts[:0]
	for _, r := range c.Regions {
		c.starts = append(c.starts, r.Start)
	}
}

// Span is the code so far, at the address where it can be written.
func (c *Cache) Span() memory.Span {
	return memory.Span{Start: memory.AddrOf(c.writable), Size: c.used, Scratch: true}
}

// Package jit compiles methods to x86-64 machine code, and runs it.
//
// Compiled code uses the interpreter's frames and does only the common case of each instruction.
// For all else it writes the frame back as the interpreter would have left it, and hands over to
// package vm with the instruction not begun. So it never throws, collects, loads a class or switches
// thread, and taking a frame back to the interpreter moves nothing.
//
// It is not offered as API.
package jit

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sort"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// ErrUnsupported is what New returns on a processor other than x86-64.
var ErrUnsupported = errors.New("there is no JIT for " + runtime.GOARCH)

// Compiler is the vm.Compiler of one machine. Like the machine, it serves one goroutine at a time.
type Compiler struct {
	// Unhurried lets the program run on for as long as the optimiser takes. Otherwise a region comes
	// into use at the same point of every run.
	Unhurried bool
	// Watcher, unless nil, hears of each region when it is made and when it is dropped.
	Watcher func(*Region) `snapshot:"-"`

	machine    *vm.Machine
	base       memory.Addr
	context    *interp.Context
	cache      *codeCache
	stubs      stubs
	translator translator `snapshot:"-"`
	regions    []*Region  // by address, which is also by age
	current    []*Region  // the one-pass ones, by interp.Method.ID
	histories  []*history // likewise
	jobs       []*job     `snapshot:"-"`
	retired    []*Region  // the optimised ones that still have their exits
	unswept    int        // how many of those are new
	changes    int        // counts calls of Invalidate
	traps      *traps     // nil unless deoptimisation is being stressed
	latest     *Region    // that RegionAt found
	// leftOptimized is the start of the optimised region whose exit ended the latest run, or zero.
	leftOptimized memory.Addr
}

// New makes a compiler for machine, which uses it once it is passed to SetCompiler.
func New(machine *vm.Machine) (*Compiler, error) { return newCompiler(machine, CacheSize) }

func newCompiler(machine *vm.Machine, cacheSize int) (*Compiler, error) {
	if !supported {
		return nil, ErrUnsupported
	}
	cache, err := newCodeCache(cacheSize)
	if err != nil {
		return nil, fmt.Errorf("cannot map memory for compiled code (-Xint needs none): %w", err)
	}
	c := &Compiler{
		machine: machine,
		base:    machine.Space.Base,
		context: memory.At[interp.Context](machine.Space.Addr(memory.ContextStart)),
		cache:   cache,
	}
	c.stubs = assembleStubs(&c.translator.Assembler, cache.next(), machine.Space)
	cache.add(&c.translator.Assembler)
	c.translator.space, c.translator.stubs = machine.Space, &c.stubs
	return c, nil
}

// Close unmaps all code. The machine must not run again.
func (c *Compiler) Close() error { return c.cache.close() }

// Stubs returns the Entry of methods that have no code, and Context.ReturnToGo.
func (c *Compiler) Stubs() (callGo, returnToGo memory.Addr) {
	return c.stubs.callGo, c.stubs.returnToGo
}

// Compile gives m a new region and makes calls enter it. It fails for a native method that has no
// hand-made body, and when the region does not fit in CacheSize.
func (c *Compiler) Compile(m *vm.Method, why string) bool {
	region := c.build(m, why)
	if region != nil {
		m.Record().Entry = region.Start
	}
	return region != nil
}

func (c *Compiler) build(m *vm.Method, why string) *Region {
	t, start := &c.translator, c.cache.next()
	t.Reset(uintptr(start))
	var region *Region
	if !m.IsNative() {
		t.tallies = c.talliesOf(m)
		region = t.translate(m)
	} else if assembleNative(&t.Assembler, &c.stubs, c.machine, m) {
		region = &Region{}
	}
	if region == nil || !c.cache.add(&t.Assembler) {
		return nil
	}
	region.Method, region.Start, region.Why, region.stubs = m, start, why, &c.stubs
	region.measure(&t.Assembler)

	c.Drop(m, "compiled again: "+why)
	id := int(m.Record().ID)
	if missing := id + 1 - len(c.current); missing > 0 {
		c.current = append(c.current, make([]*Region, missing)...)
	}
	c.current[id], c.regions = region, append(c.regions, region)
	c.tell(region)
	return region
}

// Drop ends the use of m's region, if it has one.
func (c *Compiler) Drop(m *vm.Method, why string) {
	if region := c.RegionOf(m); region != nil {
		region.Dropped, c.current[m.Record().ID] = why, nil
		c.tell(region)
	}
}

// Resume runs frame from an instruction of m, if m's region can be entered there.
func (c *Compiler) Resume(m *vm.Method, index int, frame interp.Frame) (interp.Exit, bool) {
	region := c.RegionOf(m)
	if region == nil || len(region.places) == 0 {
		return 0, false
	}
	place := region.place(index)
	if place.flags&isEntry == 0 {
		return 0, false
	}
	if place.flags&isLoop != 0 || index == region.first {
		if exit, ok := c.resumeOptimized(m, index); ok {
			return exit, true
		}
	}
	var result interp.Slot
	if place.flags&takesResult != 0 {
		result = *frame.Slot(m.Instr(index - 1).Slot)
	}
	return c.run(region.Start+memory.Addr(place.hot), frame, result), true
}

// Return returns from frame into the machine code that called it.
func (c *Compiler) Return(frame interp.Frame, result interp.Slot) interp.Exit {
	return c.run(frame.Header().Return, frame+interp.SlotBytes, result)
}

func (c *Compiler) run(code memory.Addr, frame interp.Frame, result interp.Slot) interp.Exit {
	exit := enter(c.stubs.door, code, c.base, frame, result)
	switch c.leftOptimized = 0; exit {
	case unresolved:
		c.noteUnresolved(c.context.Frame.Header())
		return interp.Slow
	case veryHot:
		c.noteHot(c.context.Frame.Header())
		return interp.Ticked
	case deoptimized:
		return c.deoptimize()
	}
	return exit
}

// noteUnresolved compiles a method again once it has spent about as long leaving its code for
// instructions that have since been resolved as compiling takes. Its patience doubles each time, so
// that a method whose paths are found one by one does not fill the cache.
func (c *Compiler) noteUnresolved(header *interp.Header) {
	m := c.machine.Method(header.Method &^ interp.Compiled)
	region, index := c.RegionOf(m), indexOf(m, header)
	if region == nil || region.place(index).flags&isUnresolved == 0 || m.Instr(index).Real == interp.Resolve {
		return
	}
	const leastPatience = 16
	if region.staleExits++; region.staleExits < (leastPatience+len(region.places)/2)<<region.generation {
		return
	}
	region.staleExits = 0
	if next := c.build(m, "more of it is resolved"); next != nil {
		next.generation = region.generation + 1
		redirect(m, region, next)
	}
}

// redirect makes the calls of a method that enter one region enter another.
func redirect(m *vm.Method, from, to *Region) {
	record := m.Record()
	if record.Entry == from.Start {
		record.Entry = to.Start
	}
	if record.Body == from.Start {
		record.Body = to.Start
	}
}

// CallSite describes the call that returns to an address: its method and instruction, and how far
// that method's frame lies above the callee's.
func (c *Compiler) CallSite(returnAddress memory.Addr) (m *vm.Method, index int, distance interp.Link) {
	region := c.RegionAt(returnAddress)
	call := region.callReturningTo(uint32(returnAddress - region.Start))
	return call.method, int(call.index), call.distance
}

// Regions lists all regions, dropped ones too, oldest first.
func (c *Compiler) Regions() []*Region { return slices.Clone(c.regions) }

// RegionOf returns the region that m now uses, or nil.
func (c *Compiler) RegionOf(m *vm.Method) *Region {
	if id := int(m.Record().ID); id < len(c.current) {
		return c.current[id]
	}
	return nil
}

// RegionAt returns the region, dropped or not, that holds an address, or nil.
func (c *Compiler) RegionAt(address memory.Addr) *Region {
	if c.latest != nil && c.latest.Contains(address) {
		return c.latest
	}
	i := sort.Search(len(c.regions), func(i int) bool { return c.regions[i].Start > address })
	if i == 0 || !c.regions[i-1].Contains(address) {
		return nil
	}
	c.latest = c.regions[i-1]
	return c.latest
}

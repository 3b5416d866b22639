// Package jit compiles methods to x86-64 machine code, and runs it.
//
// Compiled code uses the interpreter's frames and does only the common case of each instruction.
// For all else it writes the frame back as the interpreter would have left it, and hands over to
// package vm with the instruction not begun. So it never throws, collects, loads a class or switches
// thread, and taking a frame back to the interpreter moves nothing.
//
// This package decides what to compile and when, and deals with exits. The work is done by:
//
//	internal/onepass     the baseline compiler, whose code also keeps profiles (internal/profile)
//	graph                the optimiser's front end, from bytecode to SSA form, with inlining
//	internal/ssa         its passes and its register allocator
//	internal/lower       its back end, from SSA form to machine code
//	internal/nativebody  machine code for the native methods that internal/intrinsic lists
//	internal/masm        what those generators share, on top of the encoder in internal/amd64
//	internal/codecache   finished code, and the tables that lead from it back to bytecode
//	internal/stepper     running that code one machine instruction at a time
//
// It is not offered as API.
package jit

import (
	"errors"
	"fmt"
	"runtime"

	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/lower"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/nativebody"
	"example.com/vmdbg/jit/internal/onepass"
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
	cache      *codecache.Cache
	translator *onepass.Translator `snapshot:"-"`
	current    []*Region           // the one-pass ones, by interp.Method.ID
	histories  []*history          // likewise
	jobs       []*job              `snapshot:"-"`
	retired    []*Region           // the optimised ones that still have their exits
	unswept    int                 // how many of those are new
	changes    int                 // counts calls of Invalidate
	traps      *lower.Traps        // nil unless deoptimisation is being stressed
	// leftOptimized is the start of the optimised region whose exit ended the latest run, or zero.
	leftOptimized memory.Addr
}

// New makes a compiler for machine, which uses it once it is passed to SetCompiler.
func New(machine *vm.Machine) (*Compiler, error) { return newCompiler(machine, CacheSize) }

func newCompiler(machine *vm.Machine, cacheSize int) (*Compiler, error) {
	if !masm.Supported {
		return nil, ErrUnsupported
	}
	cache, err := codecache.New(machine.Space, cacheSize)
	if err != nil {
		return nil, fmt.Errorf("cannot map memory for compiled code (-Xint needs none): %w", err)
	}
	c := &Compiler{
		machine: machine,
		base:    machine.Space.Base,
		context: memory.At[interp.Context](machine.Space.Addr(memory.ContextStart)),
		cache:   cache,

		translator: onepass.New(machine.Space, &cache.Stubs),
	}
	return c, nil
}

// Close unmaps all code. The machine must not run again.
func (c *Compiler) Close() error { return c.cache.Close() }

// Stubs returns the Entry of methods that have no code, and Context.ReturnToGo.
func (c *Compiler) Stubs() (callGo, returnToGo memory.Addr) {
	return c.cache.Stubs.CallGo, c.cache.Stubs.ReturnToGo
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
	t := c.translator
	t.Reset(uintptr(c.cache.Next()))
	var region *Region
	if !m.IsNative() {
		region = t.Translate(m, c.profileOf(m))
	} else if nativebody.Assemble(&t.Assembler, &c.cache.Stubs, c.machine, m) {
		region = &Region{}
	}
	if region == nil || !c.cache.Install(region, &t.Assembler) {
		return nil
	}
	region.Method = m
	region.Why = why

	c.Drop(m, "compiled again: "+why)
	id := int(m.Record().ID)
	if missing := id + 1 - len(c.current); missing > 0 {
		c.current = append(c.current, make([]*Region, missing)...)
	}
	c.current[id] = region
	c.tell(region)
	return region
}

// Drop ends the use of m's region, if it has one.
func (c *Compiler) Drop(m *vm.Method, why string) {
	if region := c.RegionOf(m); region != nil {
		region.Dropped = why
		c.current[m.Record().ID] = nil
		c.tell(region)
	}
}

// EntryAt is where m's code takes frame up at an instruction, if it can be entered there.
func (c *Compiler) EntryAt(m *vm.Method, index int, frame interp.Frame) (interp.Entry, bool) {
	region := c.RegionOf(m)
	if region == nil || len(region.Places) == 0 {
		return interp.Entry{}, false
	}
	place := region.Place(index)
	if place.Flags&codecache.IsEntry == 0 {
		return interp.Entry{}, false
	}
	if place.Flags&codecache.IsLoop != 0 || index == region.First {
		if entry, ok := c.optimizedEntryAt(m, index); ok {
			return entry, true
		}
	}
	entry := interp.Entry{Code: region.Start + memory.Addr(place.Hot), Frame: frame}
	if place.Flags&codecache.TakesResult != 0 {
		entry.Result = *frame.Slot(m.Instr(index - 1).Slot)
	}
	return entry, true
}

// Run runs machine code from an entry, and from each that the handler gives for an exit, until it gives none.
func (c *Compiler) Run(first interp.Entry, handler interp.ExitHandler) {
	masm.Run(c.cache.Stubs.Door, c.base, first, handler)
}

// TakeExit does the compiler's part of the work for an exit, and returns the exit as the machine knows it.
func (c *Compiler) TakeExit(exit interp.Exit) interp.Exit {
	c.leftOptimized = 0
	switch exit {
	case masm.UnresolvedExit:
		c.noteUnresolved(c.context.Frame.Header())
		return interp.Slow
	case masm.VeryHotExit:
		header := c.context.Frame.Header()
		m := c.machine.Method(header.Method &^ interp.Compiled)
		c.noteHot(m, indexOf(m, header))
		return interp.Ticked
	case masm.DeoptimizedExit:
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
	if region == nil || region.Place(index).Flags&codecache.IsUnresolved == 0 || m.Instr(index).Real == interp.Resolve {
		return
	}
	const leastPatience = 16
	region.StaleExits++
	if region.StaleExits < (leastPatience+len(region.Places)/2)<<region.Generation {
		return
	}
	region.StaleExits = 0
	if next := c.build(m, "more of it is resolved"); next != nil {
		next.Generation = region.Generation + 1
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

// CallSite describes the call that returns to an address.
func (c *Compiler) CallSite(returnAddress memory.Addr) *vm.CallSite {
	return c.cache.CallSite(returnAddress)
}

// LogStub returns the Entry of methods whose calls are logged.
func (c *Compiler) LogStub() memory.Addr { return c.cache.Stubs.LogCall }

// tell tells the watcher of a region that is new or has been dropped.
func (c *Compiler) tell(region *Region) {
	if c.Watcher != nil {
		c.Watcher(region)
	}
}

// CacheSize is the most machine code that one machine can have. Methods that come after it is full
// stay interpreted.
const CacheSize = 256 << 20

// Package vm is a Java virtual machine: class loading and linking, green threads and their
// scheduler, and all that the interpreter's inner loop and compiled code leave to Go.
//
// No Java call ever nests on the Go stack. When the machine needs Java code to run, to load a class
// for instance, it pushes a frame with a continuation and returns an error that means "not yet".
// Every caller passes that up, and the instruction or native method is tried again later. So a
// thread is plain data at all times, and Run can return between any two instructions.
//
// A Machine belongs to the goroutine that calls Run. Only Pause and Post may be called from others.
//
// It is not offered as API.
package vm

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/snapshot"
)

const (
	defaultHeapSize = 4 << 30
	smallestHeap    = 4 << 20
)

// Config is what a Machine is made from.
type Config struct {
	Program *launch.Program
	Host    *host.Host
	Natives Natives
	// Rules are CurrentRules, or those that a recording names.
	Rules Rules
	// JDK, unless nil, is where the class library is now that was at Program.JDK when a run was recorded.
	JDK *classpath.JDK
	// Journal, unless nil, logs all that comes from outside, or feeds it back.
	Journal *journal.Journal
	// StressCollector collects at every allocation once the JDK has booted, and then gradually less.
	StressCollector bool
}

// Machine is one run of one program.
type Machine struct {
	Program *launch.Program  `snapshot:"-"`
	Image   *classpath.Image `snapshot:"-"`
	Space   *memory.Space
	Heap    *heap.Heap
	Tally   Tally
	// Boot is the bootstrap class loader.
	Boot *Loader
	// Started is when the machine first ran.
	Started time.Time
	// OpenToC says that C code has been given the means to call in from threads of its own.
	OpenToC bool
	// BindNative finds the body of a native method that is not one of the JDK's, or returns nil.
	BindNative func(t *Thread, method *Method) (Native, error)
	// LoadLibrary is the body of NativeLibraries.load for a library that is not one of the JDK's.
	LoadLibrary Native

	host     *host.Host       `snapshot:"-"`
	journal  *journal.Journal `snapshot:"-"`
	ledger   *host.Ledger
	natives  Natives          `snapshot:"-"`
	keeper   *snapshot.Keeper `snapshot:"-"`
	kept     []any            // pointers to what else checkpoints save
	rules    Rules
	release  release
	stress   bool
	context  *interp.Context
	compiler Compiler
	callGo   memory.Addr
	sampler  *Sampler `snapshot:"-"`

	classes    []*Class
	methods    []*Method
	loaders    []*Loader
	modules    []*Module
	primitives map[byte]*Class
	known      knownClasses
	emptyCache memory.Offset
	intrinsics map[string]*Method `snapshot:"grows"`
	loadLocked *Method

	strings    stringTable
	hashes     *rand.PCG
	monitors   monitorTable
	references referenceQueue
	mainGroup  heap.Handle

	reusable reusable `snapshot:"-"`

	scheduler

	audience  audience `snapshot:"-"`
	holdings  []*holdings
	interests Interest // in any method
	log       callLog
}

// New makes a machine whose main thread is about to boot the JDK.
func New(config Config) (*Machine, error) {
	program := config.Program
	size := uint64(program.MaxHeap)
	switch {
	case size == 0:
		size = defaultHeapSize
	case size > heap.MaxSize:
		return nil, fmt.Errorf("-Xmx is above the limit of %d GiB", heap.MaxSize>>30)
	case size < smallestHeap:
		return nil, fmt.Errorf("-Xmx is below the least of %d MiB", smallestHeap>>20)
	}
	image, err := classpath.OpenImage(cmp.Or(config.JDK, program.JDK))
	if err != nil {
		return nil, err
	}
	space, err := memory.Reserve()
	if err != nil {
		return nil, errors.Join(err, image.Close())
	}
	m := &Machine{
		Program:    program,
		Image:      image,
		Space:      space,
		Heap:       heap.New(space, heap.Config{Size: size}),
		host:       config.Host,
		journal:    config.Journal,
		ledger:     config.Host.Ledger(),
		natives:    config.Natives,
		keeper:     newKeeper(),
		rules:      config.Rules,
		release:    releaseOf(program.JDK.Release),
		stress:     config.StressCollector,
		context:    memory.At[interp.Context](space.Addr(memory.ContextStart)),
		emptyCache: space.NewRecord(memory.SizeOf[interp.CacheEntry]()),
		intrinsics: map[string]*Method{},
		hashes:     rand.NewPCG(1, 2),
	}
	if program.Seed != nil {
		m.plantSeed(*program.Seed)
	}
	m.host.Attach(host.Connection{Journal: m.journal, Ticks: m.ticksUsed, Unrepeatable: m.Unrepeatable})
	m.scheduler.init()
	m.Boot = m.newLoader(heap.Null)
	m.newThread(false).next = bootStep(0)
	return m, nil
}

// Close frees the machine's memory. It leaves the Host to its owner.
func (m *Machine) Close() error {
	return errors.Join(m.keeper.Close(), m.Space.Close(), m.Image.Close())
}

// Host is the program's way to the outside world. A journal takes each call on it for the program's.
func (m *Machine) Host() *host.Host { return m.host }

// Classes lists the loaded classes in the order of their loading.
func (m *Machine) Classes() []*Class { return m.classes }

// ClassAt is the class with the given record.
func (m *Machine) ClassAt(record memory.Offset) *Class {
	return m.classes[memory.At[interp.Class](m.Space.Addr(record)).ID]
}

// Method is the method with the given record.
func (m *Machine) Method(record memory.Offset) *Method {
	return m.methods[memory.At[interp.Method](m.Space.Addr(record)).ID]
}

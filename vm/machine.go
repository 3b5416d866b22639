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

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/internal/objects"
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
	// Strategy schedules the program if it has a seed.
	Strategy NewStrategy
	// JDK, unless nil, is where the class library is now that was at Program.JDK when a run was recorded.
	JDK *classpath.JDK
	// Journal, unless nil, logs all that comes from outside, or feeds it back.
	Journal *journal.Journal
	// StressCollector collects at every allocation once the JDK has booted, and then gradually less.
	StressCollector bool
}

// Machine is one run of one program.
type Machine struct {
	// The store has the heap and the classes.
	*objects.Store
	Program *launch.Program `snapshot:"-"`
	Tally   Tally
	// Foreign is how native methods that are not vmdbg's own are bound.
	Foreign

	host    *host.Host       `snapshot:"-"`
	journal *journal.Journal `snapshot:"-"`
	ledger  *host.Ledger
	rules   Rules
	release release
	stress  bool

	context  *interp.Context
	compiler Compiler
	sampler  *Sampler `snapshot:"-"`

	keeper *snapshot.Keeper `snapshot:"-"`
	kept   []any            // pointers to what else checkpoints save

	monitors   monitorTable
	references referenceQueue
	mainGroup  heap.Handle

	linkage
	scheduler
	listening
}

// linkage is what the machine keeps beside the classes to run them.
type linkage struct {
	natives         Natives  `snapshot:"-"`
	nativeBodies    []Native // by link.Binding
	initializations map[*Class]*initialization
	agents          []*Agent
	// glueMethods and loadLocked are methods that the machine has written for itself.
	glueMethods map[string]*Method `snapshot:"grows"`
	loadLocked  *Method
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
		Program: program,
		host:    config.Host,
		journal: config.Journal,
		ledger:  config.Host.Ledger(),
		rules:   config.Rules,
		release: releaseOf(program.JDK.Release),
		stress:  config.StressCollector,
		context: memory.At[interp.Context](space.Addr(memory.ContextStart)),
		keeper:  newKeeper(),
		linkage: linkage{
			natives:         config.Natives,
			nativeBodies:    []Native{nil},
			initializations: map[*Class]*initialization{},
			glueMethods:     map[string]*Method{},
		},
	}
	m.Store = objects.NewStore(link.NewRegistry(link.Config{
		Space:                 space,
		Heap:                  heap.New(space, heap.Config{Size: size, CollectsBulkSooner: config.Rules.CollectsBulkSooner, AdaptsNursery: config.Rules.AdaptiveNursery}),
		Image:                 image,
		FirstBudget:           firstBudget(program),
		SwitchPoints:          program.Seed != nil,
		Unloads:               config.Rules.UnloadsClasses,
		LikeHotSpot:           config.Rules.LinksLikeHotSpot,
		NativeCryptography:    config.Rules.NativeCryptography,
		NativeUnalignedAccess: config.Rules.NativeUnalignedAccess,
		OnClassLoaded:         m.announceClassLoaded,
		OnFieldExposed:        m.announceFieldExposed,
		OnMethodPrepared:      m.announceMethodPrepared,
		Text:                  func(s heap.Ref) string { return m.GoString(s) },
		OnClassLinked:         m.announceClassPrepared,
	}))
	if program.Seed != nil {
		m.setSeed(*program.Seed, config.Strategy)
	}
	m.SetJournal(config.Journal)
	m.scheduler.init()
	m.newThread(false).next = bootStep(0)
	return m, nil
}

// Close frees the machine's memory. It leaves the Host to its owner.
func (m *Machine) Close() error {
	return errors.Join(m.keeper.Close(), m.Space.Close(), m.Image.Close())
}

// Host is the program's way to the outside world. A journal takes each call on it for the program's.
func (m *Machine) Host() *host.Host { return m.host }

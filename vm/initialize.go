package vm

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// An initialization is a class initialiser that is running.
type initialization struct {
	thread  *Thread
	waiters []*Thread
}

// Initializer is the thread that is initialising a class, or nil.
func (m *Machine) Initializer(c *Class) *Thread {
	if running := m.initializations[c]; running != nil {
		return running.thread
	}
	return nil
}

// settle ends a class's initialisation.
func (m *Machine) settle(c *Class, state ClassState) {
	c.SetState(state, 0)
	if running := m.initializations[c]; running != nil {
		delete(m.initializations, c)
		for _, waiter := range running.waiters {
			waiter.wake()
		}
	}
}

// Initialize makes a class ready for the thread to use (JVMS 5.5).
func (t *Thread) Initialize(c *Class) error {
	if err := t.Link(c); err != nil {
		return err
	}
	switch {
	case c.State == Initialized || t.machine.Initializer(c) == t:
		return nil
	case c.State == Initializing:
		running := t.machine.initializations[c]
		running.waiters = append(running.waiters, t)
		return t.block(Wait{Kind: WaitClass, Class: c})
	case c.State == Erroneous:
		return t.ThrowCaused(link.NoClassDef, "Could not initialize class "+c.JavaName(), t.Heap.Get(c.InitFailure))
	}
	if err := t.refuseWhilePrelinking(c); err != nil {
		return err
	}
	t.machine.setConstantValues(c.Fields)
	body := c.DeclaredMethod("<clinit>", "()V")
	if body == nil || !body.IsStatic() || body.Code == nil {
		if !slices.ContainsFunc(c.InitializedFirst(), func(super *Class) bool { return super.State != Initialized }) {
			t.machine.settle(c, Initialized)
			return nil
		}
		body = t.EmptyInitializer(c)
	}
	err := t.upcall(Initialization, body, nil, func(t *Thread, _ interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return t.failInitialization(c, thrown)
		}
		t.machine.settle(c, Initialized)
		return nil
	})
	if err == errNotYet {
		c.SetState(Initializing, t.owner)
		t.machine.initializations[c] = &initialization{thread: t}
	}
	return err
}

func (t *Thread) initializeSupers(c *Class) error {
	for _, super := range c.InitializedFirst() {
		if err := t.Initialize(super); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) setConstantValues(fields []*Field) {
	for _, f := range fields {
		pool := &f.Class.File.Pool
		switch index := f.Declaration().ConstantValue; {
		case index == 0:
		case f.IsReference():
			f.Set(heap.Null, RefSlot(m.InternName(pool.String(index))))
		default:
			f.Set(heap.Null, interp.Slot(pool.Bits(index)))
		}
	}
}

func (t *Thread) failInitialization(c *Class, thrown heap.Ref) error {
	const inInitializer = "java/lang/ExceptionInInitializerError"
	t.machine.settle(c, Erroneous)
	// Later users get a summary, since the exception itself may hold on to anything.
	text := t.ClassOf(thrown).JavaName()
	if message := t.RefField(thrown, "detailMessage"); message != heap.Null {
		text += ": " + t.GoString(message)
	}
	summary := t.NewThrowable(inInitializer, fmt.Sprintf("Exception %s [in thread \"%s\"]", text, t.Name()))
	t.SetRefField(summary, "backtrace", t.RefField(thrown, "backtrace"))
	t.SetIntField(summary, "depth", t.IntField(thrown, "depth"))
	c.InitFailure = c.NewHandle(summary)
	if t.ClassOf(thrown).Extends("java/lang/Error") {
		return Thrown{thrown}
	}
	return t.ThrowCaused(inInitializer, "", thrown)
}

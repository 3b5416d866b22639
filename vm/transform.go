package vm

// The transformers of java.lang.instrument see each class file before it is used. They are Java
// code, so a definition is tried again after each of them, and its thread remembers how far it has come.

import (
	"bytes"
	"slices"
	"strings"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// An Agent is the machine's side of one java.lang.instrument.Instrumentation.
type Agent struct {
	Instrumentation heap.Handle
	CanRetransform  bool
	// Plain is about the transformers that a retransformation passes over, and Retransforming about the others.
	Plain, Retransforming Transformers
}

// Transformers is what the machine knows of some of an agent's transformers.
type Transformers struct {
	Exist bool
	// NativePrefixes are what they put before the names of the native methods that they wrap.
	NativePrefixes []string `snapshot:"shallow"`
}

// Agents lists the agents in the order of their starting.
func (m *Machine) Agents() []*Agent { return m.agents }

// AddAgent adds an agent that has no transformers yet.
func (m *Machine) AddAgent(agent *Agent) { m.agents = append(m.agents, agent) }

func (m *Machine) hasTransformers() bool {
	return slices.ContainsFunc(m.agents, func(a *Agent) bool { return a.Plain.Exist || a.Retransforming.Exist })
}

// A transformation is one class file on its way through the transformers.
type transformation struct {
	loader    *Loader `snapshot:"shallow"`
	name      string
	redefined *Class `snapshot:"shallow"` // nil for a class that is being loaded
	input     []byte `snapshot:"shallow"`
	// depth is how many upcalls its thread had under way when it began.
	depth int

	// passed counts the turns that it has had: first one for each agent's plain transformers, then one for the others.
	passed int
	// running is the agent whose transformers have it now. They do not see the classes that they load themselves.
	running *Agent `snapshot:"shallow"`
	// source is what the plain transformers have made of it, and output what all have so far.
	source, output []byte `snapshot:"shallow"`
}

// transformation finds the one that an earlier attempt has begun, or else begins wanted.
func (t *Thread) transformation(wanted transformation) *transformation {
	wanted.depth = len(t.upcalls)
	// An exception may have ended deeper ones.
	t.transformations = slices.DeleteFunc(t.transformations, func(x *transformation) bool { return x.depth > wanted.depth })
	for _, x := range t.transformations {
		if x.depth == wanted.depth && x.loader == wanted.loader && x.redefined == wanted.redefined && bytes.Equal(x.input, wanted.input) {
			return x
		}
	}
	wanted.source = wanted.input
	wanted.output = wanted.input
	t.transformations = append(t.transformations, &wanted)
	return &wanted
}

func (t *Thread) endTransformation(ended *transformation) {
	t.transformations = slices.DeleteFunc(t.transformations, func(x *transformation) bool { return x == ended })
}

// transform takes a transformation to its end.
func (t *Thread) transform(x *transformation, protectionDomain heap.Ref) error {
	agents := t.machine.agents
	for ; x.passed < 2*len(agents); x.passed++ {
		agent := agents[x.passed%len(agents)]
		retransforming := x.passed >= len(agents)
		transformers := agent.Plain
		if retransforming {
			transformers = agent.Retransforming
		}
		isBusy := slices.ContainsFunc(t.transformations, func(other *transformation) bool { return other.running == agent })
		if transformers.Exist && !isBusy {
			return t.callTransformers(x, agent, retransforming, protectionDomain)
		}
	}
	return nil
}

func (t *Thread) callTransformers(x *transformation, agent *Agent, retransforming bool, protectionDomain heap.Ref) error {
	module := x.loader.ModuleOfPackage(link.PackageOf(x.name))
	name, redefined := heap.Null, heap.Null
	if x.name != "" {
		name = t.NewName(x.name)
	}
	if x.redefined != nil {
		redefined = x.redefined.Mirror()
	}
	args := Refs(t.Heap.Get(agent.Instrumentation), module.Object(), x.loader.Object(), name, redefined, protectionDomain, t.NewBytes(x.output))
	args = append(args, interp.BoolSlot(retransforming))
	method := t.BootMethod("sun/instrument/InstrumentationImpl", "transform", "")
	err := t.upcall(Linkage, method, args, func(t *Thread, result interp.Slot, thrown heap.Ref) error {
		x.running = nil
		x.passed++
		if thrown != heap.Null || result.Ref() == heap.Null {
			return nil
		}
		x.output = slices.Clone(t.Bytes(result.Ref()))
		if !retransforming {
			x.source = x.output
		}
		module.AddReads(nil) // The new code may call the agent's classes.
		return nil
	})
	if err == errNotYet {
		x.running = agent
	}
	return err
}

// defineTransformed is DefineClass while there are transformers.
func (t *Thread) defineTransformed(d Definition) (*Class, error) {
	x := t.transformation(transformation{loader: d.Loader, name: d.Name, input: d.Data})
	if err := t.transform(x, d.ProtectionDomain); err != nil {
		return nil, err
	}
	d.Data = x.output
	d.Source = x.source
	c, err := t.define(d)
	if err != errNotYet {
		t.endTransformation(x)
	}
	return c, err
}

// ReviseTransformed makes a revision of a class file that the transformers have seen. With nil
// for that, it retransforms the class.
func (t *Thread) ReviseTransformed(c *Class, data []byte, scope Scope) (*Revision, error) {
	if !c.IsModifiable() {
		return c.Revise(nil, nil, scope, 0)
	}
	wanted := transformation{loader: c.Loader, name: c.Name, redefined: c, input: data}
	if data == nil {
		wanted.input = c.Source()
		wanted.passed = len(t.machine.agents)
	}
	x := t.transformation(wanted)
	if err := t.transform(x, t.RefField(c.Mirror(), "protectionDomain")); err != nil {
		return nil, err
	}
	t.endTransformation(x)
	return c.Revise(x.output, x.source, scope, t.machine.Program.JDK.MaxClassVersion())
}

// wrapperOf finds the method that has the name which a native method had before transformers wrapped it, or nil.
func (m *Machine) wrapperOf(native *Method) *Method {
	var prefixes []string
	for _, agent := range m.agents {
		prefixes = append(prefixes, agent.Plain.NativePrefixes...)
	}
	for _, agent := range m.agents {
		prefixes = append(prefixes, agent.Retransforming.NativePrefixes...)
	}
	name := native.Name
	for _, prefix := range slices.Backward(prefixes) {
		name = strings.TrimPrefix(name, prefix)
	}
	wrapper := native.Class.DeclaredMethod(name, native.Descriptor)
	if wrapper == nil || wrapper.IsNative() {
		return nil
	}
	return wrapper
}

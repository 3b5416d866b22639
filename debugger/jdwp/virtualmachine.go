package jdwp

import (
	"fmt"
	"os"
	"path/filepath"

	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func virtualMachineCommands() map[byte]command {
	return map[byte]command{
		1:  {run: version},
		2:  {run: classesBySignature},
		3:  {run: allClasses(withoutGenerics)},
		4:  {run: allThreads},
		5:  {run: topLevelGroups},
		6:  {run: func(c *client, _ *reader, _ *writer) { c.disposed = true }},
		7:  {run: idSizes},
		8:  {run: func(c *client, _ *reader, _ *writer) { c.threads.suspendAll() }},
		9:  {run: resumeProgram},
		10: {run: exit},
		11: {createString, allocates},
		12: {run: capabilities(7)},
		13: {run: classPaths},
		14: {run: disposeObjects},
		15: {run: func(c *client, _ *reader, _ *writer) { c.outbox.held = true }},
		16: {run: func(c *client, _ *reader, _ *writer) { c.outbox.held = false }},
		17: {run: capabilities(32)},
		18: {redefineClasses, changes},
		19: {run: func(c *client, in *reader, _ *writer) { in.string() }}, // SetDefaultStratum
		20: {run: allClasses(withGenerics)},
		21: {run: instanceCounts},
		22: {run: allModules},
	}
}

func version(c *client, _ *reader, out *writer) {
	const name = "vmdbg"
	jdk := c.machine.Program.JDK
	// This is the property java.version, which may have a suffix that the JDK's release file lacks.
	javaVersion := c.machine.GoString(c.machine.Static("java/lang/VersionProps", "java_version").Get(heap.Null).Ref())
	out.string(fmt.Sprintf("Java Debug Wire Protocol version %d.0\nJVM version %s (%s)", jdk.Release, javaVersion, name))
	out.int(jdk.Release)
	out.int(0)
	out.string(javaVersion)
	out.string(name)
}

// preparedClasses lists the chosen ones among the classes that a debugger is told of.
func (c *client) preparedClasses(chosen func(*vm.Class) bool) (classes []*vm.Class) {
	for _, class := range c.machine.Classes() {
		if class.Primitive == 0 && isPrepared(class) && !class.IsUnloaded() && !class.IsInvoker() && chosen(class) {
			classes = append(classes, class)
		}
	}
	return classes
}

func isPrepared(c *vm.Class) bool { return c.File == nil || c.State != vm.Loaded }

func classesBySignature(c *client, in *reader, out *writer) {
	signature := symbols.Encode(in.string())
	found := c.preparedClasses(func(class *vm.Class) bool { return signatureOf(class) == signature })
	writeList(out, found, func(class *vm.Class) {
		out.taggedClass(class)
		out.int(statusOf(class))
	})
}

// generics says which of two commands is meant, of which the later also gives generic signatures.
type generics bool

const (
	withoutGenerics generics = false
	withGenerics    generics = true
)

func (g generics) write(out *writer, signature string) {
	if g {
		out.name(signature)
	}
}

func genericSignatureOf(c *vm.Class) string {
	if c.File == nil {
		return ""
	}
	return c.File.Signature
}

func allClasses(g generics) func(*client, *reader, *writer) {
	return func(c *client, _ *reader, out *writer) {
		writeList(out, c.preparedClasses(func(*vm.Class) bool { return true }), func(class *vm.Class) {
			out.taggedClass(class)
			out.signature(class)
			g.write(out, genericSignatureOf(class))
			out.int(statusOf(class))
		})
	}
}

func allThreads(c *client, _ *reader, out *writer) {
	writeList(out, c.liveThreads(func(object heap.Ref) bool { return c.listsVirtual || !isVirtual(c.machine, object) }), out.object)
}

func topLevelGroups(c *client, _ *reader, out *writer) {
	group := c.machine.MainGroup()
	for c.machine.RefField(group, "parent") != heap.Null {
		group = c.machine.RefField(group, "parent")
	}
	writeList(out, []heap.Ref{group}, out.object)
}

func idSizes(_ *client, _ *reader, out *writer) {
	const kinds = 5 // of fields, methods, objects, reference types and frames
	for range kinds {
		out.int(idSize)
	}
}

func resumeProgram(c *client, _ *reader, _ *writer) {
	c.threads.resumeAll()
	c.resumed()
}

// resumed follows the commands that resume threads.
func (c *client) resumed() {
	if c.threads.invocations == 0 && !c.holdsProgram() {
		c.pins.releaseMade()
	}
}

func exit(c *client, in *reader, _ *writer) {
	code := in.int()
	c.changing()
	c.machine.Halt(code)
	c.exited = true
}

func createString(c *client, in *reader, out *writer) {
	text := c.machine.NewString(in.string())
	c.pins.keepMade(text)
	out.object(text)
}

// capabilities is the command that answers with the first so many flags.
func capabilities(count int) func(*client, *reader, *writer) {
	return func(c *client, _ *reader, out *writer) {
		canChange := !c.isReplay()
		flags := [32]bool{
			true, true, // watch field modification and access
			true, true, // get bytecodes and the synthetic attribute
			true, true, true, // get owned monitors, the contended monitor and monitor information
			canChange,    // redefine classes
			false, false, // add methods, and redefine without restrictions
			canChange,  // pop frames
			true, true, // use instance filters, and get the source debug extension
			true, true, // request the VM's death, and set the default stratum
			true, true, true, // get instances, request monitor events, and get monitors' frames
			true, true, // use source name filters, and get the constant pool
			canChange, // force an early return
		}
		for _, flag := range flags[:count] {
			out.bool(flag)
		}
	}
}

func classPaths(c *client, _ *reader, out *writer) {
	folder, given := c.machine.Program.Property("user.dir")
	if !given {
		folder, _ = os.Getwd() // Without one, the answer is empty.
	}
	out.string(folder)
	writeList(out, filepath.SplitList(c.machine.Program.ClassPath), out.string)
	out.int(0) // There has been no boot class path since Java 9.
}

// disposeObjects leaves the IDs valid, since they cost nothing once their objects are gone.
func disposeObjects(c *client, in *reader, _ *writer) {
	for range in.count() {
		c.pins.enableCollection(in.objectID())
		in.int()
	}
}

func instanceCounts(c *client, in *reader, out *writer) {
	classes := readList(in, func() *vm.Class {
		mirror, err := c.target.Object(in.objectID())
		if err != nil || !isInstance(c.machine, mirror, "java/lang/Class") {
			return nil // The specification gives zero for these.
		}
		return c.machine.ClassOfMirror(mirror)
	})
	counts := map[*vm.Class]int64{}
	for object := range c.target.Inspector.ReachWeakly().Objects() {
		counts[c.machine.ClassOf(object)]++
	}
	writeList(out, classes, func(class *vm.Class) { out.long(counts[class]) })
}

func allModules(c *client, _ *reader, out *writer) {
	var modules []heap.Ref
	for _, module := range c.machine.Modules() {
		if module != nil && module.Object() != heap.Null {
			modules = append(modules, module.Object())
		}
	}
	writeList(out, modules, out.object)
}

func moduleName(c *client, in *reader, out *writer) {
	out.string(c.textField(in.module(), "name"))
}

func moduleLoader(c *client, in *reader, out *writer) {
	out.object(c.machine.RefField(in.module(), "loader"))
}

// textField reads a String field of one of the JDK's classes. Null reads as "".
func (c *client) textField(object heap.Ref, name string) string {
	text := c.machine.RefField(object, name)
	if text == heap.Null {
		return ""
	}
	return c.machine.GoString(text)
}

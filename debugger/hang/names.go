package hang

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

const (
	framesSearched   = 12
	elementsSearched = 64
)

func shortClass(name string) string { return inspect.UTF8(name[strings.LastIndexByte(name, '/')+1:]) }

// simpleClass also leaves out the classes that a class is nested in, unless it is anonymous.
func simpleClass(name string) string {
	short := shortClass(name)
	if inner := short[strings.LastIndexByte(short, '$')+1:]; inner != "" && (inner[0] < '0' || inner[0] > '9') {
		return inner
	}
	return short
}

func shortMethod(m *vm.Method) string { return shortClass(m.Class.Name) + "." + inspect.UTF8(m.Name) }

// name is how the user knows an object that a thread deals with, followed by what the debugger calls
// it: Ledger.lock (ReentrantLock#3). The search for a variable begins at a depth of the thread's stack.
func (g *graph) name(object heap.Ref, n *node, depth int) string {
	if g.is(object, "java/lang/Class") {
		return simpleClass(g.ClassOfMirror(object).Name) + ".class"
	}
	variable, found := g.variableFor(g.core(object), n, depth)
	if variable == "" {
		return g.options.Inspector.Name(object)
	}
	return fmt.Sprintf("%s (%s)", variable, g.options.Inspector.Name(found))
}

// variableFor prefers a static field, then this, then a field of this, then any other way there.
func (g *graph) variableFor(core heap.Ref, n *node, depth int) (name string, object heap.Ref) {
	if v, ok := g.staticVariables()[core]; ok {
		return v.name, v.object
	}
	searched := 0
	for _, f := range n.frames[min(depth, len(n.frames)):] {
		if !f.Method.IsProgram() || f.Method.Code == nil {
			continue
		}
		var candidates, others []variable
		for slot, local := range f.Locals() {
			if local.Kind != bytecode.Reference || local.Slot.Ref() == heap.Null {
				continue
			}
			v := variable{localName(code.Of(f), slot), local.Slot.Ref()}
			if v.name == "this" {
				candidates = append(append(candidates, v), g.partsOf(v)...)
				continue
			}
			others = append(others, g.partsOf(v)...)
			if _, declared := code.Of(f).Variable(slot); declared {
				candidates = append(candidates, v)
			}
		}
		candidates = append(candidates, others...)
		for _, v := range slices.Clone(candidates) {
			candidates = append(candidates, g.partsOf(v)...)
		}
		if i := slices.IndexFunc(candidates, func(v variable) bool { return g.core(v.object) == core }); i >= 0 {
			return candidates[i].name, candidates[i].object
		}
		searched++
		if searched == framesSearched {
			break
		}
	}
	return "", heap.Null
}

type variable struct {
	name   string
	object heap.Ref
}

// partsOf lists an array's first elements, or the fields that the program's classes give an object.
func (j *jdk) partsOf(v variable) (parts []variable) {
	class := j.ClassOf(v.object)
	if class.IsArray() && class.Element.Primitive == 0 {
		for i, element := range j.Elements(v.object)[:min(j.Heap.Length(v.object), elementsSearched)] {
			if element != heap.Null {
				parts = append(parts, variable{fmt.Sprintf("%s[%d]", v.name, i), element})
			}
		}
		return parts
	}
	if delegate := j.ref(v.object, "e"); j.is(v.object, concurrent+"Executors$DelegatedExecutorService") {
		return []variable{{v.name, delegate}}
	}
	for ; class != nil && !class.IsJDK() && !class.Hidden; class = class.Super {
		for _, f := range class.Fields {
			if !f.IsStatic() && f.IsReference() && f.Get(v.object).Ref() != heap.Null {
				parts = append(parts, variable{fieldName(f), f.Get(v.object).Ref()})
			}
		}
	}
	return parts
}

func fieldName(f *vm.Field) string {
	if captured, ok := strings.CutPrefix(f.Name, "val$"); ok {
		return inspect.UTF8(captured)
	}
	if strings.HasPrefix(f.Name, "this$") {
		return simpleClass(strings.TrimSuffix(f.Descriptor[1:], ";")) + ".this"
	}
	return simpleClass(f.Class.Name) + "." + inspect.UTF8(f.Name)
}

// staticVariables has the objects in the program's static fields, and in their arrays, by their core.
func (g *graph) staticVariables() map[heap.Ref]variable {
	if g.statics != nil {
		return g.statics
	}
	g.statics = map[heap.Ref]variable{}
	for _, class := range g.Classes() {
		for i := 0; i < len(class.Fields) && !class.IsJDK(); i++ {
			f := class.Fields[i]
			if !f.IsStatic() || !f.IsReference() || f.Get(heap.Null).Ref() == heap.Null {
				continue
			}
			found := []variable{{fieldName(f), f.Get(heap.Null).Ref()}}
			if g.ClassOf(found[0].object).IsJDK() || f.Descriptor[0] == '[' {
				found = append(found, g.partsOf(found[0])...)
			}
			for _, v := range found {
				if _, known := g.statics[g.core(v.object)]; !known {
					g.statics[g.core(v.object)] = v
				}
			}
		}
	}
	return g.statics
}

// ownDepth is the depth of the frame that the user would look at: the newest of the user's own, else the
// newest outside the JDK, else the newest. It is -1 without frames.
func (g *graph) ownDepth(n *node) int {
	if n.own >= 0 {
		return n.own
	}
	depth := slices.IndexFunc(n.frames, func(f vm.Frame) bool { return f.Method.IsProgram() })
	if depth >= 0 {
		return depth
	}
	return min(0, len(n.frames)-1)
}

// stackKey is equal for threads whose frames outside the JDK are at the same instructions.
func stackKey(n *node) string {
	var key []byte
	for _, f := range n.frames {
		if f.Method.IsProgram() {
			key = binary.AppendVarint(key, int64(f.Method.Offset))
			key = binary.AppendVarint(key, int64(f.Index))
		}
	}
	return string(key)
}

// placeOf is where the user would look for a thread.
func (g *graph) placeOf(n *node) *Place { return g.place(g.siteOf(n), g.ownDepth(n)) }

func (g *graph) siteOf(n *node) site {
	if len(n.frames) == 0 {
		return site{}
	}
	at := code.Of(n.frames[g.ownDepth(n)])
	if at.Method.Hidden && at.IsCall() && at.Callee() != nil && at.Callee().IsProgram() {
		return code.At(at.Callee(), 0) // a lambda, whose class is not initialised yet
	}
	return at
}

func (g *graph) place(at site, depth int) *Place {
	if at.Method == nil {
		return nil
	}
	return NewPlace(at.Method, at.Line(), depth, g.options.Source)
}

// NewPlace describes a line of a method, which is given as its class file has it.
func NewPlace(m *vm.Method, line, depth int, source func(linemap.File) []string) *Place {
	at := linemap.Of(m.File).Line(line)
	p := &Place{Method: shortMethod(m), File: at.Name, Line: at.Line, Depth: depth}
	if p.Line > 0 && !m.Class.IsJDK() {
		if lines := source(at.File); p.Line <= len(lines) {
			p.Source = strings.TrimSpace(lines[p.Line-1])
		}
	}
	return p
}

// String is the place as a stack trace spells it, without the package.
func (p *Place) String() string {
	switch {
	case p.File == "":
		return p.Method
	case p.Line < 0:
		return fmt.Sprintf("%s(%s)", p.Method, p.File)
	}
	return fmt.Sprintf("%s(%s:%d)", p.Method, p.File, p.Line)
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

func count(n int, noun string) string { return fmt.Sprintf("%d %s", n, plural(n, noun, noun+"s")) }

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.name())
	}
	return names
}

// name stands in for the name that a virtual thread lacks.
func (n *node) name() string { return ThreadName(n.Thread) }

// ThreadName is a thread's name, or # and its ID if that is empty, as a virtual thread's often is.
func ThreadName(t *vm.Thread) string { return inspect.ThreadName(t) }

// List joins names as a sentence does, and counts those beyond the first few.
func List(names []string) string {
	const most = 4
	last := len(names) - 1
	switch {
	case last < 1:
		return strings.Join(names, "")
	case last >= most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	default:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
}

func who(nodes []*node) string { return List(namesOf(nodes)) }

// subject is the threads' names with the form of a verb that suits their number.
func subject(nodes []*node, one, many string) string {
	return who(nodes) + " " + plural(len(nodes), one, many)
}

// ObjectName names an object by the static field that holds it, if there is one, and as the debugger does.
func ObjectName(m *vm.Machine, inspector *inspect.Inspector, object heap.Ref) string {
	w := &Watcher{recorder: &recorder{jdk: &jdk{m, map[fieldKey]*vm.Field{}}}, options: Options{Inspector: inspector}}
	return w.newGraph().name(object, &node{}, 0)
}

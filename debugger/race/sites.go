package race

// This file chooses the instructions that get a probe.

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

// An action is what an instruction means to the detector.
type action uint8

const (
	noAction action = iota
	enterMonitor
	exitMonitor
	exitMethod // a synchronized one
	volatileField
	unknownField // its class was not loaded when the method was prepared

	// These may go unchecked in a hot method.
	plainField
	element
	copyElements // a call of System.arraycopy
	plainUnsafe
	freeze // the end of a constructor that has set a final field
)

type probedSite struct {
	action action
	// locks says that it is the first instruction of a synchronized method.
	locks bool
	hook  hook
	field *vm.Field
}

// isAlwaysProbed holds for a site that may synchronise.
func (s *probedSite) isAlwaysProbed() bool {
	return s.locks || s.hook != nil || s.action != noAction && s.action < plainField
}

type probedMethod struct {
	method *vm.Method
	sites  []probedSite // by instruction
	// inJDK says that its plain accesses count only when the program has called it.
	inJDK bool
	gone  bool // its class has been unloaded or redefined
	allowance
}

// unsynchronised are the classes of the JDK whose objects the user's code must not share freely.
var unsynchronised = []string{
	"java/util/ArrayList", "java/util/LinkedList", "java/util/ArrayDeque", "java/util/PriorityQueue",
	"java/util/HashMap", "java/util/LinkedHashMap", "java/util/TreeMap", "java/util/WeakHashMap", "java/util/IdentityHashMap",
	"java/util/EnumMap", "java/util/RegularEnumSet", "java/util/BitSet", "java/util/StringJoiner", "java/util/Arrays",
	"java/util/Calendar", "java/util/regex/Matcher", "java/text/DigitList", "java/lang/AbstractStringBuilder",
}

// lazyViews are the fields in which a map keeps a view once it has made one. The JDK races on them on purpose.
var lazyViews = []string{"keySet", "values", "entrySet", "navigableKeySet", "descendingMap", "sizeIsSticky"}

// incidental are the parts of the JDK whose locks and volatile fields guard only their own caches.
var incidental = []string{"java/lang/invoke/", "java/lang/Class", "java/lang/reflect/", "jdk/internal/reflect/", "java/lang/Throwable"}

func outermost(c *vm.Class) string {
	name, _, _ := strings.Cut(c.Name, "$")
	return name
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (d *Detector) addProbesIn(class *vm.Class) {
	for _, m := range class.Methods {
		if m.HasRun() {
			d.addProbes(m)
		}
	}
}

func (d *Detector) addProbes(m *vm.Method) {
	if !d.active || d.methods[m] != nil || m.Class.IsJDK() && hasAnyPrefix(m.Class.Name, incidental...) && !isPlainAccessor(m) {
		return
	}
	probed := &probedMethod{method: m, sites: sitesOf(m), inJDK: !m.IsProgram()}
	if !slices.ContainsFunc(probed.sites, func(s probedSite) bool { return s.isAlwaysProbed() || s.action != noAction }) {
		return
	}
	d.methods[m] = probed
	d.interpret(m)
	for i := range probed.sites {
		if probed.sites[i].isAlwaysProbed() || probed.sites[i].action != noAction {
			d.subscription.AddProbe(m, i)
		}
	}
}

// interpret drops a method's machine code, which each change to its probes would have compiled again.
func (d *Detector) interpret(m *vm.Method) {
	if m.IsCompiled() && m.Code != nil {
		d.machine.Deoptimize(m)
	}
}

// isPlainAccessor holds for the methods behind a variable handle's get and set, and for their like in sun.misc.Unsafe.
func isPlainAccessor(m *vm.Method) bool {
	return m.Class.Name == "sun/misc/Unsafe" ||
		strings.HasPrefix(m.Class.Name, "java/lang/invoke/VarHandle") && (m.Name == "get" || m.Name == "set") && !strings.Contains(m.Class.Name, "As")
}

func sitesOf(m *vm.Method) []probedSite {
	onEntry, onReturn := hooksOf(m)
	if m.Code == nil {
		return []probedSite{{hook: onEntry}, {hook: onReturn}}
	}
	sites := make([]probedSite, len(m.Decoded().Instrs))
	checks := m.IsProgram() || slices.Contains(unsynchronised, outermost(m.Class)) || isPlainAccessor(m)
	freezes := false
	for _, at := range code.All(m) {
		s := &sites[at.Index]
		op := at.Instr().Op
		switch {
		case op == bytecode.Monitorenter:
			s.action = enterMonitor
		case op == bytecode.Monitorexit:
			s.action = exitMonitor
		case op.IsFieldAccess():
			s.field = at.Field()
			s.action = actionOn(s.field, m)
			freezes = freezes || op == bytecode.Putfield && s.field != nil && s.field.IsReference() && s.field.Flags.Has(classfile.Final)
		case op.IsReturn():
			s.hook = onReturn
			if m.IsSynchronized() {
				s.action = exitMethod
			} else if freezes && m.IsProgram() {
				s.action = freeze
			}
		case !checks:
		case code.IsArrayLoad(op) || code.IsArrayStore(op):
			if m.IsProgram() || isPlainAccessor(m) || op == bytecode.Aaload || op == bytecode.Aastore || m.Class.Name == "java/util/Arrays" || m.Class.Name == "java/util/BitSet" {
				s.action = element
			}
		case m.IsProgram() && at.Calls("arraycopy") && at.Member().Class == "java/lang/System":
			s.action = copyElements
		case at.IsCall() && isPlainAccessor(m) && isPlainUnsafe(at.Member()):
			s.action = plainUnsafe
		}
	}
	sites[0].locks = m.IsSynchronized()
	if onEntry != nil {
		sites[0].hook = onEntry
	}
	return sites
}

func actionOn(field *vm.Field, in *vm.Method) action {
	switch {
	case field == nil:
		return unknownField
	case field.Flags.Has(classfile.Volatile) || isReadAfterFence(field):
		return volatileField
	case field.Flags.Has(classfile.Final):
		return noAction
	case in.IsProgram():
		return plainField
	case slices.Contains(unsynchronised, outermost(in.Class)) && !field.IsStatic() && !slices.Contains(lazyViews, field.Name) && !isCursor(field.Class):
		return plainField
	}
	return noAction
}

// isCursor holds for iterators and their like, which are many and are seldom shared.
func isCursor(c *vm.Class) bool {
	return strings.Contains(c.Name, "Itr") || strings.Contains(c.Name, "terator")
}

// isReadAfterFence holds for the plain fields that java.util.concurrent writes atomically and reads after a fence.
func isReadAfterFence(field *vm.Field) bool {
	return !field.Flags.Has(classfile.Final) && !field.IsStatic() && field.IsReference() &&
		(outermost(field.Class) == concurrent+"ConcurrentSkipListMap" && !isCursor(field.Class) ||
			field.Class.Name == concurrent+"SubmissionPublisher$BufferedSubscription" && field.Name == "array")
}

func isPlainUnsafe(called classfile.MemberRef) bool {
	kinds := []string{"Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Reference"}
	return called.Class == unsafeClass && strings.HasPrefix(called.Descriptor, "(Ljava/lang/Object;J") &&
		hasAnyPrefix(called.Name, "get", "put") && slices.Contains(kinds, called.Name[len("get"):])
}

// operand returns an operand of a frame's instruction by its slot. Operand 0 is the deepest.
func operand(f vm.Frame, n int) interp.Slot {
	at := code.Of(f)
	return *f.Operand(int(at.Instr().Depth) - at.Pops() + n)
}

package race

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
)

const (
	// framesKept is how many of a stack's newest frames are remembered with an access.
	framesKept = 24
	// stacksKept bounds the table by which equal stacks are shared.
	stacksKept = 50_000
)

type frame struct {
	code.Site
	kind vm.FrameKind
}

// A stack is never changed.
type stack struct {
	frames []frame
	// place is the depth of the newest frame outside the JDK.
	place int
	// hasOwn says that the user's own code is among the frames.
	hasOwn bool
}

func (s *stack) site() code.Site { return s.frames[s.place].Site }

func (d *Detector) stackOf(t *thread) *stack {
	const prime = 1_099_511_628_211
	var hash uint64
	d.frames = d.frames[:0]
	for f := range t.Frames() {
		hash = (hash ^ uint64(f.Method.Offset)<<16 ^ uint64(f.Index)) * prime
		d.frames = append(d.frames, frame{code.Of(f), f.Kind()})
		if len(d.frames) == framesKept {
			break
		}
	}
	known := d.stacks[hash]
	if known != nil && slices.EqualFunc(known.frames, d.frames, func(a, b frame) bool { return a.Site == b.Site }) {
		return known
	}
	if len(d.stacks) == stacksKept {
		d.stacks = map[uint64]*stack{}
	}
	s := &stack{frames: slices.Clone(d.frames)}
	s.place = max(slices.IndexFunc(s.frames, func(f frame) bool { return f.Method.IsProgram() }), 0)
	s.hasOwn = slices.ContainsFunc(s.frames, func(f frame) bool { return d.own.Method(f.Method) })
	d.stacks[hash] = s
	return s
}

// passesOn holds for the parts of the JDK that work on the objects which their caller gives them. What any
// other part does with a collection is its own affair, and may be a race that it knows to be harmless.
func passesOn(c *vm.Class) bool {
	name := outermost(c)
	switch c.Package() {
	case "java/util":
		return hasAnyPrefix(name[len("java/util/"):], "Abstract", "Array", "Hash", "Linked", "Tree", "Weak", "Identity", "Enum", "RegularEnum", "Priority",
			"BitSet", "StringJoiner", "Collection", "List", "Map", "Set", "Iterator", "Spliterator", "Objects", "TimSort", "ComparableTimSort", "DualPivot", "Calendar", "GregorianCalendar")
	case "java/lang":
		return hasAnyPrefix(name, "java/lang/StringBuilder", "java/lang/AbstractStringBuilder", "java/lang/Iterable") || name == "java/lang/String"
	case "java/text":
		return hasAnyPrefix(name[len("java/text/"):], "SimpleDateFormat", "DateFormat", "DecimalFormat", "NumberFormat", "DigitList", "Format", "CalendarBuilder") &&
			name != "java/text/DateFormatSymbols" && name != "java/text/DecimalFormatSymbols"
	case "java/util/regex", "java/util/stream":
		return true
	}
	return hasAnyPrefix(name, "java/lang/invoke/VarHandle", "sun/misc/Unsafe")
}

// fillsCache reports whether a thread is writing to a map in which the JDK keeps what it has worked out
// once, such as a method type or a locale's data. The next thread to need the same would seem to come after it.
func fillsCache(t *thread) bool {
	inMap := false
	for f := range t.Frames() {
		name := f.Method.Class.Name
		switch {
		case strings.HasPrefix(name, concurrent+"ConcurrentHashMap"):
			inMap = true
		case name != unsafeClass:
			isCall := f.Method.Hidden || strings.HasPrefix(f.Method.Name, "invoke")
			return inMap && !isCall && (hasAnyPrefix(name, incidental...) ||
				hasAnyPrefix(name, "jdk/internal/util/Referenced", "java/util/Locale", "java/util/ResourceBundle", "java/util/Calendar", "java/util/Currency", "sun/util/", "java/text/", "java/time/"))
		}
	}
	return false
}

// isCalledByProgram reports whether the JDK's frames at the top of a stack do the program's own bidding.
func isCalledByProgram(t *thread) bool {
	depth := 0
	for f := range t.Frames() {
		depth++
		switch {
		case !f.Method.Class.IsJDK():
			return true
		case depth == framesKept || !f.Method.Hidden && !passesOn(f.Method.Class):
			return false
		}
	}
	return false
}

package jdwp

import (
	"regexp"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// A filter is one of a request's modifiers. They are applied in order, so a count counts only the
// events that have passed the filters before it.
type filter struct {
	passes  func(occurrence) bool // nil unless it looks at the event
	byClass func(*vm.Class) bool  // nil unless it looks at the event's class
	count   int                   // how many events are yet to reach it; zero unless it counts
}

// The kinds of modifier.
const (
	modCount = iota + 1
	modConditional
	modThreadOnly
	modClassOnly
	modClassMatch
	modClassExclude
	modLocationOnly
	modExceptionOnly
	modFieldOnly
	modStep
	modInstanceOnly
	modSourceNameMatch
	modPlatformThreadsOnly
)

// readFilter reads a modifier. Those that say where a request is placed also note that in r.
func (c *client) readFilter(in *reader, r *request) filter {
	isFor := func(kinds ...eventKind) bool { return slices.Contains(kinds, r.kind) }
	modifier := in.byte()
	switch modifier {
	case modCount:
		count := in.int()
		require(count > 0, errInvalidCount)
		return filter{count: count}
	case modConditional: // The protocol reserves it, and gives it no meaning.
		in.int()
		return filter{}
	case modThreadOnly:
		require(!isFor(classUnload), errIllegalArgument)
		id := c.target.ObjectIDOf(in.threadObject())
		return filter{passes: func(o occurrence) bool { return c.target.ObjectIDOf(o.Thread.Object()) == id }}
	case modClassOnly:
		require(!isFor(classUnload, threadStart, threadDeath), errIllegalArgument)
		wanted := in.class()
		return filter{byClass: func(class *vm.Class) bool { return class.IsSubtypeOf(wanted) }}
	case modClassMatch, modClassExclude:
		require(!isFor(threadStart, threadDeath), errIllegalArgument)
		pattern := symbols.Encode(in.string())
		return filter{byClass: func(class *vm.Class) bool { return matches(pattern, class.JavaName()) == (modifier == modClassMatch) }}
	case modLocationOnly:
		require(isFor(breakpoint, fieldAccess, fieldModification, singleStep, exception), errIllegalArgument)
		at := in.location()
		r.at = &at
		return filter{passes: func(o occurrence) bool { return locationOf(o.Frame) == at }}
	case modExceptionOnly:
		require(isFor(exception), errIllegalArgument)
		return c.exceptionFilter(in.classOrNil(), in.bool(), in.bool())
	case modFieldOnly:
		require(isFor(fieldAccess, fieldModification), errIllegalArgument)
		r.field = in.fieldOf(in.class())
		return filter{passes: func(o occurrence) bool { return c.accessAt(r, o.Event) != nil }}
	case modStep:
		require(isFor(singleStep), errIllegalArgument)
		r.plan = readStepPlan(in)
		return filter{}
	case modInstanceOnly:
		return c.instanceFilter(r, c.target.ObjectIDOf(in.objectOrNull()))
	case modSourceNameMatch:
		require(isFor(classPrepare), errIllegalArgument)
		pattern := symbols.Encode(in.string())
		return filter{byClass: func(class *vm.Class) bool {
			return slices.ContainsFunc(sourceNamesOf(class.File), func(name string) bool { return matches(pattern, name) })
		}}
	case modPlatformThreadsOnly:
		require(isFor(threadStart, threadDeath), errIllegalArgument)
		return filter{passes: func(o occurrence) bool { return !isVirtual(c.machine, o.Thread.Object()) }}
	}
	panic(errIllegalArgument)
}

// matches compares a name with a pattern that may begin or end with a star.
func matches(pattern, name string) bool {
	if suffix, ok := strings.CutPrefix(pattern, "*"); ok {
		return strings.HasSuffix(name, suffix)
	}
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
		return strings.HasPrefix(name, prefix)
	}
	return name == pattern
}

var fileInLineMap = regexp.MustCompile(`(?m)^(?:\+ *)?\d+ +(\S.*?)\r?$`)

// sourceNamesOf lists a class's source file, and those that its line map (JSR 45) names.
func sourceNamesOf(file *classfile.Class) (names []string) {
	if file.SourceFile != "" {
		names = append(names, file.SourceFile)
	}
	for _, found := range fileInLineMap.FindAllStringSubmatch(file.SourceDebugExtension, -1) {
		names = append(names, found[1])
	}
	return names
}

// exceptionFilter admits every class if wanted is nil.
func (c *client) exceptionFilter(wanted *vm.Class, caught, uncaught bool) filter {
	return filter{passes: func(o occurrence) bool {
		switch {
		case wanted != nil && !c.machine.ClassOf(o.Exception()).IsSubtypeOf(wanted):
			return false
		case caught == uncaught:
			return caught
		}
		return caught == (catchLocation(o.Event).method != nil)
	}}
}

// catchLocation is the first handler on the stack for an event's exception, or the zero location.
// As in HotSpot, a finally block counts, and what native code may do does not.
func catchLocation(e *core.Event) location {
	for f := range e.Thread.Frames() {
		for _, h := range f.Method.Handlers() {
			if h.Covers(f.Index) && (h.CatchType == 0 || f.Method.Catches(h.CatchType, e.Exception())) {
				return location{f.Method, int64(core.Site{Method: f.Method, Index: h.Target}.BCI())}
			}
		}
	}
	return location{}
}

// instanceFilter looks at this, or for a watchpoint at the field's object. An event without one passes.
func (c *client) instanceFilter(r *request, wanted core.ObjectID) filter {
	return filter{passes: func(o occurrence) bool {
		instance := heap.Null
		switch {
		case r.field != nil:
			if access := c.accessAt(r, o.Event); access != nil {
				instance = access.Holder()
			}
		case o.Frame.Method != nil && o.Kind != core.ClassPrepared:
			instance = receiverOf(o.Frame)
		}
		object, _ := c.target.Object(wanted) // It is null once it has been collected.
		return instance == heap.Null || instance == object
	}}
}

func (f *filter) admits(o occurrence) bool {
	if f.byClass != nil {
		return o.class() == nil || f.byClass(o.class())
	}
	return f.passes == nil || f.passes(o)
}

// uncounted is the filters before the first count. What fails one of them has no effect at all.
func (r *request) uncounted() []filter {
	i := slices.IndexFunc(r.filters, func(f filter) bool { return f.count > 0 })
	if i < 0 {
		return r.filters
	}
	return r.filters[:i]
}

// admitsClass reports whether an event in a class could matter to the request.
func (r *request) admitsClass(class *vm.Class) bool {
	return !slices.ContainsFunc(r.uncounted(), func(f filter) bool { return f.byClass != nil && !f.byClass(class) })
}

// mayPass reports whether an event could matter to the request, and so is worth stopping the machine for.
func (r *request) mayPass(o occurrence) bool {
	return !slices.ContainsFunc(r.uncounted(), func(f filter) bool { return !f.admits(o) })
}

// apply runs an event through the filters. A request whose count is reached has expired, even if a
// later filter then refuses the event.
func (r *request) apply(o occurrence) (passes, expired bool) {
	for i := range r.filters {
		f := &r.filters[i]
		switch {
		case f.count > 1:
			f.count--
			return false, expired
		case f.count == 1:
			expired = true
		case !f.admits(o):
			return false, expired
		}
	}
	return true, expired
}

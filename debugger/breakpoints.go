package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/debugger/internal/trigger"
	"example.com/vmdbg/debugger/internal/watch"
	"example.com/vmdbg/vm"
)

// A breakpoint outlasts the machine. While it is armed, a request stands for it in the current target.
//
// A new kind of breakpoint has a function like prepareLocation, which gives it a reason and newRequest.
type breakpoint struct {
	id      BreakpointID
	request BreakpointRequest
	reason  Reason
	warning string // holds for as long as there are no sites
	enabled bool
	trigger trigger.Trigger
	hits    trigger.Hits
	problem string // why the condition failed at the latest hit, if it did

	// newRequest says where the breakpoint waits. Its Accept, if it has one, comes before the trigger.
	newRequest func() *core.Request
	armed      *core.Request // nil before the main class is loaded, and during a search for a step

	// scope is the location that it was set at, if any. Listings mark it before its class is loaded.
	scope *symbols.Scope
	// earlier has its scope in the class files from before a reload that moved it, by their bytes.
	earlier map[string]*symbols.Scope
	watched watch.Point  // nil unless it is a watchpoint
	object  ObjectID     // the one that it watches, if any
	inC     *cBreakpoint // nil unless its location is in C
}

func (b *breakpoint) sites() []core.Site {
	if b.armed == nil {
		return nil
	}
	return b.armed.Sites()
}

// Break sets a breakpoint.
func (s *Session) Break(request BreakpointRequest) (Breakpoint, error) {
	b := &breakpoint{request: request, enabled: true}
	var err error
	switch request.Kind {
	case AtLocation:
		err = s.prepareLocation(b)
	case Catch:
		err = s.prepareCatch(b)
	case Watch:
		err = s.prepareWatch(b)
	default:
		err = fmt.Errorf("there is no kind of breakpoint %q", request.Kind)
	}
	if err == nil {
		b.trigger, err = b.parseTrigger(request.Trigger)
	}
	if err != nil {
		return Breakpoint{}, err
	}
	s.breakpoints.add(b)
	if s.launched {
		s.arm(b)
	}
	return b.describe(s.names), nil
}

func (s *Session) prepareLocation(b *breakpoint) error {
	if isC, err := s.prepareC(b); isC {
		return err
	}
	text, err := s.resolveAddress(b.request.Location)
	if err != nil {
		return err
	}
	found, err := s.symbols.Search(text)
	if err != nil {
		return err
	}
	if b.request.Exit && (found.Line > 0 || found.BCI != location.Entry) {
		return errors.New("a breakpoint on exit needs a method, not a line or a bytecode")
	}
	b.request.Location = text
	b.reason = ReasonBreakpoint
	b.scope = found.Scope
	if found.Doubt != nil {
		b.warning = found.Doubt.Error()
	}
	b.newRequest = func() *core.Request {
		return &core.Request{SitesIn: func(c *vm.Class) []core.Site { return b.sitesIn(s.symbols, c) }, PreconditionAt: b.preconditionAt}
	}
	return nil
}

// sitesIn finds the places of a breakpoint's location in a loaded class.
func (b *breakpoint) sitesIn(table *symbols.Table, c *vm.Class) (sites []core.Site) {
	scope := cmp.Or(b.earlier[c.File.Bytes()], b.scope)
	for _, m := range table.MethodsIn(scope, c) {
		switch {
		case m.IsAbstract():
		case b.request.Exit:
			sites = append(sites, core.ExitsOf(m)...)
		case m.Code != nil:
			bcis := scope.BCIs(c.File, m.Method)
			sites = append(sites, core.SitesWhere(m, func(at core.Site) bool { return slices.Contains(bcis, at.BCI()) })...)
		case scope.BCI == location.Entry:
			sites = append(sites, core.EntryOf(m))
		}
	}
	return sites
}

// preconditionAt is the part of the condition that the machine can test by itself, or nil.
func (b *breakpoint) preconditionAt(at core.Site) *vm.Precondition {
	if b.trigger.Condition == nil {
		return nil
	}
	return b.trigger.Condition.Precondition(at.Method, at.Index)
}

// armBreakpoints gives a target without requests those of the breakpoints, and that for uncaught exceptions.
func (s *Session) armBreakpoints() {
	for _, b := range s.breakpoints.all {
		s.arm(b)
	}
	s.armUncaught()
}

func (s *Session) arm(b *breakpoint) {
	if b.inC != nil {
		s.armInC(b)
		return
	}
	r := b.newRequest()
	admits := r.Accept
	r.Accept = func(e *core.Event) bool { return (admits == nil || admits(e)) && s.triggers(b, e) }
	r.Report = func(e *core.Event) { s.reportHit(b, e) }
	r.Enable(b.enabled)
	b.armed = s.target.Add(r)
}

func (s *Session) reportHit(b *breakpoint, e *core.Event) {
	stop := s.stopFor(b.reason)
	stop.Problem = cmp.Or(b.problem, stop.Problem)
	stop.Breakpoints = append(stop.Breakpoints, b.id)
	slices.Sort(stop.Breakpoints)
	if b.watched != nil {
		stop.Access = s.describeAccess(b.watched.AccessAt(s.target, e.Frame))
	}
	if b.request.Exit {
		s.addOutcome(stop, e.Outcome())
	}
	if b.request.Temporary {
		s.breakpoints.delete(b)
	}
}

func (b *breakpoint) describe(names *methodNames) Breakpoint {
	if b.inC != nil {
		return b.describeInC()
	}
	described := Breakpoint{ID: b.id, BreakpointRequest: b.request, Enabled: b.enabled, Hits: b.hits.Count, Sites: []Site{}, Object: b.object}
	described.Pending = len(b.sites()) == 0
	if b.request.Kind == Catch { // It never has sites.
		described.Pending = b.warning != "" && b.hits.Count == 0
	}
	if described.Pending {
		described.Warning = b.warning
	}
	sites := b.markedSites()
	for i, at := range sites {
		if at.Index == core.ByException && i > 0 && sites[i-1].Method == at.Method {
			continue // The method's returns stand for it.
		}
		shown := Site{Method: names.methodOf(at.Method), BCI: at.BCI(), Line: -1}
		if shown.BCI >= 0 {
			position := linemap.At(at.Method.File, at.Method.Code, shown.BCI)
			shown.Line = position.Line
			shown.File = foreignName(position)
		}
		described.Sites = append(described.Sites, shown)
	}
	return described
}

// Breakpoints lists the breakpoints, oldest first.
func (s *Session) Breakpoints() (all []Breakpoint) {
	for _, b := range s.breakpoints.all {
		all = append(all, b.describe(s.names))
	}
	return all
}

// DeleteBreakpoint removes a breakpoint.
func (s *Session) DeleteBreakpoint(id BreakpointID) error {
	b, err := s.breakpoints.find(id)
	if err == nil {
		s.breakpoints.delete(b)
	}
	return err
}

// EnableBreakpoint switches a breakpoint on or off.
func (s *Session) EnableBreakpoint(id BreakpointID, enabled bool) error {
	b, err := s.breakpoints.find(id)
	if err != nil {
		return err
	}
	b.enabled = enabled
	b.inC.enable(enabled)
	if b.armed != nil {
		b.armed.Enable(enabled)
	}
	return nil
}

package debugger

import (
	"errors"
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/vm"
)

// A breakpoint outlasts the machine; its sites and probes belong to the current one.
//
// A new kind of breakpoint brings its own sitesIn and reason, or has no sites and calls hit from a
// hook.
type breakpoint struct {
	id       BreakpointID
	request  BreakpointRequest
	reason   Reason
	warning  string // holds for as long as there are no sites
	enabled  bool
	arrivals arrivals

	// sitesIn finds its places in a class that has been loaded.
	sitesIn func(*vm.Class) []site
	// scope is the location that it was set at, if any. Listings mark it before its class is loaded.
	scope *scope
	// filters are asked in order at each hit, and the first to say no lets the program run on.
	filters []func(*event) bool
	trigger trigger
	catches func(thrown *vm.Class) bool // nil unless it is for exceptions
	field   *watchedField               // nil unless it watches one
	object  ObjectID                    // the one that it watches, if any

	sites  []site
	probes []*probe // on the sites, while it is enabled
}

// Break sets a breakpoint.
func (s *Session) Break(request BreakpointRequest) (Breakpoint, error) {
	b := &breakpoint{request: request, sitesIn: func(*vm.Class) []site { return nil }}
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
		b.trigger, err = parseTrigger(request.Trigger)
	}
	if err != nil {
		return Breakpoint{}, err
	}
	return s.addBreakpoint(b), nil
}

func (s *Session) prepareLocation(b *breakpoint) (err error) {
	if b.request.Location, err = s.resolveAddress(b.request.Location); err != nil {
		return err
	}
	request := b.request
	found, err := s.search(request.Location)
	if err != nil {
		return err
	}
	if request.Exit && (found.Line > 0 || found.BCI != location.Entry) {
		return errors.New("a breakpoint on exit needs a method, not a line or a bytecode")
	}
	b.reason, b.scope = ReasonBreakpoint, found.scope
	b.sitesIn = func(c *vm.Class) []site { return s.sitesIn(found.scope, c, request.Exit) }
	if found.doubt != nil {
		b.warning = found.doubt.Error()
	}
	return nil
}

func (s *Session) addBreakpoint(b *breakpoint) Breakpoint {
	s.lastBreakpoint++
	b.id, b.enabled = s.lastBreakpoint, true
	s.breakpoints = append(s.breakpoints, b)
	if s.launched {
		s.placeEverywhere(b)
	}
	return s.describeBreakpoint(b)
}

func (s *Session) sitesIn(scope *scope, c *vm.Class, exit bool) (sites []site) {
	for _, m := range s.methodsIn(scope, c) {
		switch {
		case m.IsAbstract():
		case exit:
			sites = append(sites, exitsOf(m)...)
		case m.Code != nil:
			bcis := scope.BCIs(c.File, m.Method)
			sites = append(sites, sitesWhere(m, func(index int) bool { return slices.Contains(bcis, site{m, index}.bci()) })...)
		case scope.BCI == location.Entry:
			sites = append(sites, site{m, 0})
		}
	}
	return sites
}

func (s *Session) placeEverywhere(b *breakpoint) {
	for _, c := range s.machine.Classes() {
		if c.File != nil {
			s.place(b, c)
		}
	}
}

func (s *Session) place(b *breakpoint, c *vm.Class) { s.addSites(b, b.sitesIn(c)) }

func (s *Session) addSites(b *breakpoint, sites []site) {
	if b.sites = append(b.sites, sites...); b.enabled {
		s.arm(b, sites)
	}
}

func (s *Session) arm(b *breakpoint, sites []site) {
	for _, p := range s.addProbes(sites, func(e *event) { s.hit(b, e) }) {
		b.probes, p.precondition, p.owner = append(b.probes, p), b.preconditionAt(p.site), b
		s.narrow(p.site)
	}
}

func (s *Session) disarm(b *breakpoint) {
	s.removeProbes(b.probes)
	b.probes = nil
}

func (b *breakpoint) admits(e *event) bool {
	for _, passes := range b.filters {
		if !passes(e) {
			return false
		}
	}
	return true
}

func (s *Session) hit(b *breakpoint, e *event) {
	if !b.admits(e) || !s.triggers(b, e) {
		return
	}
	stop := e.stopFor(b.reason)
	if s.scan != nil {
		return
	}
	if b.reason == ReasonWatch {
		stop.Access = s.describeAccess(e.access)
	}
	stop.Breakpoints = append(stop.Breakpoints, b.id)
	slices.Sort(stop.Breakpoints)
	if b.request.Exit {
		s.addOutcome(stop, e)
	}
	if b.request.Temporary {
		s.deleteBreakpoint(b)
	}
}

func (s *Session) describeBreakpoint(b *breakpoint) Breakpoint {
	described := Breakpoint{ID: b.id, BreakpointRequest: b.request, Enabled: b.enabled, Hits: b.arrivals.count, Sites: []Site{}, Object: b.object}
	if described.Pending = len(b.sites) == 0 && (b.catches == nil || b.warning != "" && b.arrivals.count == 0); described.Pending {
		described.Warning = b.warning
	}
	for i, at := range b.markedSites() {
		if at.index == unwinding && i > 0 && b.sites[i-1].method == at.method {
			continue // the method's returns stand for it
		}
		shown := Site{Method: s.methodOf(at.method), BCI: at.bci(), Line: -1}
		if shown.BCI >= 0 {
			shown.Line = at.method.Code.LineAt(shown.BCI)
		}
		described.Sites = append(described.Sites, shown)
	}
	return described
}

// Breakpoints lists the breakpoints, oldest first.
func (s *Session) Breakpoints() (all []Breakpoint) {
	for _, b := range s.breakpoints {
		all = append(all, s.describeBreakpoint(b))
	}
	return all
}

func (s *Session) breakpoint(id BreakpointID) (*breakpoint, error) {
	for _, b := range s.breakpoints {
		if b.id == id {
			return b, nil
		}
	}
	return nil, fmt.Errorf("there is no breakpoint %d", id)
}

// DeleteBreakpoint removes a breakpoint.
func (s *Session) DeleteBreakpoint(id BreakpointID) error {
	b, err := s.breakpoint(id)
	if err == nil {
		s.deleteBreakpoint(b)
	}
	return err
}

func (s *Session) deleteBreakpoint(b *breakpoint) {
	s.disarm(b)
	s.breakpoints = slices.DeleteFunc(slices.Clone(s.breakpoints), func(other *breakpoint) bool { return other == b })
}

// EnableBreakpoint switches a breakpoint on or off.
func (s *Session) EnableBreakpoint(id BreakpointID, enabled bool) error {
	b, err := s.breakpoint(id)
	if err != nil || b.enabled == enabled {
		return err
	}
	if b.enabled = enabled; enabled {
		s.arm(b, b.sites)
	} else {
		s.disarm(b)
	}
	return nil
}

package core

import (
	"slices"

	"example.com/vmdbg/vm"
)

// A Request asks for events: those at its sites, those of some kinds, or both. A new kind of stop is a
// new request.
type Request struct {
	// On is the kinds of event that it is offered, wherever they happen.
	On Kind
	// SitesIn, unless nil, finds its sites in a class. It is called for each class, now and as they load.
	SitesIn func(*vm.Class) []Site
	// SitesOfExposed, unless nil, finds more when the program is first told the offset of a field.
	SitesOfExposed func(*vm.Field) []Site
	// PreconditionAt, unless nil, returns a test without which Accept would refuse an event at a site.
	// The machine makes that test by itself, which is far cheaper. It may return nil.
	PreconditionAt func(Site) *vm.Precondition
	// Accept decides whether an event is a hit, while the machine waits. If it is nil, all are.
	Accept func(*Event) bool
	// Report is called for each hit, by Event.Report.
	Report func(*Event)

	target   *Target // nil unless it has been added
	disabled bool
	sites    []Site
	probes   []*probe // on the sites, while it is enabled
}

// Add puts a request in force, after all earlier ones, with any sites that are known already.
func (t *Target) Add(r *Request, sites ...Site) *Request {
	r.forget()
	r.target = t
	t.setRequests(append(slices.Clip(t.requests), r))
	r.AddSites(sites)
	if r.SitesIn != nil {
		for _, c := range t.Machine.Classes() {
			r.place(c)
		}
	}
	return r
}

func (t *Target) setRequests(requests []*Request) {
	t.requests = requests
	t.wanted = 0
	for _, r := range requests {
		t.wanted |= r.On
	}
}

// Remove ends a request, if it is in force. The request may be nil, and may remove itself in Accept.
func (r *Request) Remove() {
	if r == nil || r.target == nil {
		return
	}
	t := r.target
	t.removeProbes(r.probes)
	t.setRequests(slices.DeleteFunc(slices.Clone(t.requests), func(other *Request) bool { return other == r }))
	r.forget()
}

func (r *Request) forget() {
	r.target = nil
	r.sites = nil
	r.probes = nil
}

// Sites lists where the request has been placed.
func (r *Request) Sites() []Site { return r.sites }

// AddSites gives more sites to a request that is in force.
func (r *Request) AddSites(sites []Site) {
	r.sites = append(r.sites, sites...)
	if !r.disabled {
		r.addProbes(sites)
	}
}

func (r *Request) place(c *vm.Class) {
	if r.SitesIn != nil && r.target != nil && c.File != nil {
		r.AddSites(r.SitesIn(c))
	}
}

// Enabled reports whether the request is offered events.
func (r *Request) Enabled() bool { return !r.disabled }

// Enable switches a request on or off. One that is off keeps its sites, and costs nothing at them.
func (r *Request) Enable(enabled bool) {
	if r.Enabled() == enabled {
		return
	}
	r.disabled = !enabled
	switch {
	case r.target == nil:
	case enabled:
		r.addProbes(r.sites)
	default:
		r.target.removeProbes(r.probes)
		r.probes = nil
	}
}

// InForce reports whether the request has been added, not removed, and is enabled.
func (r *Request) InForce() bool { return r.target != nil && !r.disabled }

func (r *Request) consider(e *Event) {
	if r.Accept == nil || r.Accept(e) {
		e.Hits = append(e.Hits, r)
	}
}

// offerTo offers an event to the requests for a kind.
func (t *Target) offerTo(kind Kind, e *Event) {
	if t.wanted&kind == 0 {
		return
	}
	for _, r := range t.requests {
		if r.On&kind != 0 && r.InForce() {
			r.consider(e)
		}
	}
}

package core

import (
	"slices"

	"example.com/vmdbg/vm"
)

// A probe is one request's interest in a site.
type probe struct {
	Site
	request      *Request
	precondition *vm.Precondition // may be nil
	fired        int
}

func (r *Request) addProbes(sites []Site) {
	t := r.target
	for _, at := range sites {
		p := &probe{Site: at, request: r}
		r.probes = append(r.probes, p)
		t.probes[at] = append(t.probes[at], p)
		if at.Index != ByException {
			t.subscription.AddProbe(at.Method, at.Index)
			t.findPrecondition(p)
		}
	}
}

// removeProbes may be called by a request whose probe is firing.
func (t *Target) removeProbes(probes []*probe) {
	for _, p := range probes {
		all := t.probes[p.Site]
		i := slices.Index(all, p)
		if len(all) == 1 {
			delete(t.probes, p.Site)
		} else {
			t.probes[p.Site] = slices.Concat(all[:i], all[i+1:])
		}
		if p.Index != ByException {
			t.subscription.RemoveProbe(p.Method, p.Index)
			t.narrow(p.Site)
		}
	}
}

// forgetSitesIn follows the machine's removal of all probes in a class.
func (t *Target) forgetSitesIn(c *vm.Class) {
	isGone := func(at Site) bool { return at.Method.Class == c }
	for _, r := range t.requests {
		r.sites = slices.DeleteFunc(r.sites, isGone)
		r.probes = slices.DeleteFunc(r.probes, func(p *probe) bool {
			if isGone(p.Site) {
				delete(t.probes, p.Site)
			}
			return isGone(p.Site)
		})
	}
}

// offerAt offers an event to the requests with a probe at a site.
func (t *Target) offerAt(at Site, e *Event) {
	// A precondition is worked out again after so many hits, since the classes of its fields may not
	// have been loaded at first.
	const often = 100
	for _, p := range t.probes[at] {
		if !p.request.InForce() {
			continue
		}
		p.request.consider(e)
		p.fired++
		if p.fired == often {
			t.findPrecondition(p)
		}
	}
}

func (t *Target) findPrecondition(p *probe) {
	if p.request.PreconditionAt != nil && p.BCI() >= 0 {
		p.precondition = p.request.PreconditionAt(p.Site)
		t.narrow(p.Site)
	}
}

// narrow lets every tier pass a site while the precondition of its only probe fails.
func (t *Target) narrow(at Site) {
	probes := t.probes[at]
	if len(probes) == 1 && probes[0].precondition != nil {
		t.subscription.NarrowProbe(at.Method, at.Index, probes[0].precondition)
	}
}

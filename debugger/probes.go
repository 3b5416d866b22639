package debugger

import (
	"slices"

	"example.com/vmdbg/vm"
)

// A site is an instruction of a loaded method, by its index in the decoded code.
type site struct {
	method *vm.Method
	index  int
}

const (
	// unwinding is the index that stands for a method's end by exception.
	unwinding = -1
	// nativeReturn is the index of a native method's return; its entry is 0.
	nativeReturn = 1
)

// A probe is one party's interest in a site.
type probe struct {
	site
	fire         func(*event)
	precondition *vm.Precondition // without which fire does nothing; may be nil
	owner        *breakpoint      // from whose condition that comes
	fired        int
}

type probeTable map[site][]*probe

func (s *Session) addProbes(sites []site, fire func(*event)) []*probe {
	added := make([]*probe, len(sites))
	for i, at := range sites {
		added[i] = &probe{site: at, fire: fire}
		if s.probes[at] = append(s.probes[at], added[i]); at.index != unwinding {
			s.subscription.AddProbe(at.method, at.index)
		}
	}
	return added
}

// removeProbes may be called by a probe that is firing.
func (s *Session) removeProbes(probes []*probe) {
	for _, p := range probes {
		all := s.probes[p.site]
		i := slices.Index(all, p)
		if i < 0 {
			continue
		}
		if s.probes[p.site] = slices.Concat(all[:i], all[i+1:]); len(all) == 1 {
			delete(s.probes, p.site)
		}
		if p.index != unwinding {
			s.subscription.RemoveProbe(p.method, p.index)
			s.narrow(p.site)
		}
	}
}

func (s *Session) fire(at site, e *event) {
	for _, p := range s.probes[at] {
		p.fire(e)
		s.reconsider(p)
	}
}

func isReturn(m *vm.Method, index int) bool {
	if m.Code == nil {
		return index == nativeReturn
	}
	return m.Decoded().Instrs[index].Op.IsReturn()
}

// exitsOf lists the ways out of a method.
func exitsOf(m *vm.Method) []site {
	if m.Code == nil {
		return []site{{m, nativeReturn}, {m, unwinding}}
	}
	return append(sitesWhere(m, func(index int) bool { return isReturn(m, index) }), site{m, unwinding})
}

// sitesWhere lists the chosen instructions of a method that has code.
func sitesWhere(m *vm.Method, chosen func(index int) bool) (sites []site) {
	for index := range m.Decoded().Instrs {
		if chosen(index) {
			sites = append(sites, site{m, index})
		}
	}
	return sites
}

// bci is -1 in a native method and for the end by exception.
func (at site) bci() int {
	if at.method.Code == nil || at.index == unwinding {
		return -1
	}
	return int(at.method.Decoded().Instrs[at.index].BCI)
}

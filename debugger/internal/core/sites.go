package core

import "example.com/vmdbg/vm"

// A Site is an instruction of a loaded method, by its index in the decoded code.
type Site struct {
	Method *vm.Method
	Index  int
}

const (
	// ByException is the index that stands for a method's end by exception.
	ByException = -1
	// nativeReturn is the index of a native method's return; its entry is 0.
	nativeReturn = 1
)

// EntryOf is a method's first instruction.
func EntryOf(m *vm.Method) Site { return Site{m, 0} }

// BCI is the site's bytecode index. It is -1 in a native method and for the end by exception.
func (at Site) BCI() int {
	if at.Method.Code == nil || at.Index == ByException {
		return -1
	}
	return int(at.Method.Decoded().Instrs[at.Index].BCI)
}

// IsReturn reports whether the site's instruction returns from its method.
func (at Site) IsReturn() bool {
	if at.Method.Code == nil {
		return at.Index == nativeReturn
	}
	return at.Index >= 0 && at.Method.Decoded().Instrs[at.Index].Op.IsReturn()
}

// ExitsOf lists the ways out of a method.
func ExitsOf(m *vm.Method) []Site {
	if m.Code == nil {
		return []Site{{m, nativeReturn}, {m, ByException}}
	}
	return append(SitesWhere(m, Site.IsReturn), Site{m, ByException})
}

// SitesWhere lists the chosen instructions of a method that has code.
func SitesWhere(m *vm.Method, chosen func(Site) bool) (sites []Site) {
	for index := range m.Decoded().Instrs {
		if chosen(Site{m, index}) {
			sites = append(sites, Site{m, index})
		}
	}
	return sites
}

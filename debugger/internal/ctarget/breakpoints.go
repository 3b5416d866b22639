package ctarget

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// A Location is a function, or a line of a file.
type Location struct {
	Symbol, File string
	Line         int
}

var (
	symbolPattern = regexp.MustCompile(`^[A-Za-z_]\w*(::~?[A-Za-z_]\w*)*$`)
	linePattern   = regexp.MustCompile(`(?i)^(.+\.(?:c|h|cc|hh|cpp|hpp|cxx|hxx|c\+\+|inc|inl|s|rs|zig|f90)):([1-9]\d{0,8})$`)
)

// ParseLocation reports false for a text that cannot be a location in C.
func ParseLocation(text string) (Location, bool) {
	if parts := linePattern.FindStringSubmatch(text); parts != nil {
		line, _ := strconv.Atoi(parts[2]) // the pattern has seen to it
		return Location{File: parts[1], Line: line}, true
	}
	return Location{Symbol: text}, symbolPattern.MatchString(text)
}

// A Breakpoint is placed in each library that has its location, as that is loaded.
type Breakpoint struct {
	Location
	// Accept decides whether an arrival is a hit.
	Accept func(trap.ThreadID, cstack.Frame) bool
	Sites  []Site
	// Warning says why there are no sites, if a library has come close.
	Warning string

	target   *Target
	disabled bool
	searched map[*cstack.Image]bool
}

// A Site is where a breakpoint is placed.
type Site struct {
	Image   *cstack.Image
	Address memory.Addr
}

// Add puts a breakpoint in force.
func (t *Target) Add(b *Breakpoint) *Breakpoint {
	b.target = t
	b.searched = map[*cstack.Image]bool{}
	t.breakpoints = append(t.breakpoints, b)
	t.placeBreakpoints()
	return b
}

// Remove ends a breakpoint, which may be nil.
func (b *Breakpoint) Remove() {
	if b == nil {
		return
	}
	b.Enable(false)
	b.target.breakpoints = slices.DeleteFunc(slices.Clone(b.target.breakpoints), func(other *Breakpoint) bool { return other == b })
}

// Enable switches a breakpoint, which may be nil, on or off.
func (b *Breakpoint) Enable(enabled bool) {
	if b == nil || enabled != b.disabled {
		return
	}
	b.disabled = !enabled
	for _, site := range b.Sites {
		if enabled {
			_ = b.target.traps().Insert(site.Address) // it has worked before
		} else {
			b.target.traps().Remove(site.Address)
		}
	}
}

// Defines reports whether a loaded library has a function of a name.
func (t *Target) Defines(symbol string) bool {
	return slices.ContainsFunc(t.Images.All(), func(image *cstack.Image) bool { return !isHotSpot(image) && image.Defines(symbol) })
}

// isHotSpot is true of the library that is loaded but never run, and is too large to search for nothing.
func isHotSpot(image *cstack.Image) bool { return image.Name() == "libjvm.so" }

func (t *Target) placeBreakpoints() {
	for _, b := range t.breakpoints {
		if err := t.Problem(); err != nil {
			b.Warning = err.Error()
			continue
		}
		for _, image := range t.Images.All() {
			if !b.searched[image] && !isHotSpot(image) {
				b.searched[image] = true
				b.placeIn(image)
			}
		}
	}
}

func (b *Breakpoint) placeIn(image *cstack.Image) {
	for _, address := range b.find(image) {
		if err := b.target.traps().Insert(address); err != nil {
			b.Warning = err.Error()
			continue
		}
		if b.disabled {
			b.target.traps().Remove(address)
		}
		b.Sites = append(b.Sites, Site{image, address})
	}
}

func (b *Breakpoint) find(image *cstack.Image) []memory.Addr {
	switch {
	case image.IsSystem():
		if b.Symbol != "" && image.Defines(b.Symbol) {
			b.Warning = fmt.Sprintf("%s is in %s, on which vmdbg itself runs; break in its caller", b.Symbol, image.Name())
		}
		return nil
	case b.Symbol != "":
		return image.Entries(b.Symbol)
	}
	addresses, hasFile := image.Statements(b.File, b.Line)
	if hasFile && addresses == nil {
		b.Warning = fmt.Sprintf("%s has no code at or after line %d of %s", image.Name(), b.Line, filepath.Base(b.File))
	}
	return addresses
}

func (t *Target) hits(thread *trap.Thread) (hits []*Breakpoint) {
	for _, b := range t.breakpoints {
		if b.disabled || !slices.ContainsFunc(b.Sites, func(site Site) bool { return site.Address == thread.PC() }) {
			continue
		}
		if b.Accept(thread.ID, t.newest(thread)[0]) {
			hits = append(hits, b)
		}
	}
	return hits
}

// newest lists the frames of a thread's newest activation. It is empty if the thread is in Go.
func (t *Target) newest(thread *trap.Thread) []cstack.Frame {
	return t.Images.Unwind(thread.Registers(), t.traps().InGo, 1)
}

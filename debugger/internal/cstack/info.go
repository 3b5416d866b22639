package cstack

import (
	"debug/dwarf"
	"slices"

	delve "github.com/go-delve/delve/pkg/dwarf"
	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"example.com/vmdbg/vm/memory"
)

// Info is a library's DWARF.
type Info struct {
	*dwarf.Data
	image    *Image
	units    []*unit
	sections func() locationSections
}

// unit is a compilation unit.
type unit struct {
	entry    *dwarf.Entry
	ranges   [][2]uint64
	lines    func() lineTable
	contents func() contents
}

// contents is what a unit defines outside of functions.
type contents struct {
	subprograms []subprogram
	variables   []dwarf.Offset
}

type subprogram struct {
	ranges [][2]uint64
	tree   func() *godwarf.Tree
}

// locationSections is what locations refer to.
type locationSections struct {
	versions     map[dwarf.Offset]uint8
	lists, older []byte
	addresses    *godwarf.DebugAddrSection
}

func (image *Image) readInfo() *Info {
	file := image.debugFile()
	data, err := file.DWARF()
	if err != nil {
		return nil
	}
	info := &Info{Data: data, image: image}
	info.sections = onDemand(func() locationSections {
		return locationSections{
			versions: delve.ReadUnitVersions(sectionData(file, ".debug_info")),
			lists:    sectionData(file, ".debug_loclists"), older: sectionData(file, ".debug_loc"),
			addresses: godwarf.ParseAddr(sectionData(file, ".debug_addr")),
		}
	})
	reader := data.Reader()
	for {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return info
		}
		u := &unit{entry: entry}
		u.ranges, _ = data.Ranges(entry) // without them, no address leads to the unit
		u.lines = onDemand(func() lineTable { return info.readLines(u) })
		u.contents = onDemand(func() contents { return info.readContents(u) })
		info.units = append(info.units, u)
		reader.SkipChildren()
	}
}

func (info *Info) readContents(u *unit) (c contents) {
	reader := info.Reader()
	reader.Seek(u.entry.Offset)
	var open []dwarf.Tag // the entries whose children are being read
	for {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return c
		}
		switch entry.Tag {
		case 0:
			open = open[:len(open)-1]
		case dwarf.TagSubprogram:
			if ranges, _ := info.Ranges(entry); len(ranges) > 0 {
				c.subprograms = append(c.subprograms, subprogram{ranges, onDemand(func() *godwarf.Tree { return info.treeAt(entry.Offset) })})
			}
		case dwarf.TagVariable:
			if !slices.Contains(open, dwarf.TagSubprogram) && entry.Val(dwarf.AttrDeclaration) == nil {
				c.variables = append(c.variables, entry.Offset)
			}
		}
		if entry.Children {
			open = append(open, entry.Tag)
		}
		if len(open) == 0 {
			return c
		}
	}
}

// treeAt reads an entry with its children, or returns nil. Its addresses are the file's.
func (info *Info) treeAt(offset dwarf.Offset) *godwarf.Tree {
	tree, _ := godwarf.LoadTree(offset, info.Data, 0)
	return tree
}

func (info *Info) inFile(address memory.Addr) uint64 { return uint64(address - info.image.Base) }

func covers(ranges [][2]uint64, address uint64) bool {
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}

// unitAt is nil where there is no debug information.
func (image *Image) unitAt(address memory.Addr) *unit {
	if image == nil || image.info() == nil {
		return nil
	}
	info := image.info()
	for _, u := range info.units {
		if covers(u.ranges, info.inFile(address)) {
			return u
		}
	}
	return nil
}

// scopesAt lists the function, blocks and inlined calls that hold an address of the file, outermost first.
func (u *unit) scopesAt(address uint64) (scopes []*godwarf.Tree) {
	var scope *godwarf.Tree
	for _, s := range u.contents().subprograms {
		if covers(s.ranges, address) {
			scope = s.tree()
		}
	}
	for scope != nil {
		scopes = append(scopes, scope)
		children := scope.Children
		scope = nil
		for _, child := range children {
			if (child.Tag == dwarf.TagLexDwarfBlock || child.Tag == dwarf.TagInlinedSubroutine) && child.ContainsPC(address) {
				scope = child
			}
		}
	}
	return scopes
}

// inlinedEntries lists where the inlined calls of a function begin.
func (info *Info) inlinedEntries(name string) (entries []memory.Addr) {
	var visit func(*godwarf.Tree)
	visit = func(tree *godwarf.Tree) {
		if tree.Tag == dwarf.TagInlinedSubroutine && len(tree.Ranges) > 0 && isNamed(symbolOf(tree), name) {
			entry, given := tree.Val(dwarf.AttrEntrypc).(uint64)
			if !given || !tree.ContainsPC(entry) {
				entry = tree.Ranges[0][0]
			}
			entries = append(entries, info.image.address(entry))
		}
		for _, child := range tree.Children {
			visit(child)
		}
	}
	for _, u := range info.units {
		for _, s := range u.contents().subprograms {
			if tree := s.tree(); tree != nil {
				visit(tree)
			}
		}
	}
	return entries
}

// symbolOf is a function's mangled name, or else its plain one.
func symbolOf(function *godwarf.Tree) string {
	name, _ := function.Val(dwarf.AttrName).(string)
	if symbol, _ := function.Val(dwarf.AttrLinkageName).(string); sourceName(symbol) != symbol {
		return symbol
	}
	return name
}

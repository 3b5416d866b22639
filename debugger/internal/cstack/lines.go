package cstack

import (
	"cmp"
	"debug/dwarf"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"example.com/vmdbg/vm/memory"
)

// A Place is a point in the source of one function. Any part of it may be unknown.
type Place struct {
	Symbol string
	File   string // a path
	Line   int
	// Inlined says that the function's body lies in that of its caller.
	Inlined bool

	unit     *unit
	function *godwarf.Tree   // that really has the code
	scopes   []*godwarf.Tree // this call's own, outermost first
}

// row starts a run of instructions that belong to one line. One without a file ends such a run.
type row struct {
	address     memory.Addr
	file        string
	line        int
	isStatement bool
}

type lineTable struct {
	rows  []row // by address
	files []string
}

func (info *Info) readLines(u *unit) (table lineTable) {
	reader, err := info.LineReader(u.entry)
	if reader == nil || err != nil {
		return table
	}
	dir, _ := u.entry.Val(dwarf.AttrCompDir).(string)
	paths := map[*dwarf.LineFile]string{nil: ""}
	pathOf := func(file *dwarf.LineFile) string {
		if _, known := paths[file]; !known {
			paths[file] = file.Name
			if filepath.IsAbs(dir) && !filepath.IsAbs(file.Name) {
				paths[file] = filepath.Join(dir, file.Name)
			}
		}
		return paths[file]
	}
	var entry dwarf.LineEntry
	for reader.Next(&entry) == nil {
		r := row{address: info.image.address(entry.Address)}
		if !entry.EndSequence {
			r.file, r.line, r.isStatement = pathOf(entry.File), entry.Line, entry.IsStmt
		}
		for entry.EndSequence && len(table.rows) > 0 && table.rows[len(table.rows)-1].address == r.address {
			table.rows = table.rows[:len(table.rows)-1] // it has no instructions
		}
		table.rows = append(table.rows, r)
	}
	// Where one sequence ends and another starts, the end comes first.
	slices.SortStableFunc(table.rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(min(len(a.file), 1), min(len(b.file), 1)))
	})
	for _, file := range reader.Files() {
		table.files = append(table.files, pathOf(file))
	}
	return table
}

// after is the index of the first row beyond an address.
func (t lineTable) after(address memory.Addr) int {
	return sort.Search(len(t.rows), func(i int) bool { return t.rows[i].address > address })
}

// rowAt takes the last statement among the rows of one address, as gdb does.
func (t lineTable) rowAt(address memory.Addr) row {
	last := t.after(address) - 1
	if last < 0 {
		return row{}
	}
	for i := last; i >= 0 && t.rows[i].address == t.rows[last].address; i-- {
		if t.rows[i].isStatement {
			return t.rows[i]
		}
	}
	return t.rows[last]
}

// PlacesAt has a Place for each inlined call at an address, innermost first, and one for the function
// that has the code. The image may be nil.
func (image *Image) PlacesAt(address memory.Addr) []Place {
	if image == nil {
		return []Place{{}}
	}
	if places := image.places[address]; places != nil {
		return places
	}
	places := guarded(func() []Place { return image.readPlaces(address) })
	if len(places) == 0 {
		places = []Place{{}}
	}
	// A symbol has the namespaces that debug information leaves out of a static function's name.
	outermost := &places[len(places)-1]
	if f, ok := image.functionAt(address); ok && (outermost.Symbol == "" || sourceName(f.name) != f.name) {
		outermost.Symbol = sourceName(f.name)
	}
	image.places[address] = places
	return places
}

func (image *Image) readPlaces(address memory.Addr) (places []Place) {
	u := image.unitAt(address)
	if u == nil {
		return nil
	}
	table := u.lines()
	r := table.rowAt(address)
	place := Place{File: r.file, Line: r.line, unit: u}
	scopes := u.scopesAt(image.info().inFile(address))
	if len(scopes) == 0 {
		return []Place{place}
	}
	end := len(scopes)
	for i, scope := range slices.Backward(scopes) {
		if scope.Tag == dwarf.TagLexDwarfBlock {
			continue
		}
		place.Symbol = sourceName(symbolOf(scope))
		place.Inlined = i > 0
		place.function = scopes[0]
		place.scopes = scopes[i:end]
		places = append(places, place)
		end = i

		line, _ := scope.Val(dwarf.AttrCallLine).(int64)
		place = Place{Line: int(line), unit: u}
		if file, ok := scope.Val(dwarf.AttrCallFile).(int64); ok && int(file) < len(table.files) {
			place.File = table.files[file]
		}
	}
	return places
}

// StartsStatement reports whether an address is where a step should end.
func (image *Image) StartsStatement(address memory.Addr) bool {
	u := image.unitAt(address)
	if u == nil {
		return false
	}
	r := u.lines().rowAt(address)
	return r.address == address && r.isStatement && r.line > 0
}

// AfterPrologue is where a function's parameters can first be read: at its second statement.
func (image *Image) AfterPrologue(entry memory.Addr) memory.Addr {
	u := image.unitAt(entry)
	if u == nil {
		return entry
	}
	_, end := image.Extent(entry)
	table, statements := u.lines(), 0
	for _, r := range table.rows[table.after(entry-1):] {
		if r.address >= end {
			break
		}
		if r.isStatement {
			statements++
		}
		if statements == 2 {
			return r.address
		}
	}
	return entry
}

// Statements finds the code of a line, or else of the next line that has any, once in each call of a
// function. The file may be the end of a path. It reports whether the library has that file at all.
func (image *Image) Statements(file string, line int) (addresses []memory.Addr, hasFile bool) {
	if image.info() == nil {
		return nil, false
	}
	file = filepath.Clean(file)
	matches := func(path string) bool { return path == file || strings.HasSuffix(path, "/"+file) }
	var nearest []row
	for _, u := range image.info().units {
		table := u.lines()
		for _, r := range table.rows {
			if !r.isStatement || !matches(r.file) || !covers(u.ranges, image.info().inFile(r.address)) {
				continue
			}
			hasFile = true
			if r.line >= line && len(nearest) > 0 && r.line < nearest[0].line {
				nearest = nil
			}
			if r.line >= line && (len(nearest) == 0 || r.line == nearest[0].line) {
				nearest = append(nearest, r)
			}
		}
	}
	seen := map[*godwarf.Tree]bool{}
	for _, r := range nearest {
		var call *godwarf.Tree
		if scopes := image.PlacesAt(r.address)[0].scopes; len(scopes) > 0 {
			call = scopes[0]
		}
		if seen[call] {
			continue
		}
		seen[call] = true
		if start, _ := image.Extent(r.address); start == r.address {
			r.address = image.AfterPrologue(start)
		}
		addresses = append(addresses, r.address)
	}
	return addresses, hasFile
}

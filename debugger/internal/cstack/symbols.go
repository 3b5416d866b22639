package cstack

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"example.com/vmdbg/vm/memory"
)

// function is a symbol.
type function struct {
	name       string // mangled
	start, end memory.Addr
}

func (image *Image) readSymbols() []elf.Symbol {
	symbols, _ := image.file.DynamicSymbols()
	for _, file := range slices.Compact([]*elf.File{image.file, cmp.Or(image.debugFile(), image.file)}) {
		all, _ := file.Symbols()
		symbols = append(symbols, all...)
	}
	return symbols
}

// readFunctions sorts by address, and puts the plainest of a function's names last.
func (image *Image) readFunctions() (functions []function) {
	for _, symbol := range image.symbols() {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Section != elf.SHN_UNDEF {
			name, _, _ := strings.Cut(symbol.Name, "@")
			functions = append(functions, function{name, image.address(symbol.Value), image.address(symbol.Value + symbol.Size)})
		}
	}
	slices.SortFunc(functions, func(a, b function) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(len(b.name), len(a.name)), cmp.Compare(a.name, b.name))
	})
	return slices.Compact(functions)
}

func (image *Image) functionAt(address memory.Addr) (function, bool) {
	functions := image.functions()
	i := sort.Search(len(functions), func(i int) bool { return functions[i].start > address }) - 1
	if i < 0 || address >= functions[i].end {
		return function{}, false
	}
	return functions[i], true
}

// VariableAt names the static variable that holds an address, or returns "".
func (image *Image) VariableAt(address memory.Addr) string {
	for _, symbol := range image.symbols() {
		start := image.address(symbol.Value)
		if elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT && start <= address && address < start+memory.Addr(symbol.Size) {
			if address > start {
				return fmt.Sprintf("%s+%d", sourceName(symbol.Name), address-start)
			}
			return sourceName(symbol.Name)
		}
	}
	return ""
}

// sourceName is a symbol as the source spells it, without parameters.
func sourceName(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoClones)
}

// Extent is the code of the function that holds an address. It is empty if that is unknown.
func (image *Image) Extent(address memory.Addr) (start, end memory.Addr) {
	if f, ok := image.functionAt(address); ok {
		return f.start, f.end
	}
	if entry, err := image.callFrames().FDEForPC(uint64(address)); err == nil {
		return memory.Addr(entry.Begin()), memory.Addr(entry.End())
	}
	return 0, 0
}

// NameAt is that of the function which has the code at an address, or else its offset in the library.
func (image *Image) NameAt(address memory.Addr) string {
	places := image.PlacesAt(address)
	start, _ := image.Extent(address)
	return cmp.Or(places[len(places)-1].Symbol, fmt.Sprintf("+%#x", cmp.Or(start, address)-image.Base))
}

// isNamed reports whether a user's name, which may leave out namespaces, means a symbol or a copy
// that the compiler has made of it.
func isNamed(symbol, name string) bool {
	last := name[strings.LastIndex(name, ":")+1:]
	if !strings.Contains(symbol, strings.TrimPrefix(last, "~")) || strings.Contains(symbol, ".cold") || strings.Contains(symbol, ".part.") {
		return false
	}
	plain, _, _ := strings.Cut(demangle.Filter(symbol, demangle.NoParams, demangle.NoClones, demangle.NoTemplateParams), ".")
	return symbol == name || plain == name || strings.HasSuffix(plain, "::"+name)
}

// Entries lists where the bodies of the functions of a name begin, inlined ones included.
func (image *Image) Entries(name string) (entries []memory.Addr) {
	for _, f := range image.functions() {
		if isNamed(f.name, name) {
			entries = append(entries, image.AfterPrologue(f.start))
		}
	}
	if info := image.info(); info != nil {
		entries = append(entries, guarded(func() []memory.Addr { return info.inlinedEntries(name) })...)
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// Defines reports whether the library has a symbol for a function of the name.
func (image *Image) Defines(name string) bool {
	return slices.ContainsFunc(image.functions(), func(f function) bool { return isNamed(f.name, name) })
}

// readImports maps each slot that the dynamic linker fills with a function to that function's symbol.
func (image *Image) readImports() map[memory.Addr]string {
	imports := map[memory.Addr]string{}
	symbols, _ := image.file.DynamicSymbols()
	table := slices.Concat(sectionData(image.file, ".rela.plt"), sectionData(image.file, ".rela.dyn"))
	relocations := make([]elf.Rela64, len(table)/memory.SizeOf[elf.Rela64]())
	_ = binary.Read(bytes.NewReader(table), image.file.ByteOrder, relocations) // the size fits
	for _, relocation := range relocations {
		if number := int(elf.R_SYM64(relocation.Info)); 0 < number && number <= len(symbols) {
			imports[image.address(relocation.Off)] = symbols[number-1].Name
		}
	}
	return imports
}

// ImportAt names the function that an entry of the procedure linkage table leads to, or returns "".
func (image *Image) ImportAt(address memory.Addr) string {
	return guarded(func() string {
		const entrySize = 16
		code := address.Bytes(entrySize)
		code = bytes.TrimPrefix(bytes.TrimPrefix(code, endbr64), []byte{0xf2}) // bnd
		displacement, jumps := bytes.CutPrefix(code, []byte{0xff, 0x25})       // jmp [rip+…]
		if !jumps {
			return ""
		}
		next := address + memory.Addr(entrySize-len(displacement)+4)
		return image.imports()[next.Plus(int32(binary.LittleEndian.Uint32(displacement)))]
	})
}

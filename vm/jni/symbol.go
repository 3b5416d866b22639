package jni

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// cFunction is a C function that the machine calls.
type cFunction struct {
	address word
	name    string  // under which it was found, if it was not registered
	symbol  *Symbol // once it has been asked for
}

// Symbol describes a C function.
type Symbol struct {
	Library string // a path; empty for code that is in no file
	// Name is an offset in the library, such as "+0x1139", if the function's symbol has been stripped.
	Name    string
	Address memory.Addr
}

func (s Symbol) String() string {
	if s.Library == "" {
		return s.Name
	}
	return fmt.Sprintf("%s (%s)", s.Name, filepath.Base(s.Library))
}

// SymbolOf describes the C function that a call of a native method would run now.
func (r *Runtime) SymbolOf(method *vm.Method) (Symbol, bool) {
	code := r.bound[method]
	if code == nil && method.IsNative() {
		code = r.lookUp(method)
	}
	if code == nil {
		return Symbol{}, false
	}
	return r.describe(code), true
}

// SymbolAt describes the C function of a native frame.
func (r *Runtime) SymbolAt(t *vm.Thread, frame vm.Frame) (Symbol, bool) {
	if a := r.activationAt(t, frame.Height); a != nil && a.code != nil {
		return r.describe(a.code), true
	}
	return r.SymbolOf(frame.Method)
}

func (r *Runtime) describe(code *cFunction) Symbol {
	if code.symbol != nil {
		return *code.symbol
	}
	path, base := r.process.fileAt(code.address)
	if i := slices.IndexFunc(r.opened, func(l *library) bool { return l.openedAs == path }); i >= 0 {
		path = r.opened[i].path
	}
	s := Symbol{Library: path, Name: fmt.Sprintf("+%#x", code.address-base), Address: code.address.addr()}
	for _, symbol := range readFunctions(path) {
		if word(symbol.Value) == code.address-base {
			s.Name = symbol.Name
		}
	}
	if code.name != "" { // the function may have several
		s.Name = code.name
	}
	code.symbol = &s
	return s
}

// readFunctions lists what it can: a library may be stripped, or deleted once it is loaded.
func readFunctions(path string) []elf.Symbol {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	all, _ := file.Symbols()
	exported, _ := file.DynamicSymbols()
	return slices.DeleteFunc(append(all, exported...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF
	})
}

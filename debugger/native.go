package debugger

import (
	"fmt"

	"example.com/vmdbg/vm"
)

// nativeCode is the C function of a native method that a JNI library implements.
func (s *Session) nativeCode(m Method, loaded *vm.Method) (MachineCode, error) {
	if loaded == nil {
		return MachineCode{}, fmt.Errorf("%s is native, and its class is not loaded yet", m.Short())
	}
	symbol, bound := s.runtime.JNI.SymbolOf(loaded)
	switch {
	case !bound && loaded.Class.IsJDK():
		return MachineCode{}, fmt.Errorf("%s is a native method that vmdbg itself implements, so it has no C function", m.Short())
	case !bound:
		return MachineCode{}, fmt.Errorf("%s is native, and no loaded library has its C function", m.Short())
	}
	code, err := s.cFunctionAt(symbol.Address)
	code.Region.Method = m
	code.Symbol = symbol.Name
	return code, err
}

// cFunctionOf names what a frame runs, if that is in a JNI library.
func (s *Session) cFunctionOf(t *vm.Thread, f vm.Frame) (library, name string) {
	if f.Kind() != vm.NativeFrame {
		return "", ""
	}
	symbol, _ := s.runtime.JNI.SymbolAt(t, f)
	return symbol.Library, symbol.Name
}

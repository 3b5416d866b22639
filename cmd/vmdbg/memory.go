package main

import (
	"os"
	"runtime/debug"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
)

// saveMemoryIfLarge has Go collect twice as often once a program turns out to be large. Go's heap then
// holds mostly classes, which stay, and letting it double would cost a tenth of the process's memory.
// A small program gains more from the time than from the memory.
func saveMemoryIfLarge(machine *vm.Machine, _ *jit.Compiler) {
	const manyClasses, percent = 5000, 50
	if os.Getenv("GOGC") != "" {
		return
	}
	loaded := 0
	machine.Subscribe(vm.Listener{ClassLoaded: func(*vm.Class) {
		loaded++
		if loaded == manyClasses {
			debug.SetGCPercent(percent)
		}
	}})
}

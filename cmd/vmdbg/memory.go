package main

import (
	"os"
	"runtime"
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

// putOffFirstCollection spares the JDK's boot the collections of Go's heap, which would take a sixth
// of its time and free little. The first comes at 16 MiB, and the later ones as usual.
func putOffFirstCollection() {
	const percent = 400 // of the 4 MiB at which Go collects first
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}

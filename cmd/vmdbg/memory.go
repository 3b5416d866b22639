package main

// Go's collector has three paces in turn, unless GOGC sets one: slow during the JDK's boot, then the
// usual one, and quick once the program has turned out to be large.

import (
	"os"
	"runtime"
	"runtime/debug"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
)

// The paces, as percentages by which Go's heap may grow.
const bootPace, usualPace, largeProgramPace = 400, 100, 50

func setCollectorPace(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// putOffFirstCollection spares the JDK's boot the collections of Go's heap, which would take a sixth
// of its time and free little. The first comes at 16 MiB in place of 4.
func putOffFirstCollection() {
	setCollectorPace(bootPace)
	runtime.AddCleanup(new([64]byte), setCollectorPace, usualPace)
}

// saveMemoryIfLarge waits for many classes. Go's heap then holds mostly those, which stay, and letting it
// double would cost a tenth of the process's memory. A small program gains more from the time than from the memory.
func saveMemoryIfLarge(machine *vm.Machine, _ *jit.Compiler) {
	const manyClasses = 5000
	loaded := 0
	machine.Subscribe(vm.Listener{ClassLoaded: func(*vm.Class) {
		loaded++
		if loaded == manyClasses {
			setCollectorPace(largeProgramPace)
		}
	}})
}

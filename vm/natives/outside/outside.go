// Package outside holds the JDK's native methods that reach files, sockets and
// processes. Each turns its arguments into a call on vm/host, and the answer
// into what the JDK's Java code expects. It is not offered as API.
//
// A native that has to wait parks its thread on a watch and then runs again
// from the start, so it must keep no reference across the wait.
//
// Releases of the JDK move natives between classes and add a "0" to their
// names. Each implementation is listed under every name it has had.
package outside

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

// world is the state that one machine's natives share.
type world struct {
	// watches holds what each parked thread waits on, for NativeThread.signal.
	watches     map[nativeThread]host.Ticket
	blocked     map[nativeThread]streamCall
	mountTables map[host.FD]*mountTable
	ipv6        ipv6Support
}

func worldOf(c *vm.Call) *world {
	w := vm.StateOf[world](c)
	if w.watches == nil {
		w.watches = map[nativeThread]host.Ticket{}
		w.blocked = map[nativeThread]streamCall{}
		w.mountTables = map[host.FD]*mountTable{}
	}
	return w
}

// Register adds the natives to a table.
func Register(table vm.Natives) {
	for _, register := range []func(vm.Natives){
		registerFileStreams, registerFileSystem, registerConsole,
		registerUnixDispatcher, registerFileAttributes, registerMounts, registerWatchService,
		registerDispatchers, registerFileChannels, registerMappings, registerSelectors,
		registerNet, registerSocketOptions, registerDatagrams, registerUnixSockets, registerInheritedChannel, registerAttach,
		registerNames, registerInterfaces,
		registerProcesses, registerSystem,
	} {
		register(table)
	}
}

// initializing makes a class's set-up native ready the classes that its other natives instantiate.
func initializing(classes ...string) vm.Native {
	return func(c *vm.Call) error {
		for _, class := range classes {
			if err := c.Initialize(c.BootClass(class)); err != nil {
				return err
			}
		}
		return nil
	}
}

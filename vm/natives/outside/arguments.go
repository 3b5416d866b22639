package outside

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/memory"
)

// noFD is what a closed FileDescriptor holds.
const noFD host.FD = -1

// fdIn returns the number in a FileDescriptor.
func fdIn(c *vm.Call, descriptor heap.Ref) host.FD {
	if descriptor == heap.Null {
		return noFD
	}
	return host.FD(c.IntField(descriptor, "fd"))
}

// fdArg reads a FileDescriptor parameter.
func fdArg(c *vm.Call, i int) host.FD { return fdIn(c, c.Ref(i)) }

// rawFD reads a descriptor passed as an int.
func rawFD(c *vm.Call, i int) host.FD { return host.FD(c.Int(i)) }

// ownFD returns the descriptor of the stream or channel that the call is made on.
func ownFD(c *vm.Call) host.FD { return fdIn(c, c.RefField(c.This(), "fd")) }

func addressArg(c *vm.Call, i int) memory.Addr { return memory.Addr(c.Long(i)) }

// bufferArg views the memory given by an address at i and an int length after it.
func bufferArg(c *vm.Call, i int) []byte { return addressArg(c, i).Bytes(int(c.Int(i + 1))) }

// cString reads a parameter that is the address of a C string.
func cString(c *vm.Call, i int) string { return addressArg(c, i).CString() }

func stringArg(c *vm.Call, i int) string { return platformText(c, c.Ref(i)) }

func returnBytes(c *vm.Call, text string) error { return c.ReturnRef(c.NewBytes([]byte(text))) }

func returnString(c *vm.Call, text string) error { return c.ReturnRef(newPlatformString(c, text)) }

// Package compute holds the JDK's native methods that only calculate:
// compression, checksums, digests and arithmetic. It is not offered as API.
package compute

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// Register adds the natives to a table.
func Register(table vm.Natives) {
	registerChecksums(table)
	registerStrictMath(table)
	registerFMA(table)
	registerDigests(table)
	registerGHASH(table)
	registerMontgomery(table)
	registerInflater(table)
	registerDeflater(table)
}

// A bufferKind is one of the two ways in which java.util.zip passes bytes.
type bufferKind struct {
	name string
	// view returns the bytes that start at parameter i, and the next parameter.
	view func(c *vm.Call, i int) ([]byte, int)
}

var bufferKinds = [...]bufferKind{{"Bytes", arrayRange}, {"Buffer", addressRange}}

func arrayRange(c *vm.Call, i int) ([]byte, int) {
	return c.Bytes(c.Ref(i))[c.Int(i+1):][:c.Int(i+2)], i + 3
}

func addressRange(c *vm.Call, i int) ([]byte, int) {
	return memory.Addr(c.Long(i)).Bytes(int(c.Int(i + 1))), i + 2
}

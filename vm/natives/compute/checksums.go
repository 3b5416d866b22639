package compute

import (
	"hash/crc32"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/natives/internal/adler"
)

func registerChecksums(table vm.Natives) {
	registerChecksum(table, "java/util/zip/Adler32", "", adler.Update)
	registerChecksum(table, "java/util/zip/CRC32", "0", func(sum uint32, b []byte) uint32 {
		return crc32.Update(sum, crc32.IEEETable, b)
	})
	registerCRC32C(table)
}

// CRC32C keeps its sum inverted, and names a range by its two ends.
func registerCRC32C(table vm.Natives) {
	add := func(c *vm.Call, b []byte) error {
		return c.ReturnInt(int32(^crc32.Update(^uint32(c.Int(0)), crc32.MakeTable(crc32.Castagnoli), b)))
	}
	table["java/util/zip/CRC32C.updateBytes"] = func(c *vm.Call) error { return add(c, c.Bytes(c.Ref(1))[c.Int(2):c.Int(3)]) }
	table["java/util/zip/CRC32C.updateDirectByteBuffer"] = func(c *vm.Call) error {
		return add(c, memory.Addr(c.Long(1)).Plus(c.Int(2)).Bytes(int(c.Int(3)-c.Int(2))))
	}
}

func registerChecksum(table vm.Natives, class, suffix string, update func(uint32, []byte) uint32) {
	add := func(c *vm.Call, b []byte) error { return c.ReturnInt(int32(update(uint32(c.Int(0)), b))) }
	table[class+".update"] = func(c *vm.Call) error { return add(c, []byte{byte(c.Int(1))}) }
	table[class+".updateBytes"+suffix] = func(c *vm.Call) error {
		b, _ := arrayRange(c, 1)
		return add(c, b)
	}
	table[class+".updateByteBuffer"+suffix] = func(c *vm.Call) error {
		return add(c, memory.Addr(c.Long(1)).Plus(c.Int(2)).Bytes(int(c.Int(3))))
	}
}

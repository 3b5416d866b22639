package compute

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/natives/internal/deflate"
)

func registerDeflater(table vm.Natives) {
	of := streamOf[deflate.Deflater]
	const class = "java/util/zip/Deflater."
	table[class+"init"] = func(c *vm.Call) error {
		if level := c.Int(0); level < -1 || level > 9 {
			return c.Throw("java/lang/IllegalArgumentException", "the compression level must be from -1 to 9")
		}
		return c.ReturnLong(addStream(c, deflate.New(settings(c.Int(0), c.Int(1)), c.Bool(2))))
	}
	table[class+"reset"] = func(c *vm.Call) error {
		of(c).Reset()
		return nil
	}
	table[class+"end"] = endStream[deflate.Deflater]
	table[class+"getAdler"] = func(c *vm.Call) error { return c.ReturnInt(int32(of(c).Adler())) }
	registerDictionary(table, class, func(c *vm.Call, dictionary []byte) bool { return of(c).SetDictionary(dictionary) })
	for _, from := range bufferKinds {
		for _, to := range bufferKinds {
			table[class+"deflate"+from.name+to.name] = func(c *vm.Call) error {
				in, next := from.view(c, 1)
				out, next := to.view(c, next)
				z, flush, change := of(c), deflate.Flush(c.Int(next)), c.Int(next+1)
				if change&1 != 0 { // the other bits hold the new strategy and level
					z.Configure(settings(change>>3, change>>1&3))
				}
				read, written := z.Deflate(in, out, flush)
				return c.ReturnLong(progress(read, written, z.Finished()))
			}
		}
	}
}

func settings(level, strategy int32) deflate.Settings {
	const huffmanOnly = 2
	return deflate.Settings{Level: int(level), HuffmanOnly: strategy == huffmanOnly}
}

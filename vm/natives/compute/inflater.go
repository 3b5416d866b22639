package compute

import (
	"math"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/natives/internal/inflate"
)

func registerInflater(table vm.Natives) {
	of := streamOf[inflate.Inflater]
	const class = "java/util/zip/Inflater."
	table[class+"init"] = func(c *vm.Call) error {
		z := new(inflate.Inflater)
		z.Reset(c.Bool(0))
		return c.ReturnLong(addStream(c, z))
	}
	table[class+"reset"] = func(c *vm.Call) error {
		z := of(c)
		z.Reset(z.Raw())
		return nil
	}
	table[class+"end"] = endStream[inflate.Inflater]
	table[class+"getAdler"] = func(c *vm.Call) error { return c.ReturnInt(int32(of(c).Adler())) }
	registerDictionary(table, class, func(c *vm.Call, dictionary []byte) bool { return of(c).SetDictionary(dictionary) })
	for _, from := range bufferKinds {
		for _, to := range bufferKinds {
			table[class+"inflate"+from.name+to.name] = func(c *vm.Call) error {
				in, next := from.view(c, 1)
				out, _ := to.view(c, next)
				return inflateInto(c, of(c), in, out)
			}
		}
	}
}

func inflateInto(c *vm.Call, z *inflate.Inflater, in, out []byte) error {
	read, written, err := z.Inflate(in, out)
	if err != nil {
		c.SetIntField(c.This(), "inputConsumed", int32(read))
		c.SetIntField(c.This(), "outputConsumed", int32(written))
		return c.Throw("java/util/zip/DataFormatException", err.Error())
	}
	packed := progress(read, written, z.Finished())
	if z.NeedsDictionary() {
		packed |= math.MinInt64
	}
	return c.ReturnLong(packed)
}

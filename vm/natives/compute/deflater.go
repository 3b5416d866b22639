package compute

import (
	"math"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/natives/internal/deflate"
	"example.com/vmdbg/vm/natives/internal/pinneddeflate"
)

// A compressor is what the deflaters of all versions of the rules have in common.
type compressor interface {
	Reset()
	Adler() uint32
	Finished() bool
	SetDictionary(dictionary []byte) bool
	Deflate(in, out []byte, flush deflate.Flush) (read, written int)
}

// A deflater is the stream behind a java.util.zip.Deflater.
type deflater struct{ compressor }

// A spareDeflater is the last that has ended, or nil. Making a hash table takes longer than
// compressing a short text.
type spareDeflater struct{ *deflate.Deflater }

func registerDeflater(table vm.Natives) {
	of := streamOf[deflater]
	const class = "java/util/zip/Deflater."
	table[class+"init"] = newDeflater
	table[class+"reset"] = func(c *vm.Call) error {
		of(c).Reset()
		return nil
	}
	table[class+"end"] = func(c *vm.Call) error {
		vm.StateOf[spareDeflater](c).Deflater, _ = of(c).compressor.(*deflate.Deflater)
		return endStream[deflater](c)
	}
	table[class+"getAdler"] = func(c *vm.Call) error { return c.ReturnInt(int32(of(c).Adler())) }
	registerDictionary(table, class, func(c *vm.Call, dictionary []byte) bool { return of(c).SetDictionary(dictionary) })
	for _, from := range bufferKinds {
		for _, to := range bufferKinds {
			table[class+"deflate"+from.name+to.name] = func(c *vm.Call) error {
				in, next := from.view(c, 1)
				out, next := to.view(c, next)
				return c.ReturnLong(of(c).deflate(in, out, deflate.Flush(c.Int(next)), settingsChange(c.Int(next+1))))
			}
		}
	}
}

func newDeflater(c *vm.Call) error {
	settings, raw := deflate.Settings{Level: int(c.Int(0)), Strategy: deflate.Strategy(c.Int(1))}, c.Bool(2)
	if settings.Level < -1 || settings.Level > 9 {
		return c.Throw("java/lang/IllegalArgumentException", "the compression level must be from -1 to 9")
	}
	if !c.Rules().OwnDeflater {
		return c.ReturnLong(addStream(c, &deflater{pinneddeflate.New(settings, raw)}))
	}
	spare := vm.StateOf[spareDeflater](c)
	z := spare.Deflater
	spare.Deflater = nil
	if z == nil {
		z = deflate.New(settings, raw)
	} else {
		z.Reuse(settings, raw)
	}
	return c.ReturnLong(addStream(c, &deflater{z}))
}

// A settingsChange is how Java passes on a call of setLevel or setStrategy.
type settingsChange int32

func (s settingsChange) isWanted() bool { return s&1 != 0 }

func (s settingsChange) settings() deflate.Settings {
	return deflate.Settings{Level: int(s >> 3), Strategy: deflate.Strategy(s >> 1 & 3)}
}

// changeIsPending in a result has Java ask for the same settings again.
const changeIsPending = math.MinInt64

func (d *deflater) deflate(in, out []byte, flush deflate.Flush, change settingsChange) int64 {
	if change.isWanted() {
		switch z := d.compressor.(type) {
		case *pinneddeflate.Deflater:
			z.Configure(change.settings())
		case *deflate.Deflater:
			// As under java, a call that changes the settings does nothing else.
			read, written, done := z.Configure(change.settings(), in, out)
			if !done {
				return progress(read, written, false) | changeIsPending
			}
			return progress(read, written, false)
		}
	}
	read, written := d.Deflate(in, out, flush)
	return progress(read, written, d.Finished())
}

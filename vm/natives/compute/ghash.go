package compute

// GHASH authenticates AES-GCM (NIST SP 800-38D). The JDK's Java multiplies in its field one bit at a
// time, which costs several times what the cipher does.

import (
	"encoding/binary"
	"math/bits"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func registerGHASH(table vm.Natives) {
	table["com/sun/crypto/provider/GHASH.processBlocks"] = ghashBlocks
}

// ghashBlocks takes bytes, an offset and a count of blocks that the JDK has checked, then the state and the key.
func ghashBlocks(c *vm.Call) error {
	const blockBytes = 16
	data := c.Bytes(c.Ref(0))[c.Int(1):][:blockBytes*c.Int(2)]
	state := heap.Elements[uint64](c.Heap, c.Ref(3))
	keyWords := heap.Elements[uint64](c.Heap, c.Ref(4))
	key := polynomialOf(keyWords[0], keyWords[1])
	for ; len(data) > 0; data = data[blockBytes:] {
		sum := polynomialOf(state[0]^binary.BigEndian.Uint64(data), state[1]^binary.BigEndian.Uint64(data[8:]))
		product := sum.times(key)
		state[0] = bits.Reverse64(product.low)
		state[1] = bits.Reverse64(product.high)
	}
	return nil
}

// A polynomial over GF(2) has the coefficient of x^i in bit i.
type polynomial struct{ low, high uint64 }

// polynomialOf reads the two halves of a block, whose first bit is the constant term.
func polynomialOf(first, second uint64) polynomial {
	return polynomial{bits.Reverse64(first), bits.Reverse64(second)}
}

// times multiplies by Karatsuba's method, modulo x^128 + x^7 + x^2 + x + 1.
func (p polynomial) times(q polynomial) polynomial {
	lower := carrylessProduct(p.low, q.low)
	upper := carrylessProduct(p.high, q.high)
	middle := carrylessProduct(p.low^p.high, q.low^q.high).plus(lower).plus(upper)
	lower.high ^= middle.low
	upper.low ^= middle.high

	top := reduced(upper.high)
	lower.high ^= top.low
	return lower.plus(reduced(upper.low ^ top.high))
}

func (p polynomial) plus(q polynomial) polynomial { return polynomial{p.low ^ q.low, p.high ^ q.high} }

// reduced is a word times x^128.
func reduced(w uint64) polynomial {
	return polynomial{w ^ w<<1 ^ w<<2 ^ w<<7, w>>63 ^ w>>62 ^ w>>57}
}

// carrylessProduct uses the ordinary multiplication on every fifth bit, which leaves room for the carries.
func carrylessProduct(x, y uint64) (product polynomial) {
	const fifths = 0x1084210842108421
	xs := [5]uint64{x & fifths, x & (fifths << 1), x & (fifths << 2), x & (fifths << 3), x & (fifths >> 1)}
	ys := [5]uint64{y & fifths, y & (fifths << 1), y & (fifths << 2), y & (fifths << 3), y & (fifths >> 1)}
	// The upper word starts at bit 64, so its bits of one residue lie one place further on.
	masks := [6]uint64{fifths, fifths << 1, fifths << 2, fifths << 3, fifths >> 1, fifths}
	for residue := range 5 {
		sum := wideProduct(xs[0], ys[0]).plus(wideProduct(xs[1], ys[4])).plus(wideProduct(xs[2], ys[3]))
		sum = sum.plus(wideProduct(xs[3], ys[2])).plus(wideProduct(xs[4], ys[1]))
		product.low |= sum.low & masks[residue]
		product.high |= sum.high & masks[residue+1]
		ys = [5]uint64{ys[1], ys[2], ys[3], ys[4], ys[0]}
	}
	return product
}

func wideProduct(x, y uint64) polynomial {
	high, low := bits.Mul64(x, y)
	return polynomial{low, high}
}

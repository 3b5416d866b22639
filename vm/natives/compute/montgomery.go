package compute

// Montgomery's multiplication is the inner step of BigInteger.modPow. The JDK has checked the arguments:
// each number is the same even count of ints, most significant first.

import (
	"math/bits"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func registerMontgomery(table vm.Natives) {
	table["java/math/BigInteger.implMontgomeryMultiply"] = func(c *vm.Call) error { return montgomery(c, c.Ref(1), 2) }
	table["java/math/BigInteger.implMontgomerySquare"] = func(c *vm.Call) error { return montgomery(c, c.Ref(0), 1) }
}

// montgomery multiplies the first parameter by a factor. From the parameter rest on come the modulus,
// the count of ints, the negated inverse of the modulus, and the array for the product.
func montgomery(c *vm.Call, factor heap.Ref, rest int) error {
	count := int(c.Int(rest + 1))
	words := func(array heap.Ref) []uint64 {
		ints := heap.Elements[uint32](c.Heap, array)[:count]
		number := make([]uint64, count/2)
		for i := range number {
			number[i] = uint64(ints[count-2*i-2])<<32 | uint64(ints[count-2*i-1])
		}
		return number
	}
	product := c.Ref(rest + 3)
	ints := heap.Elements[uint32](c.Heap, product)
	for i, word := range reducedProduct(words(c.Ref(0)), words(factor), words(c.Ref(rest)), uint64(c.Long(rest+2))) {
		ints[count-2*i-2] = uint32(word >> 32)
		ints[count-2*i-1] = uint32(word)
	}
	return c.ReturnRef(product)
}

// reducedProduct is a*b/R modulo n, where R is 2 to the power of the numbers' width. Their least significant word comes first.
func reducedProduct(a, b, n []uint64, inverse uint64) []uint64 {
	sum := make([]uint64, 2*len(n))
	var overflow uint64
	for i, word := range b {
		part := sum[i:][:len(n)]
		high := addProduct(part, a, word)
		more := addProduct(part, n, part[0]*inverse)
		sum[i+len(n)], overflow = bits.Add64(high, more, overflow)
	}
	result := sum[len(n):]
	for overflow != 0 || !isLess(result, n) {
		var borrow uint64
		for i := range result {
			result[i], borrow = bits.Sub64(result[i], n[i], borrow)
		}
		overflow -= borrow
	}
	return result
}

// addProduct adds x*y to sum, and returns the word that is carried out.
func addProduct(sum, x []uint64, y uint64) (carried uint64) {
	for i, word := range x[:len(sum)] {
		high, low := bits.Mul64(word, y)
		low, carry := bits.Add64(low, sum[i], 0)
		high, _ = bits.Add64(high, 0, carry)
		sum[i], carry = bits.Add64(low, carried, 0)
		carried, _ = bits.Add64(high, 0, carry)
	}
	return carried
}

func isLess(x, y []uint64) bool {
	for i, word := range slices.Backward(x) {
		if word != y[i] {
			return word < y[i]
		}
	}
	return false
}

package strictmath

import (
	"math"
	"slices"
)

// halfPiParts holds pi/2 as three heads of 33 bits, each with the tail that follows it.
var halfPiParts = [3]struct{ head, tail float64 }{
	{1.57079632673412561417e+00, 6.07710050650619224932e-11},
	{6.07710050630396597660e-11, 2.02226624879595063154e-21},
	{2.02226624871116645580e-21, 8.47842766036889956997e-32},
}

// reduce writes a finite x as n*pi/2 + head + tail, with |head| about pi/4 at
// most. Only the last two bits of n count.
func reduce(x float64) (n int32, head, tail float64) {
	high := magnitude(x)
	switch {
	case high <= 0x3fe921fb: // pi/4
		return 0, x, 0
	case high <= 0x413921fb: // 2**19 * pi/2
		n, head, tail = reduceNear(math.Abs(x))
	default:
		n, head, tail = reduceFar(math.Abs(x))
	}
	if x < 0 {
		return -n, -head, -tail
	}
	return n, head, tail
}

// reduceNear subtracts more parts of pi/2 for as long as the leading bits cancel.
func reduceNear(x float64) (n int32, head, tail float64) {
	high := magnitude(x)
	if high < 0x4002d97c { // 3pi/4
		rest, small := x-halfPiParts[0].head, halfPiParts[0].tail
		if high == 0x3ff921fb {
			rest, small = rest-halfPiParts[1].head, halfPiParts[1].tail
		}
		head = rest - small
		return 1, head, (rest - head) - small
	}
	n = int32(mul(x, 6.36619772367581382433e-01) + 0.5)
	turns := float64(n)
	rest, small := x-mul(turns, halfPiParts[0].head), mul(turns, halfPiParts[0].tail)
	head = rest - small
	if n >= 32 || high == magnitude(turns*(math.Pi/2)) {
		for i, tolerated := range [...]int32{16, 49} {
			if high>>20-magnitude(head)>>20 <= tolerated {
				break
			}
			before, part := rest, mul(turns, halfPiParts[i+1].head)
			rest = before - part
			small = mul(turns, halfPiParts[i+1].tail) - ((before - rest) - part)
			head = rest - small
		}
	}
	return n, head, (rest - head) - small
}

const (
	digitBits = 24
	digitMask = 1<<digitBits - 1
)

// twoOverPi holds the fraction of 2/pi in digits of 24 bits.
var twoOverPi = [...]int64{
	0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb, 0xc561b7,
	0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c,
	0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11,
	0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7,
	0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3, 0x91615e,
	0xe61b08, 0x659985, 0x5f14a0, 0x68408d, 0xffd880, 0x4d7327, 0x310606, 0x1556ca, 0x73a8c9, 0x60e27b, 0xc08c6b,
}

// halfPiDigits holds pi/2 in pieces of 24 bits.
var halfPiDigits = [...]float64{
	1.57079625129699707031e+00, 7.54978941586159635335e-08, 5.39030252995776476554e-15,
	3.28200341580791294123e-22, 1.27065575308067607349e-29,
}

// reduceFar multiplies x by just those digits of 2/pi that matter modulo 8
// (Payne and Hanek), and scales the fraction of the product back by pi/2.
func reduceFar(x float64) (n int32, head, tail float64) {
	n, fraction, scale, negative := quarterTurns(x)
	terms := make([]float64, len(fraction))
	for i := range terms {
		for k := 0; k <= i && k < len(halfPiDigits); k++ {
			terms[i] += mul(halfPiDigits[k], math.Ldexp(float64(fraction[i-k]), scale-digitBits*(i-k)))
		}
	}
	for i := len(terms) - 1; i >= 0; i-- {
		head += terms[i]
	}
	tail = terms[0] - head
	for _, term := range terms[1:] {
		tail += term
	}
	if negative {
		return n, -head, -tail
	}
	return n, head, tail
}

// quarterTurns returns the integer nearest to x*2/pi, and the distance to it in
// digits, the first of which counts 2**scale.
func quarterTurns(x float64) (n int32, fraction []int64, scale int, negative bool) {
	exponent := int(magnitude(x)>>20) - 1023 - (digitBits - 1)
	mantissa := int64(math.Float64bits(x)&(1<<52-1) | 1<<52)
	digits := [3]int64{mantissa >> 29, mantissa >> 5 & digitMask, mantissa & 31 << 19}
	skipped := max((exponent-3)/digitBits, 0)
	scale = exponent - digitBits*(skipped+1)

	const leastDigits = 5
	for count := leastDigits; ; {
		// The first place stays empty, to take the carry.
		product := make([]int64, count+1)
		for i := count; i > 0; i-- {
			for j, digit := range digits {
				if at := skipped + i - 1 - j; at >= 0 {
					product[i] += digit * twoOverPi[at]
				}
			}
			product[i-1], product[i] = product[i]>>digitBits, product[i]&digitMask
		}
		n, negative = splitAtPoint(product, scale+digitBits)
		// Unless enough digits have survived cancellation, go further.
		first := slices.IndexFunc(product, func(digit int64) bool { return digit != 0 })
		missing := leastDigits - len(product[first:])
		if missing <= 0 {
			return n, product, scale + digitBits, negative
		}
		count += missing
	}
}

// splitAtPoint rounds a number, whose first digit counts 2**scale, to the nearest
// integer. It leaves the distance in digits, and reports whether it rounded up.
func splitAtPoint(digits []int64, scale int) (n int32, up bool) {
	fractionBits := func(i int) int { return min(max(digitBits*i-scale, 0), digitBits) }
	for i := range digits {
		if weight := scale - digitBits*i; weight >= 0 {
			n += int32(digits[i] << weight & 7)
		} else {
			n += int32(digits[i] >> -weight & 7)
			up = up || -weight <= digitBits && digits[i]>>(-weight-1)&1 != 0
		}
	}
	borrow := int64(0)
	for i := len(digits) - 1; i >= 0; i-- {
		if up {
			digits[i] = borrow - digits[i]
			borrow = digits[i] >> digitBits
		}
		digits[i] &= 1<<fractionBits(i) - 1
	}
	if up {
		n++
	}
	return n, up
}

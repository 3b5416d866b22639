// Package strictmath computes the functions that java.lang.StrictMath leaves to
// native code on JDK 17. It is not offered as API.
//
// Java defines their results as those of the fdlibm algorithms, bit for bit, so
// the coefficients, the thresholds and the order of every rounding are fixed;
// package math agrees only to within a unit in the last place. Thresholds are
// given as the high 32 bits of a magnitude, which is how they are defined.
//
// Go may fuse a product into a sum and skip a rounding. Every inexact product
// that is then added goes through mul, which forbids that.
package strictmath

import "math"

func mul(a, b float64) float64 { return float64(a * b) }

// poly evaluates c[0] + x*(c[1] + x*(...)).
func poly(x float64, c ...float64) float64 {
	sum := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		sum = c[i] + mul(x, sum)
	}
	return sum
}

// xPoly evaluates x*(c[0] + x*(...)).
func xPoly(x float64, c ...float64) float64 { return mul(x, poly(x, c...)) }

// magnitude returns the high word of |x|.
func magnitude(x float64) int32 { return int32(math.Float64bits(x)>>32) & math.MaxInt32 }

func fromHigh(high int32) float64 { return math.Float64frombits(uint64(uint32(high)) << 32) }

// addExponent multiplies a normal x by 2**k, where the result is normal too.
func addExponent(x float64, k int32) float64 {
	return math.Float64frombits(math.Float64bits(x) + uint64(k)<<52)
}

// odd gives the value of an odd function at x from its value at |x|.
func odd(x, value float64) float64 {
	if math.Signbit(x) {
		return -value
	}
	return value
}

const (
	highOne      = 0x3ff00000
	highHalf     = 0x3fe00000
	highInfinity = 0x7ff00000
	highFraction = 0x000fffff
)

package strictmath

import "math"

// Sin returns the sine of x.
func Sin(x float64) float64 { return shiftedSin(x, 0) }

// Cos returns the cosine of x.
func Cos(x float64) float64 { return shiftedSin(x, 1) }

// shiftedSin returns the sine of x + quarters*pi/2.
func shiftedSin(x float64, quarters int32) float64 {
	if magnitude(x) >= highInfinity {
		return math.NaN()
	}
	n, head, tail := reduce(x)
	var value float64
	if (n+quarters)&1 == 0 {
		value = smallSin(head, tail, head != x)
	} else {
		value = smallCos(head, tail)
	}
	if (n+quarters)&2 != 0 {
		return -value
	}
	return value
}

func smallSin(x, tail float64, reduced bool) float64 {
	if magnitude(x) < 0x3e400000 { // 2**-27
		return x
	}
	const first = -1.66666666666666324348e-01
	square := x * x
	cube := square * x
	rest := poly(square, 8.33333333332248946124e-03, -1.98412698298579493134e-04, 2.75573137070700676789e-06,
		-2.50507602534068634195e-08, 1.58969099521155010221e-10)
	if !reduced {
		return x + mul(cube, first+mul(square, rest))
	}
	return x - ((mul(square, 0.5*tail-mul(cube, rest)) - tail) - mul(cube, first))
}

func smallCos(x, tail float64) float64 {
	high := magnitude(x)
	if high < 0x3e400000 { // 2**-27
		return 1
	}
	square := x * x
	rest := xPoly(square, 4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05,
		-2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11)
	// An exact amount is taken from both 1 and x*x/2, to keep their difference accurate.
	shift := 0.0
	if high > 0x3fe90000 {
		shift = 0.28125
	} else if high >= 0x3fd33333 { // 0.3
		shift = fromHigh(high - 2<<20)
	}
	return (1 - shift) - ((mul(0.5, square) - shift) - (mul(square, rest) - mul(x, tail)))
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if magnitude(x) >= highInfinity {
		return math.NaN()
	}
	n, head, tail := reduce(x)
	inverted := n&1 != 0
	high := magnitude(head)
	switch {
	case high < 0x3e300000 && inverted: // 2**-28
		return negativeInverse(head, tail)
	case high < 0x3e300000:
		return head
	case high >= 0x3fe59428: // 0.6744
		return odd(head, tanNearQuarterPi(math.Abs(head), odd(head, tail), inverted))
	case inverted:
		return negativeInverse(head, tanExcess(head, tail))
	}
	return head + tanExcess(head, tail)
}

// tanExcess returns tan(x+tail) - x.
func tanExcess(x, tail float64) float64 {
	square := x * x
	fourth, cube := square*square, square*x
	evens := poly(fourth, 1.33333333333201242699e-01, 2.18694882948595424599e-02, 3.59207910759131235356e-03,
		5.88041240820264096874e-04, 7.81794442939557092300e-05, -1.85586374855275456654e-05)
	odds := poly(fourth, 5.39682539762260521377e-02, 8.86323982359930005737e-03, 1.45620945432529025516e-03,
		2.46463134818469906812e-04, 7.14072491382608190305e-05, 2.59073051863633712884e-05)
	return tail + mul(square, mul(cube, evens+mul(square, odds))+tail) + mul(3.33333333333334091986e-01, cube)
}

func tanNearQuarterPi(x, tail float64, inverted bool) float64 {
	x = (math.Pi/4 - x) + (3.06161699786838301793e-17 - tail)
	excess := tanExcess(x, 0)
	tangent, unit := x+excess, 1.0
	if inverted {
		unit = -1
	}
	return unit - 2*(x-(tangent*tangent/(tangent+unit)-excess))
}

// negativeInverse returns -1/(x+tail), corrected by the error of the division.
func negativeInverse(x, tail float64) float64 {
	sum := x + tail
	short := truncate(sum)
	inverse := -1 / sum
	shortInverse := truncate(inverse)
	return shortInverse + mul(inverse, (1+mul(shortInverse, short))+mul(shortInverse, tail-(short-x)))
}

// truncate keeps the high word of x, so that products of such numbers are exact.
func truncate(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ math.MaxUint32) }

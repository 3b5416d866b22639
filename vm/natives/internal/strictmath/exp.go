package strictmath

import "math"

const largestExponent = 7.09782712893383973096e+02

// reduceByLn2 writes x as k*log(2) + head - tail, with head at most about log(2)/2.
func reduceByLn2(x float64) (k int32, head, tail float64) {
	high := magnitude(x)
	switch {
	case high <= 0x3fd62e42: // log(2)/2
		return 0, x, 0
	case high < 0x3ff0a2b2: // 3*log(2)/2
		k = int32(odd(x, 1))
	default:
		k = int32(mul(math.Log2E, x) + odd(x, 0.5))
	}
	return k, x - mul(float64(k), ln2Head), mul(float64(k), ln2Tail)
}

// exp serves the hyperbolic functions, for x from log(2)/2 up to largestExponent.
func exp(x float64) float64 {
	k, head, tail := reduceByLn2(x)
	r := head - tail
	c := r - xPoly(r*r, 1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
		-1.65339022054652515390e-06, 4.13813679705723846039e-08)
	return addExponent(1-((tail-r*c/(2-c))-head), k)
}

// Expm1 returns e**x - 1.
func Expm1(x float64) float64 {
	high := magnitude(x)
	switch {
	case math.IsNaN(x), high < 0x3c900000: // 2**-54
		return x
	case x > largestExponent:
		return math.Inf(1)
	case x < 0 && high >= 0x4043687a: // 56*log(2)
		return -1
	}
	k, head, tail := reduceByLn2(x)
	r := head - tail
	half := mul(0.5, r)
	halfSquare := mul(r, half)
	series := poly(halfSquare, 1, -3.33333333333331316428e-02, 1.58730158725481460165e-03, -7.93650757867487942473e-05,
		4.00821782732936239552e-06, -2.01099218183624371326e-07)
	t := 3 - mul(series, half)
	e := mul(halfSquare, (series-t)/(6-mul(r, t)))
	if k == 0 {
		return r - (mul(r, e) - halfSquare)
	}
	lost := (head - r) - tail
	return scaleExpm1(k, r, (mul(r, e-lost)-lost)-halfSquare)
}

// scaleExpm1 returns 2**k * (1+r-e) - 1, in whichever order loses least.
func scaleExpm1(k int32, r, e float64) float64 {
	switch {
	case k == -1:
		return 0.5*(r-e) - 0.5
	case k == 1 && r < -0.25:
		return -2 * (e - (r + 0.5))
	case k == 1:
		return 1 + 2*(r-e)
	case k < 0 || k > 56:
		return addExponent(1-(e-r), k) - 1
	case k < 20:
		return addExponent((1-addExponent(1, -k))-(e-r), k)
	}
	return addExponent((r-(e+addExponent(1, -k)))+1, k)
}

// highTwentyTwo is where e**-x stops mattering beside e**x.
const highTwentyTwo = 0x40360000

// halfExp returns e**x / 2 for a large x, even where e**x overflows.
func halfExp(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case magnitude(x) < 0x40862e42:
		return 0.5 * exp(x)
	case math.Float64bits(x) <= 0x408633ce8fb9f87d:
		root := exp(0.5 * x)
		return 0.5 * root * root
	}
	return math.Inf(1)
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	high, size := magnitude(x), math.Abs(x)
	switch {
	case high < 0x3e300000: // 2**-28
		return x
	case high >= highTwentyTwo:
		return odd(x, halfExp(size))
	}
	t := Expm1(size)
	if high < highOne {
		return odd(x, 0.5*(2*t-t*t/(t+1)))
	}
	return odd(x, 0.5*(t+t/(t+1)))
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	high, size := magnitude(x), math.Abs(x)
	switch {
	case high < 0x3fd62e43: // log(2)/2
		t := Expm1(size)
		return 1 + t*t/(2*(1+t))
	case high < highTwentyTwo:
		t := exp(size)
		return 0.5*t + 0.5/t
	default:
		return halfExp(size)
	}
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	high, size := magnitude(x), math.Abs(x)
	switch {
	case math.IsNaN(x), high < 0x3c800000: // 2**-55
		return x
	case high < highOne:
		t := Expm1(-2 * size)
		return odd(x, -t/(t+2))
	case high < highTwentyTwo:
		return odd(x, 1-2/(Expm1(2*size)+2))
	}
	return odd(x, 1)
}

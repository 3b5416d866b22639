package strictmath

import "math"

// ln2Head has enough trailing zeros for its product with any exponent to be exact.
const (
	ln2Head = 6.93147180369123816490e-01
	ln2Tail = 1.90821492927058770002e-10
)

// The coefficients of log((1+s)/(1-s))/s - 2 in powers of s*s.
const (
	log1 = 6.666666666666735130e-01
	log2 = 3.999999999940941908e-01
	log3 = 2.857142874366239149e-01
	log4 = 2.222219843214978396e-01
	log5 = 1.818357216161805012e-01
	log6 = 1.531383769920937332e-01
	log7 = 1.479819860511658591e-01
)

// split writes a positive finite x as m * 2**k, with m from 1 up to 2.
func split(x float64) (m float64, k int32) {
	fraction, exponent := math.Frexp(x)
	return 2 * fraction, int32(exponent) - 1
}

func isPositiveFinite(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	m, exponent := split(x)
	fraction := magnitude(m) & highFraction
	if fraction >= 0x6a09c { // sqrt(2)
		m, exponent = m/2, exponent+1
	}
	f, k := m-1, float64(exponent)
	head, tail := mul(k, ln2Head), mul(k, ln2Tail)
	if (fraction+2)&highFraction < 3 { // |f| < 2**-20
		return head - ((mul(f*f, 0.5-mul(1.0/3, f)) - tail) - f)
	}
	s := f / (2 + f)
	square := s * s
	fourth := square * square
	series := mul(square, poly(fourth, log1, log3, log5, log7)) + xPoly(fourth, log2, log4, log6)
	if fraction >= 0x6147a && fraction <= 0x6b851 {
		halfSquare := mul(0.5*f, f)
		return head - ((halfSquare - (mul(s, halfSquare+series) + tail)) - f)
	}
	return head - ((mul(s, f-series) - tail) - f)
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	m, exponent := split(x)
	if exponent < 0 {
		m, exponent = m/2, exponent+1
	}
	k := float64(exponent)
	return (mul(k, 3.69423907715893078616e-13) + mul(4.34294481903251816668e-01, Log(m))) + mul(k, 3.01029995663611771306e-01)
}

// Log1p returns the natural logarithm of 1+x.
func Log1p(x float64) float64 {
	high := magnitude(x)
	switch {
	case !isPositiveFinite(1 + x):
		return math.Log(1 + x)
	case high < 0x3c900000: // 2**-54
		return x
	case high < 0x3e200000: // 2**-29
		return x - mul(x*x, 0.5)
	case x > 0 && high < 0x3fda827a, x < 0 && high <= 0x3fd2bec3: // 1+x is within a factor sqrt(2) of 1
		return logNearOne(x, 0, 0, false)
	}
	sum, lost := x, 0.0
	if high < 0x43400000 { // 2**53
		sum = 1 + x
		if sum >= 2 {
			lost = (1 - (sum - x)) / sum
		} else {
			lost = (x - (sum - 1)) / sum
		}
	}
	m, exponent := split(sum)
	fraction := magnitude(m) & highFraction
	if fraction >= 0x6a09e { // sqrt(2)
		m, exponent, fraction = m/2, exponent+1, (highFraction+1-fraction)>>2
	}
	if exponent == 0 {
		lost = 0
	}
	return logNearOne(m-1, float64(exponent), lost, fraction == 0)
}

// logNearOne returns log(1+f) + k*log(2) + lost.
func logNearOne(f, k, lost float64, tiny bool) float64 {
	head, tail, halfSquare := mul(k, ln2Head), mul(k, ln2Tail)+lost, mul(0.5*f, f)
	if tiny {
		return head - ((mul(halfSquare, 1-mul(2.0/3, f)) - tail) - f)
	}
	s := f / (2 + f)
	series := xPoly(s*s, log1, log2, log3, log4, log5, log6, log7)
	return head - ((halfSquare - (mul(s, halfSquare+series) + tail)) - f)
}

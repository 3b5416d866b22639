package strictmath

import "math"

const (
	halfPiTail = 6.12323399573676603587e-17
	piTail     = 1.2246467991473531772e-16
)

// asinRatio approximates (asin(x) - x) / x from x*x.
func asinRatio(square float64) float64 {
	return xPoly(square, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05) /
		poly(square, 1, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01,
			7.70381505559019352791e-02)
}

// splitRoot returns the square root of x as a short head and a correction.
func splitRoot(x float64) (root, head, correction float64) {
	root = math.Sqrt(x)
	head = truncate(root)
	return root, head, (x - mul(head, head)) / (root + head)
}

// Asin returns the arc sine of x.
func Asin(x float64) float64 {
	high, size := magnitude(x), math.Abs(x)
	switch {
	case size == 1:
		return x * (math.Pi / 2)
	case high >= highOne:
		return math.NaN()
	case high < 0x3e400000: // 2**-27
		return x
	case high < highHalf:
		return x + mul(x, asinRatio(x*x))
	}
	half := mul(1-size, 0.5)
	root, head, correction := splitRoot(half)
	if high >= 0x3fef3333 { // 0.975
		return odd(x, math.Pi/2-(2*(root+mul(root, asinRatio(half)))-halfPiTail))
	}
	small := mul(2*root, asinRatio(half)) - (halfPiTail - 2*correction)
	return odd(x, math.Pi/4-(small-(math.Pi/4-2*head)))
}

// Acos returns the arc cosine of x.
func Acos(x float64) float64 {
	high := magnitude(x)
	switch {
	case x == 1:
		return 0
	case x == -1:
		return math.Pi
	case high >= highOne:
		return math.NaN()
	case high <= 0x3c600000: // 2**-57
		return math.Pi / 2
	case high < highHalf:
		return math.Pi/2 - (x - (halfPiTail - mul(x, asinRatio(x*x))))
	}
	half := mul(1-math.Abs(x), 0.5)
	root, head, correction := splitRoot(half)
	if x < 0 {
		return math.Pi - 2*(root+(mul(asinRatio(half), root)-halfPiTail))
	}
	return 2 * (head + (mul(asinRatio(half), root) + correction))
}

// atanShortfall approximates x - atan(x) for a small x.
func atanShortfall(x float64) float64 {
	square := x * x
	fourth := square * square
	evens := mul(square, poly(fourth, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02))
	odds := xPoly(fourth, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
		-5.83357013379057348645e-02, -3.65315727442169155270e-02)
	return mul(x, evens+odds)
}

// Atan returns the arc tangent of x.
func Atan(x float64) float64 {
	// The angle is measured from that of 1/2, 1, 3/2 or infinity, whichever is near.
	var offset, head, tail float64
	high, size := magnitude(x), math.Abs(x)
	switch {
	case math.IsNaN(x), high < 0x3e200000: // 2**-29
		return x
	case high >= 0x44100000: // 2**66
		return odd(x, math.Pi/2)
	case high < 0x3fdc0000: // 7/16
		return x - atanShortfall(x)
	case high < 0x3fe60000: // 11/16
		offset, head, tail = (2*size-1)/(2+size), 4.63647609000806093515e-01, 2.26987774529616870924e-17
	case high < 0x3ff30000: // 19/16
		offset, head, tail = (size-1)/(size+1), math.Pi/4, 3.06161699786838301793e-17
	case high < 0x40038000: // 39/16
		offset, head, tail = (size-1.5)/(1+mul(1.5, size)), 9.82793723247329054082e-01, 1.39033110312309984516e-17
	default:
		offset, head, tail = -1/size, math.Pi/2, halfPiTail
	}
	return odd(x, head-((atanShortfall(offset)-tail)-offset))
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	switch {
	case x == 1:
		return Atan(y)
	case x == 0 || y == 0 || magnitude(x) >= highInfinity || magnitude(y) >= highInfinity:
		return math.Atan2(y, x) // NaN or a multiple of pi/4
	}
	var angle float64
	steepness := (magnitude(y) - magnitude(x)) >> 20
	switch {
	case steepness > 60:
		angle = math.Pi / 2
	case x > 0 || steepness >= -60:
		angle = Atan(math.Abs(y / x))
	}
	if x < 0 {
		angle = math.Pi - (angle - piTail)
	}
	return odd(y, angle)
}

package compute

import (
	"math"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
)

func registerFMA(table vm.Natives) {
	table["java/lang/Math.fma(DDD)D"] = func(c *vm.Call) error { return c.ReturnDouble(math.FMA(c.Double(0), c.Double(1), c.Double(2))) }
	table["java/lang/Math.fma(FFF)F"] = func(c *vm.Call) error {
		return c.Return(interp.FloatSlot(fmaOfFloats(c.Float(0), c.Float(1), c.Float(2))))
	}
}

// fmaOfFloats works in doubles, where the product is exact. A sum that is not exact is rounded to the
// odd neighbour, so that rounding it again cannot take it for a tie.
func fmaOfFloats(x, y, z float32) float32 {
	product, addend := float64(float64(x)*float64(y)), float64(z)
	sum := product + addend
	taken := sum - product
	lost := (product - (sum - taken)) + (addend - taken)
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

package compute

import (
	"math"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/natives/internal/strictmath"
)

// registerStrictMath serves JDK 17; later releases have these functions in Java, where only sqrt is an intrinsic.
func registerStrictMath(table vm.Natives) {
	const class = "java/lang/StrictMath."
	for name, f := range map[string]func(float64) float64{
		"sin": strictmath.Sin, "cos": strictmath.Cos, "tan": strictmath.Tan,
		"asin": strictmath.Asin, "acos": strictmath.Acos, "atan": strictmath.Atan,
		"sinh": strictmath.Sinh, "cosh": strictmath.Cosh, "tanh": strictmath.Tanh,
		"log": strictmath.Log, "log10": strictmath.Log10, "log1p": strictmath.Log1p,
		"expm1": strictmath.Expm1, "sqrt": math.Sqrt,
	} {
		table[class+name] = func(c *vm.Call) error { return c.ReturnDouble(f(c.Double(0))) }
	}
	for name, f := range map[string]func(x, y float64) float64{"atan2": strictmath.Atan2, "IEEEremainder": math.Remainder} {
		table[class+name] = func(c *vm.Call) error { return c.ReturnDouble(f(c.Double(0), c.Double(1))) }
	}
}

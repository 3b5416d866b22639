package strictmath

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os/exec"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func unary(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// functions are in the order in which Oracle.java writes them.
var functions = []struct {
	name string
	f    func(x, y float64) float64
}{
	{"sin", unary(Sin)}, {"cos", unary(Cos)}, {"tan", unary(Tan)},
	{"asin", unary(Asin)}, {"acos", unary(Acos)}, {"atan", unary(Atan)},
	{"log", unary(Log)}, {"log10", unary(Log10)}, {"log1p", unary(Log1p)}, {"expm1", unary(Expm1)},
	{"sinh", unary(Sinh)}, {"cosh", unary(Cosh)}, {"tanh", unary(Tanh)},
	{"atan2", Atan2}, {"remainder", math.Remainder},
}

// arguments returns pairs, crowded where the algorithms change branch or cancel digits.
func arguments() []float64 {
	special := []float64{0, 0.5, 1, 2, 3, 22, 709.78, 710.4, 1e22, math.Ldexp(6381956970095103, 797),
		math.Pi, math.MaxFloat64, math.SmallestNonzeroFloat64, math.Inf(1), math.NaN()}
	var pairs []float64
	for _, x := range special {
		for _, y := range special {
			pairs = append(pairs, x, y, -x, y, x, -y, -x, -y)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	near := func(x float64) float64 { return x * (1 + math.Ldexp(random.NormFloat64(), -random.IntN(60))) }
	kinds := []func() float64{
		func() float64 { return math.Float64frombits(random.Uint64()) },
		func() float64 { return math.Ldexp(random.Float64(), random.IntN(100)-60) },
		func() float64 { return random.Float64() * 3 },
		func() float64 { return random.Float64() * 720 },
		func() float64 { return near(float64(random.Int64N(2<<random.IntN(40))) * (math.Pi / 2)) },
		func() float64 {
			return near(math.Ldexp(math.Sqrt(float64(1+random.IntN(2))), random.IntN(5)-2)) - float64(random.IntN(2))
		},
	}
	for range 2 * 100_000 {
		pairs = append(pairs, kinds[random.IntN(len(kinds))]()*float64(1-2*random.IntN(2)))
	}
	return pairs
}

func TestAgreesWithJavaBitForBit(t *testing.T) {
	pairs := arguments()
	input, _ := binary.Append(nil, binary.BigEndian, pairs)
	java := exec.CommandContext(t.Context(), javatest.JDK(t, 17).Tool("java"), "-XX:TieredStopAtLevel=1", "testdata/Oracle.java")
	java.Stdin = bytes.NewReader(input)
	output, err := java.Output()
	if err != nil || len(output) != len(pairs)/2*len(functions)*8 {
		t.Fatalf("java wrote %d bytes: %v", len(output), err)
	}
	for column, function := range functions {
		for i := 0; i < len(pairs); i += 2 {
			want := math.Float64frombits(binary.BigEndian.Uint64(output[(i/2*len(functions)+column)*8:]))
			got := function.f(pairs[i], pairs[i+1])
			if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Errorf("%s(%x, %x) = %x, want %x", function.name, pairs[i], pairs[i+1], got, want)
				break
			}
		}
	}
}

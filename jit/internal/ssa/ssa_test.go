package ssa

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFoldingIsJavaArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.Int32().Draw(t, "x"), rapid.Int32().Filter(func(y int32) bool { return y != 0 }).Draw(t, "y")
		var f Func
		for op, want := range map[Op]int32{
			Add: x + y, Sub: x - y, Mul: x * y, Div: x / y, Rem: x % y, And: x & y, Or: x | y, Xor: x ^ y,
			Shl: x << (y & 31), Shr: x >> (y & 31), Ushr: int32(uint32(x) >> (y & 31)),
		} {
			if got, _, _, _ := f.Fold(Operation{Op: op, Type: Int}, f.Constant(Int, int64(x)), f.Constant(Int, int64(y))); got.Aux != int64(want) {
				t.Fatalf("%s of %d and %d is %d, not %d", name(opNames, op), x, y, got.Aux, want)
			}
		}
		if holds, _ := Decide(Below, f.Constant(Int, int64(x)), f.Constant(Int, int64(y))); holds != (uint32(x) < uint32(y)) {
			t.Fatalf("%d below %d: %v", x, y, holds)
		}
	})
}

func oneBlock() (*Func, *Block) {
	f := &Func{}
	b := f.Start()
	b.Ending = Return
	return f, b
}

func TestCheckRefusesAValueThatLivesAcrossACall(t *testing.T) {
	f, b := oneBlock()
	b.Args = []*Value{f.NewValue(b, Operation{Op: Load, Type: Int})}
	f.NewValue(b, Operation{Op: Call}, f.Constant(Int, 8))
	if err := f.Optimize(true); err == nil || !strings.Contains(err.Error(), "after order: b1: v0 is used where it is not available") {
		t.Fatal(err)
	}
}

func TestMergedTicksAreGivenBackByExits(t *testing.T) {
	f, b := oneBlock()
	var exits []*Exit
	for _, op := range []Op{Tick, Lock, Tick, Tick, Unlock} {
		exits = append(exits, &Exit{})
		f.NewValue(b, Operation{Op: op, Aux: 1}).Exit = exits[len(exits)-1]
	}
	if err := f.Optimize(true); err != nil {
		t.Fatal(err)
	}
	if len(b.Values) != 3 || b.Values[0].Aux != 3 || exits[0].Refund != 2 || exits[1].Refund != 2 || exits[4].Refund != 0 {
		t.Fatalf("%s, with refunds %d, %d and %d", f.Listing(func(Pos) string { return "" }), exits[0].Refund, exits[1].Refund, exits[4].Refund)
	}
}

func TestValuesThatAreLiveTogetherShareNoHome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, b := oneBlock()
		values := []*Value{f.NewValue(b, Operation{Op: Load, Type: Int})}
		for range rapid.IntRange(1, 40).Draw(t, "count") {
			earlier := rapid.SampledFrom(values)
			values = append(values, f.NewValue(b, Operation{Op: Add, Type: Int}, earlier.Draw(t, "x"), earlier.Draw(t, "y")))
		}
		f.Allocate(Registers{General: []uint8{3, 6, 7}})
		holds := map[Home]*Value{}
		for _, v := range values {
			for _, arg := range v.Args {
				if holds[arg.Home] != arg {
					t.Fatalf("%s needs %s, but %s has its home", v, arg, holds[arg.Home])
				}
			}
			holds[v.Home] = v
		}
	})
}

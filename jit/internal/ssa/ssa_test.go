package ssa

import (
	"slices"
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

// randomLoop makes a loop with a branch in it, whose values are used by later ones and by exits.
// Some are loaded from the frame, which stores and exits write to.
func randomLoop(t *rapid.T) (f *Func, path []*Block) {
	f = &Func{}
	entry, head, rare, latch, end := f.Start(), &Block{Frequency: 50}, &Block{Frequency: 1}, &Block{Frequency: 49}, &Block{Frequency: 1}
	common, again := &Block{Frequency: 49}, &Block{Frequency: 49}
	offset := rapid.Int32Range(-40, 40)
	fill := func(b *Block, values []*Value) []*Value {
		values = slices.Clone(values)
		for range rapid.IntRange(1, 8).Draw(t, "count") {
			earlier := rapid.SampledFrom(values)
			v := f.NewValue(b, Operation{Op: Add, Type: Int}, earlier.Draw(t, "x"), earlier.Draw(t, "y"))
			v.Exit = &Exit{Saves: []Save{{Offset: offset.Draw(t, "saved at"), Value: earlier.Draw(t, "saved")}}}
			access := Operation{Op: Load, Type: Int, Aux: int64(offset.Draw(t, "loaded from"))}
			values = append(values, v, f.NewValue(b, access))
			access = Operation{Op: Store, Aux: int64(offset.Draw(t, "stored at"))}
			f.NewValue(b, access, v)
		}
		return values
	}
	before := fill(entry, []*Value{f.NewValue(entry, Operation{Op: Load, Type: Int})})
	inside := slices.Clone(before)
	for range 3 {
		inside = append(inside, f.NewValue(head, Operation{Op: Phi, Type: Int}, rapid.SampledFrom(before).Draw(t, "first")))
	}
	inside = fill(head, inside)
	fill(rare, inside)
	fill(common, inside)
	inside = fill(latch, inside)
	fill(end, inside)
	for _, phi := range head.Phis {
		phi.Args = append(phi.Args, rapid.SampledFrom(inside).Draw(t, "next"))
	}
	for _, edge := range [][2]*Block{{entry, head}, {head, rare}, {head, common}, {rare, latch}, {common, latch}, {latch, again}, {latch, end}, {again, head}} {
		Connect(edge[0], edge[1])
	}
	f.sortBlocks()
	layOut(f)
	return f, []*Block{entry, head, common, latch, again, head, rare, latch, again, head, common, latch, end}
}

func TestEveryUseFindsItsValueWhereTheAllocatorSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, path := randomLoop(t)
		f.Allocate(Registers{General: []uint8{3, 6, 7, 8}})
		registers, slots := map[uint8]*Value{}, map[int32]*Value{}
		overwritten := map[*Value]bool{}
		overwrite := func(offset int64) {
			for v := range overwritten {
				overwritten[v] = overwritten[v] || v.Aux == offset
			}
		}
		find := func(v *Value, inRegister bool) {
			isInSlot := slots[v.Home.Slot] == v || v.Home.InFrame && !overwritten[v]
			if inRegister && registers[v.Home.Register] != v || !inRegister && !isInSlot {
				t.Fatalf("%s is not at %+v in\n%s", v, v.Home, strings.Join(f.Listing(func(Pos) string { return "" }), "\n"))
			}
		}
		define := func(v *Value) {
			if v.Home.HasRegister {
				registers[v.Home.Register] = v
			}
			switch {
			case v.Op == Store:
				overwrite(v.Aux)
			case v.Home.InFrame:
				overwritten[v] = false
			case v.Home.HasSlot:
				slots[v.Home.Slot] = v
			}
		}
		for i, b := range path {
			for _, phi := range b.Phis {
				arg := phi.Args[slices.Index(b.Preds, path[i-1])]
				find(arg, arg.IsInRegister(path[i-1]))
			}
			for _, phi := range b.Phis {
				define(phi)
			}
			for _, v := range b.Values {
				for _, arg := range v.Args {
					find(arg, arg.IsInRegister(b))
				}
				define(v)
				if v.Exit != nil {
					save := v.Exit.Saves[0]
					find(save.Value, !save.Value.Home.HasSlot)
					overwrite(int64(save.Offset))
				}
			}
		}
	})
}

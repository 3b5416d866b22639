package bytecode_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	. "example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

func TestDecodeNormalizes(t *testing.T) {
	code := must(Decode(assemble("()V", func(m builder) {
		m.MaxLocals = 302
		m.Op(IconstM1, Istore2, Bipush).Raw(0xfe).Op(I2l).Local(Lstore, 300)
		m.Op(Wide, Iinc).Raw(0, 2, 0xff, 0).Jump(GotoW, "a").Op(Nop).Label("a").Op(Return)
	})))
	expect(t, "instructions", code.Instrs, "[{sipush 0 0 -1 0} {istore 1 1 2 0} {sipush 2 0 -2 0} {i2l 4 1 0 0} "+
		"{lstore 5 2 300 0} {iinc 9 0 2 -256} {goto 15 0 8 0} {nop 20 -1 0 0} {return 21 0 0 0}]")
}

func TestSwitchTargets(t *testing.T) {
	for _, op := range []Op{Tableswitch, Lookupswitch} {
		code := must(Decode(assemble("(I)V", func(m builder) {
			m.Op(Iload0).Switch(op, map[int]string{-1: "a", 2: "b"}, "c")
			m.Label("a").Op(Nop).Label("b").Op(Nop).Label("c").Op(Return)
		})))
		var got []int
		for _, key := range []int32{math.MinInt32, -2, -1, 0, 2, 3, math.MaxInt32} {
			got = append(got, code.Switches[0].Target(key))
		}
		expect(t, op.String(), got, "[4 4 2 4 3 4 4]")
	}
}

// walk follows inlined code, taking no conditional branch and throwing at athrow, and lists the constants pushed.
func walk(code *Code) (pushed []int32) {
	for i := 0; len(pushed) < 6 && code.Instrs[i].Op != Return; {
		at, in := i, code.Instrs[i]
		i++
		switch in.Op {
		case Sipush:
			pushed = append(pushed, in.A)
		case Goto, Jsr, Ret:
			i = int(in.A)
		case Athrow:
			for _, h := range code.Handlers {
				if h.Covers(at) {
					i = h.Target
					break
				}
			}
		}
	}
	return pushed
}

func TestSubroutinesAreInlined(t *testing.T) {
	for _, c := range []struct {
		name, want string
		body       func(builder)
	}{
		{"two callers", "[1 9 2 9 3]", func(m builder) {
			m.Push(1).Jump(Jsr, "s").Push(2).Jump(JsrW, "s").Push(3).Op(Return)
			m.Label("s").Op(Astore1).Push(9).Op(Pop).Local(Ret, 1)
		}},
		{"nested, returning two levels", "[8 9 1]", func(m builder) {
			m.Jump(Jsr, "s").Push(1).Op(Return)
			m.Label("s").Op(Astore1).Push(8).Jump(Jsr, "t").Push(7).Op(Return)
			m.Label("t").Op(Astore2).Push(9).Local(Ret, 1)
		}},
		{"continue in finally", "[1 9 1 9 1 9]", func(m builder) {
			m.Label("loop").Push(1).Op(Pop).Jump(Jsr, "s").Op(Return)
			m.Label("s").Op(Astore1).Push(9).Op(Pop).Jump(Goto, "loop")
		}},
		{"falls into the caller", "[9 1]", func(m builder) {
			m.Jump(Jsr, "s").Jump(Goto, "end").Label("s").Op(Astore1).Push(9).Op(Pop).Label("end").Push(1).Op(Return)
		}},
		{"handler inside", "[9 1 9 2]", func(m builder) {
			m.Jump(Jsr, "s").Push(1).Op(Pop).Jump(Jsr, "s").Push(2).Op(Return)
			m.Label("s").Op(Astore1).Label("a").Op(AconstNull, Athrow).Label("h").Push(9).Op(Pop2).Local(Ret, 1).Catch("a", "h", "h", "")
		}},
		{"handler outside", "[9 2]", func(m builder) {
			m.Label("a").Jump(Jsr, "s").Op(Return).Label("s").Op(Astore1).Push(9).Op(AconstNull, Athrow)
			m.Label("h").Push(2).Op(Return).Catch("a", "h", "h", "")
		}},
	} {
		class, m := assemble("()V", c.body)
		if _, err := Verify(class); err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		expect(t, c.name, walk(must(Decode(class, m))), c.want)
	}
}

func TestExponentialSubroutinesAreRefused(t *testing.T) {
	_, err := Decode(assemble("()V", func(m builder) {
		const levels = 40
		m.MaxLocals = levels
		m.Jump(Jsr, "0").Op(Return)
		for i := range levels {
			next := fmt.Sprint(i + 1)
			m.Label(fmt.Sprint(i)).Local(Astore, i).Jump(Jsr, next).Jump(Jsr, next).Local(Ret, i)
		}
		m.Label(fmt.Sprint(levels)).Op(Return)
	}))
	if err == nil || !strings.Contains(err.Error(), "too large to inline") {
		t.Errorf("got %v", err)
	}
}

// kindsAtNops lists the frame before each nop.
func kindsAtNops(class *classfile.Class, m *classfile.Method) (frames []string) {
	code := must(Decode(class, m))
	flow := must(Analyze(class, m, code))
	for i, in := range code.Instrs {
		if in.Op == Nop {
			frames = append(frames, fmt.Sprint(flow.At(i)))
		}
	}
	return frames
}

func TestAnalyze(t *testing.T) {
	expect(t, "merging and overwriting", kindsAtNops(assemble("(JI)V", func(m builder) {
		m.MaxLocals = 4
		m.Op(Fconst0, Fstore3, Iload2).Jump(Ifeq, "a").Op(AconstNull, Astore3, Nop)
		m.Label("a").Type(New, "T").Op(Dconst0, Dup2X1, Nop, Pop2, Astore1, Nop, Return, Nop)
	})), "[[long unusable int reference] [] "+
		"[long unusable int unusable] [double unusable reference double unusable] "+
		"[unusable reference int unusable] [double unusable] "+
		"[unusable unusable unusable unusable] []]")

	expect(t, "one frame for each call of a subroutine", kindsAtNops(assemble("(I)V", func(m builder) {
		m.MaxLocals = 2
		m.Jump(Jsr, "s").Op(AconstNull, Astore0).Jump(Jsr, "s").Op(Return).Label("s").Op(Astore1, Nop).Local(Ret, 1)
	})), "[[int return address] [] [reference return address] []]")

	expect(t, "a handler sees the locals from before each instruction", kindsAtNops(assemble("(II)V", func(m builder) {
		m.MaxLocals = 2
		m.Label("a").Op(AconstNull, Astore0, AconstNull, Astore1).Label("b").Op(Return).Label("h").Op(Nop, Return).Catch("a", "b", "h", "")
	})), "[[unusable int] [reference]]")
}

func manyLocals(locals, maxLocals int) (*classfile.Class, *classfile.Method) {
	return assemble("(I)V", func(m builder) {
		for i := 1; i < locals; i++ {
			m.Op(AconstNull).Local(Astore, i).Op(Iload0).Jump(Ifeq, fmt.Sprint(i)).Label(fmt.Sprint(i))
		}
		m.Op(Return).MaxLocals = maxLocals
	})
}

func TestLargeMethods(t *testing.T) {
	class, m := manyLocals(3000, 3000)
	code := must(Decode(class, m))
	locals, _ := must(Analyze(class, m, code)).At(4 * 2000)
	expect(t, "locals", locals[1999:2003], "[reference reference unusable unusable]")

	class, m = manyLocals(3000, 65535)
	_, analyzeErr := Analyze(class, m, must(Decode(class, m)))
	_, verifyErr := Verify(class)
	for _, err := range []error{analyzeErr, verifyErr} {
		if err == nil || !strings.Contains(err.Error(), "too large to analyse") {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	class := openLibrary(b).lineage(str)[0]
	for b.Loop() {
		for i := range class.Methods {
			if m := &class.Methods[i]; m.Code != nil {
				must(Decode(class, m))
			}
		}
	}
}

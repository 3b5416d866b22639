package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	bc "example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

func TestProgramsContainEveryOpcode(t *testing.T) {
	t.Parallel()
	programs, classPath := javaPrograms(t)
	if out := programs[len(programs)-1].OnHotSpot(t).Stdout; !strings.HasSuffix(out, "all rounds agree\n") {
		t.Errorf("HotSpot does not run the handmade class to its end:\n%s", out)
	}
	path := classpath.OpenPath(classPath, javatest.DefaultRelease)
	defer path.Close()
	plain, widened := map[bc.Op]bool{}, map[bc.Op]bool{}
	for name := range path.Classes() {
		data, _, err := path.Class(name)
		if err != nil {
			t.Fatal(err)
		}
		class, err := classfile.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		for i := range class.Methods {
			method := &class.Methods[i]
			if method.Code == nil {
				continue
			}
			code, err := bc.Decode(class, method)
			if err != nil {
				t.Fatalf("%s.%s: %v", name, method.Name, err)
			}
			for _, in := range code.Instrs {
				if raw := method.Code.Bytes[in.BCI:]; in.Depth >= 0 {
					plain[bc.Op(raw[0])] = true
					if bc.Op(raw[0]) == bc.Wide {
						widened[bc.Op(raw[1])] = true
					}
				}
			}
		}
	}
	for op := bc.Nop; op <= bc.JsrW; op++ {
		if !plain[op] {
			t.Errorf("no program has %v", op)
		}
		canWiden := op >= bc.Iload && op <= bc.Aload || op >= bc.Istore && op <= bc.Astore || op == bc.Iinc || op == bc.Ret
		if canWiden && !widened[op] {
			t.Errorf("no program has wide %v", op)
		}
	}
}

const handmadeName = "Handmade"

// handmade builds a subclass of testdata/programs' Rounds from bytecode that javac never emits.
type handmade struct {
	*classbuild.Class
	round *classbuild.Method
}

func handmadeClass() []byte {
	h := handmade{Class: classbuild.New(handmadeName)}
	h.Super = "Rounds"
	h.Method(0, "<init>", "()V").Op(bc.Aload0).Member(bc.Invokespecial, h.Super, "<init>", "()V").Op(bc.Return)
	h.Method(classfile.Public|classfile.Static, "main", "([Ljava/lang/String;)V").
		Type(bc.New, h.Name).Op(bc.Dup).Member(bc.Invokespecial, h.Name, "<init>", "()V").
		Push(650).Member(bc.Invokevirtual, h.Name, "run", "(I)V").Op(bc.Return)
	h.round = h.Method(0, "round", "()V")
	h.shuffles()
	h.subroutines()
	h.oddControlFlow()
	h.narrowing()
	h.unstructuredLocking()
	h.round.Op(bc.Return)
	return h.Bytes()
}

// topic declares a method that every round calls twice, with 0 and with 3 in local 1.
func (h handmade) topic(name string) *classbuild.Method {
	h.round.Op(bc.Aload0).Constant(bc.LdcW, h.String(name)).Member(bc.Invokevirtual, h.Name, "topic", "(Ljava/lang/String;)V")
	for _, arg := range []int16{0, 3} {
		h.round.Op(bc.Aload0).Push(arg).Member(bc.Invokevirtual, h.Name, name, "(I)V")
	}
	m := h.Method(0, name, "(I)V")
	m.MaxStack = 12
	return m
}

// see reports the top of the stack, whose type is one of I, F, A (a string), J and D.
func (h handmade) see(m *classbuild.Method, kind byte) *classbuild.Method {
	m.Op(bc.Aload0)
	if kind == 'J' || kind == 'D' {
		m.Op(bc.DupX2, bc.Pop)
	} else {
		m.Op(bc.Swap)
	}
	descriptor := string(kind)
	switch kind {
	case 'I':
		m.Op(bc.I2l)
		descriptor = "J"
	case 'A':
		descriptor = "Ljava/lang/String;"
	}
	return m.Member(bc.Invokevirtual, h.Name, "see", "("+descriptor+")V")
}

// shuffles tries every form of pop, dup and swap (JVMS 6.5) on values of mixed types.
func (h handmade) shuffles() {
	fillings := [][]string{{""}, {"I", "F", "A"}, {"AI", "FA", "J", "D"}} // by number of slots
	conversions := map[rune]bc.Op{'I': bc.Nop, 'F': bc.I2f, 'J': bc.I2l, 'D': bc.I2d}
	for _, form := range []struct {
		op         bc.Op
		under, top int
		result     string // in terms of what is under (u) and on top (t)
	}{
		{bc.Pop, 1, 1, "u"}, {bc.Pop2, 1, 2, "u"}, {bc.Swap, 1, 1, "tu"},
		{bc.Dup, 0, 1, "tt"}, {bc.DupX1, 1, 1, "tut"}, {bc.DupX2, 2, 1, "tut"},
		{bc.Dup2, 0, 2, "tt"}, {bc.Dup2X1, 1, 2, "tut"}, {bc.Dup2X2, 2, 2, "tut"},
	} {
		m := h.topic(form.op.String())
		for _, under := range fillings[form.under] {
			for _, top := range fillings[form.top] {
				for i, kind := range under + top {
					if kind == 'A' {
						m.Constant(bc.LdcW, h.String(strings.Repeat("s", i+1)))
					} else {
						m.Op(bc.Iload1).Push(int16(-10*(i+1))).Op(bc.Iadd, conversions[kind])
					}
				}
				m.Op(form.op)
				for _, kind := range slices.Backward([]byte(strings.NewReplacer("u", under, "t", top).Replace(form.result))) {
					h.see(m, kind)
				}
			}
		}
		m.Op(bc.Return)
	}
}

func (h handmade) subroutines() {
	// Local 2 is a string at one call and a float at the other, and survives both.
	m := h.topic("subroutines")
	m.MaxLocals = 301
	h.see(m.Constant(bc.LdcW, h.String("kept")).Op(bc.Astore2).Jump(bc.Jsr, "outer").Op(bc.Aload2), 'A')
	h.see(m.Op(bc.Fconst2, bc.Fstore2).Jump(bc.JsrW, "outer").Op(bc.Fload2), 'F')
	h.see(m.Op(bc.Iload1), 'I').Op(bc.Return)
	m.Label("outer").Op(bc.Astore3).Jump(bc.Jsr, "inner").Jump(bc.Jsr, "inner").Local(bc.Ret, 3)
	m.Label("inner").Local(bc.Astore, 300).Op(bc.Iload1, bc.Iconst3, bc.Imul, bc.Iconst1, bc.Iadd, bc.Istore1).Local(bc.Ret, 300)

	// try { see(6 / n) } finally { see(-1) } as compilers once wrote it, inside a catch.
	m = h.topic("oldFinally")
	h.see(m.Label("try").Push(6).Op(bc.Iload1, bc.Idiv), 'I').Label("tried").Jump(bc.Jsr, "finally").Op(bc.Return)
	m.Label("any").Op(bc.Astore2).Jump(bc.Jsr, "finally").Op(bc.Aload2, bc.Athrow)
	h.see(m.Label("finally").Op(bc.Astore3, bc.IconstM1), 'I').Local(bc.Ret, 3)
	h.see(m.Label("catch").Member(bc.Invokevirtual, "java/lang/Throwable", "getMessage", "()Ljava/lang/String;"), 'A').Op(bc.Return)
	m.Catch("try", "tried", "any", "").Catch("any", "finally", "catch", "java/lang/ArithmeticException")
}

func (h handmade) oddControlFlow() {
	// A loop with two entries, whose sum stays on the operand stack.
	m := h.topic("irreducibleLoop").Op(bc.Lconst1, bc.Iload1).Jump(bc.Ifne, "second")
	m.Label("first").Constant(bc.Ldc2W, h.Long(3)).Op(bc.Lmul)
	m.Label("second").Op(bc.Lconst1, bc.Ladd, bc.Iload1, bc.Iconst1, bc.Iadd, bc.Dup, bc.Istore1).Push(8).Jump(bc.IfIcmpge, "done")
	h.see(m.Jump(bc.GotoW, "first").Label("done"), 'J').Op(bc.Return)

	// A switch that jumps backwards, at each alignment of its operands.
	for padding := range 4 {
		m = h.topic(fmt.Sprint("switchLoop", padding)).Op(slices.Repeat([]bc.Op{bc.Nop}, padding)...)
		m.Label("again").Op(bc.Iload1, bc.Iconst1, bc.Isub, bc.Dup, bc.Istore1)
		m.Switch([]bc.Op{bc.Tableswitch, bc.Lookupswitch}[padding%2], map[int]string{2: "again", 1: "again", -1: "again"}, "done")
		h.see(m.Label("done").Op(bc.Iload1), 'I').Op(bc.Return)
	}

	// Ordinary flow reaches a handler too.
	m = h.topic("fallIntoHandler").Label("try").Op(bc.Iconst1, bc.Iload1, bc.Irem, bc.Pop, bc.AconstNull)
	h.see(m.Label("handler").Type(bc.Instanceof, "java/lang/ArithmeticException"), 'I').Op(bc.Return)
	m.Catch("try", "handler", "handler", "")
}

// narrowing stores and returns ints that do not fit, which the VM must cut to size.
func (h handmade) narrowing() {
	m := h.topic("narrowing")
	for _, kind := range []string{"Z", "B", "C", "S"} {
		h.Field(0, "field", kind)
		h.Field(classfile.Static, "shared", kind)
		h.Method(classfile.Static, "same", "(I)"+kind).Op(bc.Iload0, bc.Ireturn)
		m.Op(bc.Iload1).Constant(bc.LdcW, h.Int(0x12348382)).Op(bc.Iadd, bc.Istore2)
		h.see(m.Op(bc.Iload2).Member(bc.Invokestatic, h.Name, "same", "(I)"+kind), 'I')
		h.see(m.Op(bc.Aload0, bc.Dup, bc.Iload2).Member(bc.Putfield, h.Name, "field", kind).Member(bc.Getfield, h.Name, "field", kind), 'I')
		h.see(m.Op(bc.Iload2).Member(bc.Putstatic, h.Name, "shared", kind).Member(bc.Getstatic, h.Name, "shared", kind), 'I')
	}
	const booleans, bytes = 4, 8 // newarray's operand
	for _, element := range []byte{booleans, bytes} {
		h.see(m.Op(bc.Iconst1, bc.Newarray).Raw(element).Op(bc.Iconst0, bc.Dup2, bc.Iload2, bc.Bastore, bc.Baload), 'I')
	}
	m.Op(bc.Return)
}

func (h handmade) unstructuredLocking() {
	m := h.topic("handOverHand").Constant(bc.LdcW, h.String("lock")).Op(bc.Astore2)
	m.Op(bc.Aload0, bc.Monitorenter, bc.Aload2, bc.Monitorenter, bc.Aload0, bc.Monitorexit)
	for _, load := range []bc.Op{bc.Aload0, bc.Aload2} {
		h.see(m.Op(load).Member(bc.Invokestatic, "java/lang/Thread", "holdsLock", "(Ljava/lang/Object;)Z"), 'I')
	}
	m.Op(bc.Aload2, bc.Monitorexit, bc.Return)

	m = h.topic("exitWithoutEnter").Label("try").Op(bc.Aload0, bc.Monitorexit, bc.Return)
	h.see(m.Label("catch").Type(bc.Instanceof, "java/lang/IllegalMonitorStateException"), 'I').Op(bc.Return)
	m.Catch("try", "catch", "catch", "")
}

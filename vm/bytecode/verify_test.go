package bytecode_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
)

type builder = *classbuild.Method

const (
	object = "java/lang/Object"
	list   = "java/util/AbstractList" // the superclass in each case; its constructor and modCount are protected
	str    = "java/lang/String"
)

// A verifyCase is a method of T. Its class is built at versions 49 and 61, unless the case names one.
type verifyCase struct {
	name, method string
	version      uint16
	cause        string // part of the error; empty if the class is sound
	body         func(builder)
}

var verifyCases = []verifyCase{
	{"int as reference", "m(I)V", 0, "aload needs reference in local 0 but finds int", func(m builder) { m.Op(Aload0, Return) }},
	{"reference as int", "m()I", 0, "ireturn needs int but finds null", func(m builder) { m.Op(AconstNull, Ireturn) }},
	{"increment of a reference", "m([I)V", 0, "iinc needs int", func(m builder) { m.Op(Iinc).Raw(0, 1).Op(Return) }},
	{"unset local", "m()V", 0, "an unusable value", func(m builder) { m.Op(Iload1, Return) }},
	{"half a long overwritten", "m(J)V", 0, "lload needs long", func(m builder) { m.Op(Iconst0, Istore1, Lload0, Return) }},
	{"long split by pop", "m()V", 0, "splits a long", func(m builder) { m.Op(Lconst0, Pop, Return) }},
	{"long split by dup_x1", "m()V", 0, "splits a long", func(m builder) { m.Op(Lconst0, Iconst0, DupX1, Return) }},
	{"long split by swap", "m()V", 0, "splits a long", func(m builder) { m.Op(Lconst0, Swap, Return) }},
	{"long split by dup2_x1", "m()V", 0, "splits a long", func(m builder) { m.Op(Lconst0, Iconst0, Dup2X1, Return) }},
	{"longs shuffled whole", "m()J", 0, "", func(m builder) { m.Op(Lconst0, Dconst0, Dup2X2, Pop2, Iconst0, DupX2, Pop, Lreturn) }},
	{"underflow", "m()V", 0, "underflow", func(m builder) { m.Op(Pop, Return) }},
	{"overflow", "m()V", 0, "max_stack is 1", func(m builder) { m.Op(Lconst0, Return).MaxStack = 1 }},
	{"local out of range", "m()V", 0, "max_locals is 8", func(m builder) { m.Op(Lconst0).Local(Lstore, 7).Op(Return) }},
	{"falls off", "m()V", 0, "falls off the end", func(m builder) { m.Op(Nop) }},
	{"undefined opcode", "m()V", 0, "undefined opcode 0xcb", func(m builder) { m.Raw(0xcb) }},
	{"jump into an instruction", "m()V", 0, "no instruction starts", func(m builder) { m.Op(Goto).Raw(0, 1) }},
	{"wrong constant", "m()V", 0, "cannot use constant", func(m builder) { m.Type(Getstatic, "T").Op(Return) }},
	{"wrong return", "m()I", 0, "return in a method that returns int", func(m builder) { m.Op(Return) }},
	{"wrong array", "m([J)V", 0, "needs an array of int", func(m builder) { m.Op(Aload0, Iconst0, Iaload, Return) }},
	{"ints as objects", "m([I)[Ljava/lang/Object;", 0, "finds [I", func(m builder) { m.Op(Aload0, Areturn) }},
	{"rows as objects", "m([[I)[Ljava/lang/Object;", 0, "", func(m builder) { m.Op(Aload0, Areturn) }},
	{"unrelated class", "m(LT;)Ljava/lang/String;", 0, "T is not assignable to " + str, func(m builder) { m.Op(Aload0, Areturn) }},
	{"anything as an interface", "m(LT;)Ljava/lang/Runnable;", 0, "", func(m builder) { m.Op(Aload0, Areturn) }},
	{"throws a string", "m(Ljava/lang/String;)V", 0, "to java/lang/Throwable", func(m builder) { m.Op(Aload0, Athrow) }},
	{"too many dimensions", "m()V", 0, "cannot make 2 dimensions", func(m builder) {
		m.Op(Iconst0, Iconst0).Type(Multianewarray, "[I").Raw(2).Op(Return)
	}},
	{"catches a string", "m()V", 0, "to java/lang/Throwable", func(m builder) {
		m.Label("a").Op(Return).Label("h").Frame("", str).Op(Return).Catch("a", "h", "h", str)
	}},
	{"handler sees a changed local", "m([I)V", 0, "local 0", func(m builder) {
		m.Label("a").Op(Iconst0, Istore0, Return).Label("h").Frame("[I", object).Op(Aload0, Return).Catch("a", "h", "h", "")
	}},
	{"loop changes a local", "m([I)V", 0, "local 0", func(m builder) {
		m.Label("a").Frame("[I", "").Op(Aload0, Pop, Iconst0, Istore0).Jump(Goto, "a")
	}},
	{"stack merges int and null", "m(I)V", 0, "stack slot 0", func(m builder) {
		m.Op(Iconst0, Iload0).Jump(Ifeq, "a").Op(Pop, AconstNull).Label("a").Frame("I", "I").Op(Return)
	}},
	{"merged classes used as one of them", "m(LT;Ljava/lang/String;)Ljava/lang/String;", 0, "T is not assignable", func(m builder) {
		m.Op(Aload1, Aload0).Jump(Ifnull, "a").Op(Pop, Aload0).Label("a").Frame("", str).Op(Areturn)
	}},

	{"uninitialized object escapes", "m()Ljava/lang/Object;", 0, "an uninitialized object", func(m builder) { m.Type(New, "T").Op(Areturn) }},
	{"another class's constructor", "m()V", 0, "given to a constructor of", func(m builder) {
		m.Type(New, "T").Member(Invokespecial, object, "<init>", "()V").Op(Return)
	}},
	{"constructed twice", "m(LT;)V", 0, "needs an uninitialized object", func(m builder) {
		m.Op(Aload0).Member(Invokespecial, "T", "<init>", "()V").Op(Return)
	}},
	{"constructor called virtually", "m()V", 0, "cannot call <init>", func(m builder) {
		m.Type(New, "T").Member(Invokevirtual, "T", "<init>", "()V").Op(Return)
	}},
	{"no super()", "<init>()V", 0, "without having called super()", func(m builder) { m.Op(AconstNull, Astore0, Return) }},
	{"super() on one path", "<init>(I)V", 0, "construct", func(m builder) {
		m.Op(Iload1).Jump(Ifeq, "a").Op(Aload0).Member(Invokespecial, list, "<init>", "()V").Label("a").Frame("", "").Op(Return)
	}},
	{"failure of super() swallowed", "<init>()V", 61, "construct", func(m builder) {
		m.Label("a").Op(Aload0).Member(Invokespecial, list, "<init>", "()V").Label("b").Op(Return)
		m.Label("h").Frame("", object).Op(Return).Catch("a", "b", "h", "")
	}},
	{"grandparent's constructor", "<init>()V", 0, "neither its class nor its superclass", func(m builder) {
		m.Op(Aload0).Member(Invokespecial, object, "<init>", "()V").Op(Return)
	}},
	{"own field before super()", "<init>()V", 0, "", func(m builder) {
		m.Op(Aload0, Iconst0).Member(Putfield, "T", "own", "I").Op(Aload0).Member(Invokespecial, list, "<init>", "()V").Op(Return)
	}},
	{"inherited field before super()", "<init>()V", 0, "finds uninitialized this", func(m builder) {
		m.Op(Aload0, Iconst0).Member(Putfield, "T", "modCount", "I").Op(AconstNull, Athrow)
	}},
	{"invokespecial of a stranger", "m(LT;)V", 0, "T is not assignable to " + str, func(m builder) {
		m.Op(Aload0).Member(Invokespecial, str, "length", "()I").Op(Return)
	}},
	{"protected field of another list", "m(Ljava/util/ArrayList;)V", 0, "protected member", func(m builder) {
		m.Op(Aload0).Member(Getfield, list, "modCount", "I").Op(Return)
	}},
	{"protected constructor", "m()V", 61, "protected member", func(m builder) {
		m.Type(New, list).Member(Invokespecial, list, "<init>", "()V").Op(Return)
	}},
	{"clone of a string", "m(Ljava/lang/String;)V", 0, "protected member", func(m builder) {
		m.Op(Aload0).Member(Invokevirtual, object, "clone", "()Ljava/lang/Object;").Op(Return)
	}},
	{"clone of an array", "m([I)V", 0, "", func(m builder) {
		m.Op(Aload0).Member(Invokevirtual, object, "clone", "()Ljava/lang/Object;").Op(Return)
	}},

	{"no frame", "m()V", 51, "has no stack map frame", func(m builder) { m.Jump(Goto, "a").Label("a").Op(Return) }},
	{"no frame, so inferred", "m()V", 50, "", func(m builder) { m.Jump(Goto, "a").Label("a").Op(Return) }},
	{"bad dead code", "m()V", 61, "underflow", func(m builder) { m.Op(Return).Frame("", "").Op(Pop, Return) }},
	{"frame invents an object", "m()V", 61, "there is no new", func(m builder) { m.Label("a").Op(Return).Frame("new:a", "").Op(Return) }},
	{"frame hides a stack slot", "m()V", 61, "", func(m builder) { m.Op(Iconst0).Frame("", "top").Op(Return) }},
	{"hidden stack slot is used", "m()V", 61, "unusable value", func(m builder) { m.Op(Iconst0).Frame("", "top").Op(Dup, Return) }},
	{"truncated stack map", "m()V", 61, "truncated", func(m builder) { m.Op(Return).CodeAttribute("StackMapTable", 0, 1) }},

	{"subroutine", "m()V", 50, "", callsSubroutine(Astore1)},
	{"modern subroutine", "m()V", 51, "not allowed", callsSubroutine(Astore1)},
	{"return address as an int", "m()V", 49, "finds a return address", callsSubroutine(Istore1)},
	{"return address loaded", "m()V", 49, "finds a return address", callsSubroutine(Astore1, Aload1, Pop)},
	{"return address overwritten", "m()V", 49, "ret needs", callsSubroutine(Astore1, Iconst0, Istore1)},
	{"ret without jsr", "m()V", 49, "outside a subroutine", func(m builder) { m.Local(Ret, 0) }},
	{"recursive subroutine", "m()V", 49, "calls itself", func(m builder) {
		m.Jump(Jsr, "s").Op(Return).Label("s").Op(Astore1).Jump(Jsr, "s").Local(Ret, 1)
	}},
}

func callsSubroutine(body ...Op) func(builder) {
	return func(m builder) { m.Jump(Jsr, "s").Op(Return).Label("s").Op(body...).Local(Ret, 1) }
}

func (c verifyCase) build(version uint16) []byte {
	class := classbuild.New("T")
	class.Major = version
	class.Super = list
	class.Field(0, "own", "I")
	name, descriptor, _ := strings.Cut(c.method, "(")
	flags := classfile.Static
	if name == "<init>" {
		flags = 0
	}
	c.body(class.Method(flags, name, "("+descriptor))
	return class.Bytes()
}

func TestVerifyHandMadeClasses(t *testing.T) {
	var cases []verifyCase
	var files [][]byte
	for _, c := range verifyCases {
		versions := []uint16{49, 61}
		if c.version != 0 {
			versions = []uint16{c.version}
		}
		for _, c.version = range versions {
			cases, files = append(cases, c), append(files, c.build(c.version))
		}
	}
	jdk := openLibrary(t)
	for i, verdict := range hotSpotVerdicts(t, files) {
		c, err := cases[i], jdk.link(t, files[i])
		if (verdict == "ok") != (c.cause == "") {
			t.Errorf("%s, version %d: HotSpot says %s", c.name, c.version, verdict)
		}
		if (err == nil) != (c.cause == "") ||
			err != nil && !(strings.Contains(err.Error(), c.cause) && strings.HasPrefix(err.Error(), "T."+c.method+" at bci ")) {
			t.Errorf("%s, version %d: got %v, want %q", c.name, c.version, err, c.cause)
		}
	}
}

// mutate changes one byte of some method's code or stack map.
func mutate(file []byte, random *rand.Rand) (mutant []byte, change string) {
	mutant = slices.Clone(file)
	class := must(classfile.Parse(mutant))
	m := &class.Methods[random.IntN(len(class.Methods))]
	part, bytes := "code", m.Code.Bytes
	if frames := m.Code.StackMapTable(); frames != nil && random.IntN(4) == 0 {
		part, bytes = "stack map", frames
	}
	at := random.IntN(len(bytes))
	if random.IntN(2) == 0 {
		bytes[at] += byte(random.IntN(9) - 4)
	} else {
		bytes[at] = byte(random.IntN(int(JsrW) + 1))
	}
	return mutant, fmt.Sprintf("byte %d of the %s of %s%s becomes %d", at, part, m.Name, m.Descriptor, bytes[at])
}

func TestVerifyAgreesWithHotSpotOnMutants(t *testing.T) {
	const majorVersionAt, mutants = 7, 1500
	jdk, random := openLibrary(t), rand.New(rand.NewPCG(1, 2))
	for _, version := range []byte{49, 61} {
		sample := sampleFile(t)
		sample[majorVersionAt] = version
		files, changes := make([][]byte, mutants), make([]string, mutants)
		for i := range files {
			files[i], changes[i] = mutate(sample, random)
		}
		accepted := 0
		for i, verdict := range hotSpotVerdicts(t, files) {
			err := jdk.link(t, files[i])
			if err == nil {
				accepted++
			}
			if (err == nil) != (verdict == "ok") {
				t.Errorf("version %d, %s: HotSpot says %s but got %v", version, changes[i], verdict, err)
			}
		}
		if accepted < mutants/20 || accepted > mutants/2 {
			t.Errorf("version %d: %d of %d mutants are sound, too lopsided a test", version, accepted, mutants)
		}
	}
}

func TestVerifyJavacOutput(t *testing.T) {
	jdk, count := openLibrary(t), 0
	for _, name := range jdk.Classes() {
		if !strings.HasPrefix(name, "java/util/concurrent/") && name != object {
			continue
		}
		class := jdk.lineage(name)[0]
		for _, class.Major = range []uint16{class.Major, classfile.Java5} {
			if _, err := Verify(class); err != nil && !strings.Contains(err.Error(), "needs class file version 52") {
				t.Error(err)
			}
		}
		checkKinds(t, class)
		count++
	}
	if count < 100 {
		t.Errorf("verified only %d classes", count)
	}
}

func TestConstraintsAreUniqueAndInOrder(t *testing.T) {
	class, _ := assemble("(LA;[LB;)V", func(m builder) {
		m.Op(Aload1).Member(Putstatic, "T", "f", "[LC;")
		m.Op(Aload0).Member(Putstatic, "T", "g", "LD;").Op(Aload0).Member(Putstatic, "T", "g", "LD;")
		m.Op(Aload0).Member(Putstatic, "T", "h", "Ljava/lang/Object;").Op(Return)
	})
	var got []string
	for _, c := range must(Verify(class)) {
		got = append(got, c.Violation().Error())
	}
	expect(t, "constraints", got, "[T.m(LA;[LB;)V at bci 1: B is not assignable to C T.m(LA;[LB;)V at bci 5: A is not assignable to D]")
}

func FuzzVerify(f *testing.F) {
	f.Add(sampleFile(f))
	for _, c := range verifyCases {
		f.Add(c.build(49))
		f.Add(c.build(61))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		class, err := classfile.Parse(file)
		if err != nil {
			return
		}
		for i := range class.Methods {
			inspect(class, &class.Methods[i])
		}
		if class.Check() != nil {
			return
		}
		if _, err := Verify(class); err == nil {
			checkKinds(t, class)
		}
	})
}

// inspect calls all that may be given unverified code, and so must not panic on it.
func inspect(class *classfile.Class, m *classfile.Method) {
	Disassemble(class, m)
	code, err := Decode(class, m)
	if err != nil {
		return
	}
	_, _ = Analyze(class, m, code)
	for i := 0; i < len(code.Instrs); i += 1 + len(code.Instrs)/8 {
		NullPointerMessage(class, m, int(code.Instrs[i].BCI))
		HeldMonitors(class, m, code, i)
	}
}

package bytecode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/javatest"
)

func TestEveryOpcodeIsExplained(t *testing.T) {
	for op := range JsrW + 1 {
		if Explain(op) == "" {
			t.Errorf("%v has no explanation", op)
		}
	}
}

func TestDisassembleMatchesJavap(t *testing.T) {
	jdk := openLibrary(t)
	classes := []*classfile.Class{must(classfile.Parse(sampleFile(t)))}
	args := []string{"-c", "-p", "-cp", javatest.Compile(t, "testdata/Sample.java"), "Sample"}
	for _, name := range []string{"java/math/BigDecimal", "java/util/DualPivotQuicksort", "java/util/stream/Collectors", "java/lang/Math"} {
		classes, args = append(classes, jdk.lineage(name)[0]), append(args, name)
	}
	var got, want []string
	for _, class := range classes {
		for i := range class.Methods {
			for _, line := range Disassemble(class, &class.Methods[i]) {
				text := fmt.Sprint(line.BCI, " ", line.Mnemonic)
				if len(line.Targets) == 1 && !line.Op.IsSwitch() {
					text += fmt.Sprint(" ", line.Targets[0])
				}
				got = append(got, text)
			}
		}
	}
	listing := javatest.Run(t, javatest.JDK(t, javatest.DefaultRelease).Tool("javap"), args...).Stdout
	for _, match := range regexp.MustCompile(`(?m)^ +(\d+): ((?:if\w+|goto) +\d+|[a-z]\w+)`).FindAllStringSubmatch(listing, -1) {
		want = append(want, match[1]+" "+strings.Join(strings.Fields(match[2]), " "))
	}
	if len(got) != len(want) {
		t.Fatalf("got %d instructions; javap lists %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("instruction %d is %q; javap says %q", i, got[i], want[i])
		}
	}
}

func TestDisassembleOperands(t *testing.T) {
	class := must(classfile.Parse(sampleFile(t)))
	var got []string
	for i := range class.Methods {
		for _, line := range Disassemble(class, &class.Methods[i]) {
			got = append(got, line.Mnemonic+" "+line.Operands)
		}
	}
	for _, want := range []string{
		`ldc "a\n\"é\""`, "ldc 1.5f", "ldc 70000", "ldc2_w 5000000000L", "iinc_w 0, 1000 (i)", "aload_0 (this)", "astore_2 (c)",
		"dload 4 (d)", "newarray int", "multianewarray java.lang.Object[][], 2", "getfield Sample.numbers: int[]",
		"invokevirtual java.lang.StringBuilder.append(int): java.lang.StringBuilder",
		"tableswitch {1: 32, 2: 35, 3: 40, 4: 38, default: 40}",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no line reads %s", want)
		}
	}
	expect(t, "malformed code", Disassemble(assemble("()V", func(m builder) { m.Type(New, "\x1b[2J").Op(Sipush) })),
		`[{0 new new \x1b[2J []} {3 sipush sipush (the code ends in the middle of an instruction) []}]`)
}

func TestNullPointerMessagesMatchHotSpot(t *testing.T) {
	for _, debug := range []string{"-g", "-g:none"} {
		dir := javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), []string{debug}, "testdata/NullPointers.java")
		class := must(classfile.Parse(must(os.ReadFile(filepath.Join(dir, "NullPointers.class")))))
		output := javatest.Java(t, "-cp", dir, "NullPointers")
		if strings.Count(output.Stdout, "\n") < 40 {
			t.Fatalf("HotSpot printed %+v", output)
		}
		for report := range strings.Lines(output.Stdout) {
			name, want, _ := strings.Cut(strings.TrimSuffix(report, "\n"), " ")
			m := methodNamed(class, name)
			// Java does not tell a program the bci, so each instruction that might be to blame is asked.
			var got []string
			for _, line := range Disassemble(class, m) {
				if message := NullPointerMessage(class, m, line.BCI); message != "" || line.Op == Invokespecial {
					got = append(got, message)
				}
			}
			if !slices.Contains(got, want) {
				t.Errorf("%s with %s:\n got %q\nwant %q", name, debug, got, want)
			}
		}
	}
}

func TestHeldMonitors(t *testing.T) {
	class := must(classfile.Parse(sampleFile(t)))
	m := methodNamed(class, "locks")
	code := must(Decode(class, m))
	var got []string
	for i, in := range code.Instrs {
		if in.Op.IsInvoke() || in.Op == Monitorexit {
			name := in.Op.String()
			if in.Op.IsInvoke() {
				name = class.Pool.Member(in.Index()).Name
			}
			got = append(got, fmt.Sprint(name, HeldMonitors(class, m, code, i)))
		}
	}
	expect(t, "monitors", got, "[read[{3 3} {4 13}] getCause[{3 3} {4 13}] monitorexit[{3 3} {4 13}] monitorexit[{3 3} {4 13}] "+
		"notify[{3 3}] monitorexit[{3 3}] monitorexit[{3 3}] clear[] <init>[] clear[] clone[] hashCode[]]")
}

package jit

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/javatest"
)

// javac always branches on a comparison at once, and its switches only lead forwards.
func TestCodeThatJavacNeverWritesMatchesJava(t *testing.T) {
	t.Parallel()
	class := classbuild.New("Handmade")
	main := class.Method(classfile.Public|classfile.Static, "main", "([Ljava/lang/String;)V")
	show := func() {
		main.Member(bytecode.Getstatic, "java/lang/System", "out", "Ljava/io/PrintStream;").Op(bytecode.Swap)
		main.Member(bytecode.Invokevirtual, "java/io/PrintStream", "println", "(I)V")
	}
	numbers := []float64{-1, 0, 2, math.NaN()}
	for _, a := range numbers {
		for _, b := range numbers {
			for _, op := range []bytecode.Op{bytecode.Fcmpl, bytecode.Fcmpg} {
				main.Constant(bytecode.LdcW, class.Float(float32(a))).Constant(bytecode.LdcW, class.Float(float32(b))).Op(op)
				show()
			}
			for _, op := range []bytecode.Op{bytecode.Dcmpl, bytecode.Dcmpg} {
				main.Constant(bytecode.Ldc2W, class.Double(a)).Constant(bytecode.Ldc2W, class.Double(b)).Op(op)
				show()
			}
			main.Constant(bytecode.Ldc2W, class.Long(int64(math.Float64bits(a)))).Constant(bytecode.Ldc2W, class.Long(int64(math.Float64bits(b))))
			main.Op(bytecode.Lcmp)
			show()
		}
	}
	// A counter on the operand stack goes round through a switch, for several quanta.
	main.Push(0).Label("again").Push(1).Op(bytecode.Iadd, bytecode.Dup).Push(13).Op(bytecode.Ishr)
	main.Switch(bytecode.Tableswitch, map[int]string{0: "again", 1: "again", 2: "again", 3: "again", 4: "again", 5: "again"}, "done")
	main.Op(bytecode.Nop).Label("done")
	show()
	main.Op(bytecode.Return)

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Handmade.class"), class.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	want := javatest.Java(t, "-cp", dir, "Handmade")
	if got := start(t, CacheSize, "-Xcomp", "-cp", dir, "Handmade").finish(); got != want.Stdout {
		t.Errorf("got\n%s\nwant\n%+v", got, want)
	}
}

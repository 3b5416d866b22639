package bytecode_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sampleFile(t testing.TB) []byte {
	return must(os.ReadFile(filepath.Join(javatest.Compile(t, "testdata/Sample.java"), "Sample.class")))
}

func methodNamed(class *classfile.Class, name string) *classfile.Method {
	return &class.Methods[slices.IndexFunc(class.Methods, func(m classfile.Method) bool { return m.Name == name })]
}

// assemble makes a class with one static method.
func assemble(descriptor string, body func(*classbuild.Method)) (*classfile.Class, *classfile.Method) {
	c := classbuild.New("T")
	body(c.Method(classfile.Static, "m", descriptor))
	class := must(classfile.Parse(c.Bytes()))
	return class, &class.Methods[0]
}

// hotSpotVerdicts returns "ok" or the name of an error for each class file.
func hotSpotVerdicts(t *testing.T, files [][]byte) []string {
	var all []byte
	for _, file := range files {
		all = append(binary.BigEndian.AppendUint32(all, uint32(len(file))), file...)
	}
	path := filepath.Join(t.TempDir(), "classes")
	if err := os.WriteFile(path, all, 0o644); err != nil {
		t.Fatal(err)
	}
	java := javatest.JDK(t, javatest.DefaultRelease).Tool("java")
	result := javatest.Run(t, java, "-cp", javatest.Compile(t, "testdata/Link.java"), "Link", path)
	verdicts := strings.Fields(result.Stdout)
	if len(verdicts) != len(files) {
		t.Fatalf("HotSpot judged %d of %d classes: %s", len(verdicts), len(files), result.Stderr)
	}
	return verdicts
}

// library plays the VM's part in verification, with the JDK's classes.
type library struct {
	*classpath.Image
	parsed map[string]*classfile.Class
}

func openLibrary(t testing.TB) *library {
	image := must(classpath.OpenImage(javatest.JDK(t, javatest.DefaultRelease)))
	t.Cleanup(func() { image.Close() })
	return &library{image, map[string]*classfile.Class{}}
}

// lineage returns a class and its superclasses; nothing if there is no such class.
func (l *library) lineage(name string) (classes []*classfile.Class) {
	for name != "" {
		if l.parsed[name] == nil {
			data, _, ok := l.Class(name)
			if !ok {
				break
			}
			l.parsed[name] = must(classfile.Parse(data))
		}
		classes, name = append(classes, l.parsed[name]), l.parsed[name].Super
	}
	return classes
}

func (l *library) extends(sub, super string) bool {
	return slices.ContainsFunc(l.lineage(sub), func(c *classfile.Class) bool { return c.Name == super })
}

func (l *library) isProtected(a Access) bool {
	for _, class := range l.lineage(a.Class) {
		for _, f := range class.Fields {
			if f.Name == a.Name && f.Descriptor == a.Descriptor {
				return f.Flags.Has(classfile.Protected)
			}
		}
		for _, m := range class.Methods {
			if m.Name == a.Name && m.Descriptor == a.Descriptor {
				return m.Flags.Has(classfile.Protected)
			}
		}
	}
	return false
}

// link checks a class in the unnamed package completely.
func (l *library) link(t testing.TB, file []byte) error {
	class, err := classfile.Parse(file)
	if err == nil {
		err = class.Check()
	}
	if err != nil {
		return err
	}
	constraints, err := Verify(class)
	if err != nil {
		return err
	}
	checkKinds(t, class)
	l.parsed[class.Name] = class
	for _, c := range constraints {
		if c.IsAccess() && !(l.extends(class.Super, c.Access.Class) && l.isProtected(c.Access)) {
			continue
		}
		if to := l.lineage(c.To); to == nil || !to[0].Flags.Has(classfile.Interface) && !l.extends(c.From, c.To) {
			return c.Violation()
		}
	}
	return nil
}

// checkKinds checks what the collector relies on in a verified class: Analyze succeeds, and each
// instruction finds the kinds that it uses.
func checkKinds(t testing.TB, class *classfile.Class) {
	for i := range class.Methods {
		m := &class.Methods[i]
		if m.Code == nil {
			continue
		}
		code := must(Decode(class, m))
		flow := must(Analyze(class, m, code))
		for index, in := range code.Instrs {
			if in.Depth < 0 {
				continue
			}
			locals, stack := flow.At(index)
			want := operandKinds(&class.Pool, in)
			if len(stack) != int(in.Depth) || !slices.Equal(stack[len(stack)-len(want):], want) ||
				in.Op >= Iload && in.Op <= Aload && locals[in.A] != Int+Kind(in.Op-Iload) {
				t.Fatalf("%s.%s: %+v meets locals %v and stack %v", class.Name, m.Name, in, locals, stack)
			}
		}
	}
}

// operandKinds covers the instructions that pass values to the heap or to another frame.
func operandKinds(pool *classfile.Pool, in Instr) (kinds []Kind) {
	var types []string
	ref := pool.Member(in.Index())
	switch in.Op {
	case Invokestatic:
		types, _ = classfile.ParseMethodDescriptor(ref.Descriptor)
	case Invokevirtual, Invokespecial, Invokeinterface:
		types, _ = classfile.ParseMethodDescriptor("([I" + ref.Descriptor[1:])
	case Putfield:
		types = []string{"[I", ref.Descriptor}
	case Putstatic:
		types = []string{ref.Descriptor}
	case Getfield, Areturn, Athrow, Arraylength, Monitorenter, Checkcast:
		types = []string{"[I"}
	case Aastore:
		types = []string{"[I", "I", "[I"}
	case Iastore:
		types = []string{"[I", "I", "I"}
	}
	for _, descriptor := range types {
		kinds = append(kinds, []Kind{KindOf(descriptor), Unusable}[:classfile.Slots(descriptor)]...)
	}
	return kinds
}

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

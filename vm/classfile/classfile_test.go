package classfile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/vm/bytecode"
	. "example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/javatest"
)

const source = `import java.lang.annotation.*;
import java.util.*;
@Retention(RetentionPolicy.RUNTIME) @interface Mark { ElementType[] on() default {}; Deprecated why(); }
sealed interface Shape permits Box {}
record Box<T>(List<T> items) implements Shape {
    static final long BIG = -2;
    @Mark(on = {ElementType.TYPE}, why = @Deprecated(since = "1")) @SafeVarargs
    static Runnable make(List<String>... lists) throws Exception {
        class Local {}
        try { lists.clone(); } catch (Error e) {}
        return () -> {};
    }
}`

func compiled(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join(javatest.CompileText(t, "Box.java", source), name+".class"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func load(data []byte) (*Class, error) {
	c, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return c, c.Check()
}

func mustLoad(t *testing.T, data []byte) *Class {
	t.Helper()
	c, err := load(data)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Errorf("\n got %s\nwant %s", text, want)
	}
}

func TestParseJavacOutput(t *testing.T) {
	box, local := mustLoad(t, compiled(t, "Box")), mustLoad(t, compiled(t, "Box$1Local"))
	expect(t, "61 Box java/lang/Record [Shape] Box.java [Box$1Local]", box.Major, box.Name, box.Super, box.Interfaces, box.SourceFile, box.NestMembers)
	expect(t, "true [{items Ljava/util/List; Ljava/util/List<TT;>; [] []}]", box.IsRecord, box.Components)
	expect(t, "BIG -2", box.Fields[1].Name, int64(box.Pool.Bits(box.Fields[1].ConstantValue)))
	expect(t, "[Box]", mustLoad(t, compiled(t, "Shape")).PermittedSubclasses)
	expect(t, "Box {Box make ([Ljava/util/List;)Ljava/lang/Runnable;} [{Box$1Local  Local 0}]", local.NestHost, *local.Enclosing, local.InnerClasses)
	expect(t, "[91 0 0]", mustLoad(t, compiled(t, "Mark")).Methods[0].AnnotationDefault)

	kind, member := box.Pool.MethodHandle(box.Bootstraps[0].Method)
	expect(t, "REF_invokeStatic metafactory ()V", kind, box.Pool.Member(member).Name, box.Pool.MethodType(box.Bootstraps[0].Args[0]))

	expect(t, "[{items 0}]", box.Methods[0].Parameters)
	m := box.Methods[1]
	expect(t, "make true [java/lang/Exception] java/lang/Error", m.Name, m.Flags.Has(Varargs), m.Exceptions, box.Pool.ClassName(m.Code.Handlers[0].CatchType))
	expect(t, "[{0 10} {9 11}] [{0 15 0 lists [Ljava/util/List; [Ljava/util/List<Ljava/lang/String;>;}]", m.Code.Lines(), m.Code.Variables())
	has := func(descriptor string) bool { return box.HasAnnotation(m.Annotations, descriptor) }
	expect(t, "true true false", has("LMark;"), has("Ljava/lang/SafeVarargs;"), has("Ljava/lang/Deprecated;"))
}

func TestEveryTruncationIsReported(t *testing.T) {
	data := compiled(t, "Box")
	for size := range data {
		if _, err := Parse(data[:size]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("cut to %d bytes: got %v", size, err)
		}
	}
	if _, err := Parse(append(data, 0)); err == nil || !strings.Contains(err.Error(), "extra bytes") {
		t.Errorf("got %v", err)
	}
}

func TestVersions(t *testing.T) {
	for version, supported := range map[[2]uint16]bool{
		{44, 0}: false, {45, 3}: true, {55, 1}: true, {56, 1}: false, {69, PreviewMinor}: true, {70, 0}: false,
	} {
		c := classbuild.New("T")
		c.Major = version[0]
		c.Minor = version[1]
		_, err := Parse(c.Bytes())
		if _, refused := errors.AsType[*VersionError](err); refused == supported {
			t.Errorf("version %v: got %v", version, err)
		}
	}
}

func TestFormatErrors(t *testing.T) {
	type class = *classbuild.Class
	method := func(c class, flags Flags, name, descriptor string) *classbuild.Method {
		return c.Method(flags, name, descriptor).Op(bytecode.Return)
	}
	for cause, spoil := range map[string]func(class){
		"has tag 2":                      func(c class) { c.Constant(2, 0, 0) },
		"unknown in class file version":  func(c class) { c.Major = 50; c.MethodType("()V") },
		"malformed modified UTF-8":       func(c class) { c.Utf8("a\x00") },
		"refers to #999":                 func(c class) { c.Constant(TagString, 3, 231) },
		`illegal class name "a.b"`:       func(c class) { c.ClassRef("a.b") },
		`illegal class name "[I"`:        func(c class) { c.Name = "[I" },
		"has no superclass":              func(c class) { c.Super = "" },
		"listed twice":                   func(c class) { c.Interfaces = []string{"I", "I"} },
		"illegal class modifiers":        func(c class) { c.Flags = Abstract | Final },
		"describes a module":             func(c class) { c.Flags = Module },
		"needs bootstrap method 0":       func(c class) { c.Member(TagFieldref, "T", "f", "I"); c.Constant(TagDynamic, 0, 0, 0, 5) },
		"REF_getField cannot refer":      func(c class) { c.MethodHandle(RefGetField, c.Member(TagMethodref, "T", "m", "()V")) },
		"field f: declared twice":        func(c class) { c.Field(0, "f", "I"); c.Field(Static, "f", "I") },
		`illegal field descriptor "V"`:   func(c class) { c.Field(0, "f", "V") },
		"field f: illegal modifiers":     func(c class) { c.Field(Public|Private, "f", "I") },
		"method m()V: illegal modifiers": func(c class) { c.Method(Abstract|Static, "m", "()V") },
		`illegal method name "<m>"`:      func(c class) { method(c, 0, "<m>", "()V") },
		"<init> must return void":        func(c class) { method(c, 0, "<init>", "()I") },
		"initializer is not static":      func(c class) { method(c, 0, "<clinit>", "()V") },
		"the limit is 255":               func(c class) { c.Method(Native, "m", "("+strings.Repeat("I", 255)+")V") },
		"max_locals is 8":                func(c class) { method(c, 0, "m", "(JJJJ)V") },
		"no Code attribute":              func(c class) { c.Method(0, "m", "()V") },
		"has a Code attribute":           func(c class) { method(c, Native, "m", "()V") },
		"does not fit the code":          func(c class) { method(c, 0, "m", "()V").Label("a").Catch("a", "a", "a", "") },
		"outside the code":               func(c class) { method(c, 0, "m", "()V").Line(1) },
		"LineNumberTable attribute has":  func(c class) { method(c, 0, "m", "()V").CodeAttribute("LineNumberTable", 0, 1) },
		"SourceFile attribute has":       func(c class) { c.Attribute("SourceFile", 0, 1, 0) },
		"more than one Signature":        func(c class) { c.Attribute("Signature", 0, 1); c.Attribute("Signature", 0, 1) },
		"Utf8 rather than Class":         func(c class) { c.Attribute("NestHost", 0, 1) },
	} {
		c := classbuild.New("T")
		c.Major = Java17
		spoil(c)
		if _, err := load(c.Bytes()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestLineAt(t *testing.T) {
	c := classbuild.New("T")
	c.Method(Static, "m", "()V").Op(bytecode.Nop).Line(7).Line(8).Op(bytecode.Nop, bytecode.Nop).Line(3).Op(bytecode.Return)
	code := mustLoad(t, c.Bytes()).Methods[0].Code
	expect(t, "-1 7 8 3", code.LineAt(0), code.LineAt(1), code.LineAt(2), code.LineAt(3))
}

func TestModifiedUTF8(t *testing.T) {
	expect(t, `"\xc0\x80a\u00e9\xed\xa0\xbd"`, fmt.Sprintf("%+q", EncodeString([]uint16{0, 'a', 'é', 0xd83d})))
	expect(t, "[65533 97 65533]", DecodeString("\xe0a\xc3"))
	rapid.Check(t, func(t *rapid.T) {
		chars := rapid.SliceOf(rapid.Uint16()).Draw(t, "chars")
		c := classbuild.New("T")
		i := c.String(EncodeString(chars))
		class, err := load(c.Bytes())
		if err != nil || !slices.Equal(DecodeString(class.Pool.String(i)), chars) {
			t.Fatalf("the string did not survive: %v", err)
		}
	})
}

func TestDescriptors(t *testing.T) {
	const d = "(J[[DLa)b;Z)[La/B;"
	params, result := ParseMethodDescriptor(d)
	expect(t, "[J [[D La)b; Z] [La/B; [La/B; 5 true", params, result, ResultOf(d), ArgSlots(d), ValidMethodDescriptor(d))
	expect(t, "double[][] a.B[] I", SourceName("[[D"), SourceName(result), SourceName("LI;"))
	for _, bad := range []string{"", "(", "()", "I)V", "(I", "(V)V", "(L;)V", "(La)V", "([)V", "()VV", "()[V", "(La//b;)V"} {
		if ValidMethodDescriptor(bad) {
			t.Errorf("%q passes for a method descriptor", bad)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"Box", "Box$1Local", "Mark", "Shape"} {
		f.Add(compiled(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data)
		if err != nil {
			return
		}
		checked := c.Check() == nil
		for _, m := range c.Methods {
			c.HasAnnotation(m.Annotations, "LMark;")
			if params, result := ParseMethodDescriptor(m.Descriptor); checked && "("+strings.Join(params, "")+")"+result != m.Descriptor {
				t.Errorf("%s splits into %q and %q", m.Descriptor, params, result)
			}
			if m.Code != nil {
				m.Code.Variables()
				m.Code.LineAt(0)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := compiled(b, "Box")
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}

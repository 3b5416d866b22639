package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/javatest"
)

// An ordeal is a jar for testdata/limits/Drive.java, which calls the method run of its class T.
type ordeal struct {
	*classbuild.Class
	run    *classbuild.Method
	others []*classbuild.Class
}

func (o *ordeal) class(name, super string, interfaces ...string) *classbuild.Class {
	c := classbuild.New(name)
	c.Major, c.Interfaces = classfile.Java8, interfaces
	if super != "" {
		c.Super = super
	}
	o.others = append(o.others, c)
	return c
}

func (o *ordeal) face(name string, supers ...string) *classbuild.Class {
	c := o.class(name, "", supers...)
	c.Flags = classfile.Public | classfile.Interface | classfile.Abstract
	return c
}

func (o *ordeal) chain(length int) {
	o.Super = "java/lang/Object"
	for i := range length {
		o.Super = o.class(fmt.Sprint("C", i), o.Super).Name
	}
	o.run.Op(Iload0, Ireturn)
}

func constructible(c *classbuild.Class) *classbuild.Class {
	c.Method(classfile.Public, "<init>", "()V").Op(Aload0).Member(Invokespecial, c.Super, "<init>", "()V").Op(Return)
	return c
}

func (o *ordeal) construct(class string) *classbuild.Method {
	return o.run.Type(New, class).Op(Dup).Member(Invokespecial, class, "<init>", "()V")
}

type ordealCase struct {
	name, mode string
	build      func(o *ordeal)
	want       string // a part of the output
}

// ordeals are classes that no compiler writes. Each must be run or refused, and soon.
var ordeals = []ordealCase{
	{"a loop through a handler", "beside", func(o *ordeal) {
		o.run.Op(AconstNull).Label("again").Op(Athrow).Label("end").Catch("again", "end", "again", "")
	}, "others get their turn"},
	{"the largest frame", "", func(o *ordeal) {
		o.run.MaxLocals, o.run.MaxStack = 65535, 65535
		for i := range 10_000 {
			o.run.Op(Iload0).Local(Istore, 65534-i)
		}
		o.run.Local(Iload, 60_000).Op(Ireturn)
	}, "99"},
	{"the deepest operand stack", "", func(o *ordeal) {
		o.run.MaxStack = 30_000
		o.run.Op(repeat(Iload0, 30_000)...).Op(repeat(Iadd, 29_999)...).Op(Ireturn)
	}, "2970000"},
	{"operands of no type", "", func(o *ordeal) {
		o.Major = classfile.Java8
		o.run.Op(Iload0, Iconst1, Iand).Jump(Ifeq, "even").Op(Lconst1).Jump(Goto, "join")
		o.run.Label("even").Frame("I", "").Op(Fconst1).Constant(LdcW, o.String("text"))
		o.run.Label("join").Frame("I", "top top").Op(Iconst1).Raw(byte(Newarray), 10).Op(Arraylength, Iload0, Iadd, Ireturn)
	}, "100"},
	{"an object that only claims an interface", "", func(o *ordeal) {
		test := o.Method(classfile.Static, "test", "(Ljava/lang/Runnable;)I")
		test.Op(Aload0).Type(Instanceof, "java/lang/Runnable").Op(Istore1)
		test.Label("try").Op(Aload0).Member(Invokeinterface, "java/lang/Runnable", "run", "()V").Op(Iconst5, Ireturn)
		test.Label("catch").Op(Iload1, Ireturn).Catch("try", "catch", "catch", "java/lang/IncompatibleClassChangeError")
		o.run.Constant(LdcW, o.String("text")).Member(Invokestatic, "T", "test", "(Ljava/lang/Runnable;)I").Op(Ireturn)
	}, "0"},
	{"a char that is not one", "", func(o *ordeal) {
		at := o.Method(classfile.Static, "at", "(C)I")
		at.Constant(LdcW, o.Int(65536)).Raw(byte(Newarray), 8).Op(Iload0, Baload, Ireturn)
		o.run.Op(Iload0).Push(99).Op(Idiv).Push(30).Op(Ishl).Member(Invokestatic, "T", "at", "(C)I").Op(Ireturn)
	}, "ArrayIndexOutOfBoundsException: Index 1073741824"},
	{"255 dimensions", "", func(o *ordeal) {
		o.run.MaxStack = 255
		o.run.Op(repeat(Iconst5, 255)...).Type(Multianewarray, strings.Repeat("[", 255)+"I").Raw(255).Op(Arraylength, Ireturn)
	}, "OutOfMemoryError"},
	{"too many arrays, all empty", "", func(o *ordeal) {
		o.run.MaxStack = 255
		for range 200 {
			o.run.Push(30_000)
		}
		o.run.Op(Iconst0, Iconst0).Type(Multianewarray, strings.Repeat("[", 202)+"I").Raw(202).Op(Arraylength, Ireturn)
	}, "OutOfMemoryError"},
	{"a hidden class passed off as its namesake", "hidden", func(o *ordeal) {
		namesake := o.class("T", "")
		namesake.Field(classfile.Public, "text", "Ljava/lang/String;")
		user := o.class("User", "").Method(classfile.Public|classfile.Static, "use", "(LT;)I")
		user.Op(Aload0).Member(Getfield, "T", "text", "Ljava/lang/String;").Member(Invokevirtual, "java/lang/String", "length", "()I").Op(Ireturn)
		constructible(o.Class).Field(0, "number", "I")
		o.construct("T").Op(Dup, Iconst1).Member(Putfield, "T", "number", "I").Member(Invokestatic, "User", "use", "(LT;)I").Op(Ireturn)
	}, "VerifyError"},
	{"a hidden class that catches its namesake", "hidden", func(o *ordeal) {
		constructible(o.class("T", "java/lang/Error"))
		o.class("User", "").Method(classfile.Public|classfile.Static, "fail", "()V").
			Type(New, "T").Op(Dup).Member(Invokespecial, "T", "<init>", "()V").Op(Athrow)
		o.Super = "java/lang/Error"
		o.run.Label("try").Member(Invokestatic, "User", "fail", "()V").Label("end").Op(Iconst0, Ireturn)
		o.run.Label("catch").Op(Iconst1, Ireturn).Catch("try", "end", "catch", "T")
	}, "T\n"},
	{"a constant that needs itself", "", func(o *ordeal) {
		o.Major = classfile.Java11
		cast := o.castHandle()
		o.Dynamic(classfile.TagDynamic, "k", "I", cast) // so that the next one adds a single constant
		o.run.Constant(LdcW, o.Dynamic(classfile.TagDynamic, "k", "I", cast, o.Int(0)+1)).Op(Ireturn)
	}, "StackOverflowError"},
	{"constants that nest deeply", "", func(o *ordeal) {
		o.Major = classfile.Java11
		cast, k := o.castHandle(), o.Int(7)
		for range 1100 {
			k = o.Dynamic(classfile.TagDynamic, "k", "I", cast, k)
		}
		o.run.Constant(LdcW, k).Op(Ireturn)
	}, "StackOverflowError"},
	{"a field as a bootstrap method", "", func(o *ordeal) {
		o.Major = classfile.Java8
		out := o.MethodHandle(classfile.RefGetStatic, o.Member(classfile.TagFieldref, "java/lang/System", "out", "Ljava/io/PrintStream;"))
		o.run.Constant(Invokedynamic, o.Dynamic(classfile.TagInvokeDynamic, "k", "()I", out)).Raw(0, 0).Op(Ireturn)
	}, "WrongMethodTypeException"},
	{"a call with 300 arguments", "", func(o *ordeal) {
		o.run.MaxStack = 301
		o.run.Op(AconstNull).Op(repeat(Iload0, 300)...)
		o.run.Member(Invokevirtual, "java/lang/invoke/MethodHandle", "invoke", "("+strings.Repeat("I", 300)+")I").Op(Ireturn)
	}, "bad parameter count"},
	{"the deepest hierarchy", "upwards", func(o *ordeal) { o.chain(1023) }, "99"},
	{"too deep a hierarchy", "upwards", func(o *ordeal) { o.chain(1100) }, "has more than the limit of 1024 supertypes"},
	{"too deep a hierarchy of interfaces", "upwards", func(o *ordeal) {
		for i := range 1100 {
			o.Interfaces = []string{o.face(fmt.Sprint("C", i), o.Interfaces...).Name}
		}
		o.run.Op(Iload0, Ireturn)
	}, "has more than the limit of 1024 supertypes"},
	{"a ladder of diamonds", "", func(o *ordeal) {
		for i := range 60 {
			o.Interfaces = []string{o.face(fmt.Sprint("L", i), o.Interfaces...).Name, o.face(fmt.Sprint("R", i), o.Interfaces...).Name}
		}
		o.run.Member(Getstatic, "T", "missing", "I").Op(Ireturn)
	}, "NoSuchFieldError"},
	{"a method that overrides nothing, in many packages", "", func(o *ordeal) {
		var first, last *classbuild.Class
		for i := range 80 {
			last = o.class(fmt.Sprintf("p%d/C", i), o.Super)
			if i == 0 {
				first, last.Name = last, "C"
			}
			constructible(last).Method(0, "m", "()I").Push(int16(i)).Op(Ireturn)
			o.Super = last.Name
		}
		o.construct(last.Name).Member(Invokevirtual, first.Name, "m", "()I").Op(Ireturn)
	}, "0"},
}

func repeat(op Op, n int) []Op { return slices.Repeat([]Op{op}, n) }

func (o *ordeal) castHandle() classfile.Index {
	return o.MethodHandle(classfile.RefInvokeStatic, o.Member(classfile.TagMethodref, "java/lang/invoke/ConstantBootstraps", "explicitCast",
		"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/Object;)Ljava/lang/Object;"))
}

func TestOddClassesAreRunOrRefused(t *testing.T) {
	t.Parallel()
	undergo(t, ordeals)
}

func undergo(t *testing.T, cases []ordealCase) {
	drive := javatest.Compile(t, javatest.Testdata(t, "limits/Drive.java"))
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			o := &ordeal{Class: classbuild.New("T")}
			o.run = o.Method(classfile.Public|classfile.Static, "run", "(I)I")
			c.build(o)
			jar := javatest.Files{}
			jar["T.class"] = string(o.Bytes())
			if c.mode == "hidden" {
				jar["Hidden"] = jar["T.class"]
			}
			for _, other := range o.others {
				jar[other.Name+".class"] = string(other.Bytes())
			}
			dir := t.TempDir()
			javatest.Files{"odd.jar": jar.Jar(t)}.Write(t, dir)
			got := javatest.RunIn(t, dir, javatest.Binary(t), "run", "-Xcomp", "-cp", drive+":odd.jar", "Drive", c.mode)
			if _, err := strconv.Atoi(c.want); err == nil && got.Stdout != c.want+"\n" || !strings.Contains(got.Stdout, c.want) || got.ExitCode != 0 {
				t.Errorf("got %.2000v, want %q", fmt.Sprint(got), c.want)
			}
		})
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	drive, dir := javatest.Compile(t, javatest.Testdata(t, "limits/Drive.java")), t.TempDir()
	bomb := strings.Repeat("\x00", classfile.MaxSize+1)
	javatest.Files{"bomb.jar": javatest.Files{"T.class": bomb}.Jar(t), "script": strings.Repeat(strings.Repeat(" ", 1023)+"\n", 16<<10+1)}.Write(t, dir)
	for _, name := range []string{"T.class", "T.java", "args"} { // sparse, so they take no room
		javatest.Files{name: ""}.Write(t, dir)
		if err := os.Truncate(filepath.Join(dir, name), 3<<30); err != nil {
			t.Fatal(err)
		}
	}
	const tooLarge = "ClassFormatError: more than the limit of 64 MiB in class file T"
	for command, want := range map[string]string{
		`"$0" run -Xmx128m T`:                             "class file T is empty, or so far above the limit of 64 MiB",
		`"$0" run -Xmx128m -cp "$1":bomb.jar Drive plain`: tooLarge,
		`"$0" run T.java`:                                 "cannot read T.java: it is larger than the limit of 64 MiB",
		`"$0" run @args`:                                  "args: it is larger than the limit of 16 MiB",
		`"$0" --script script -cp "$1" Drive`:             "script is larger than the limit of 16 MiB",
		`"$0" run -Xmx15g T`:                              "-Xmx is above the limit of 14 GiB",
		`ulimit -v 8388608; "$0" run T`:                   "`ulimit -v` allows 8192 MiB",
		`ulimit -d 4194304; "$0" run T`:                   "`ulimit -d` allows 4096 MiB",
	} {
		if got := javatest.RunIn(t, dir, "sh", "-c", command, javatest.Binary(t), drive); !strings.Contains(got.Stdout+got.Stderr, want) {
			t.Errorf("%s: got %+v, want %q", command, got, want)
		}
	}
}

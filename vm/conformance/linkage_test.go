package conformance

// Classes that javac would not compile together, for the rules of JVMS chapter 5. Each case has a
// package of its own, and Link runs its class Main twice and prints the results or the classes of the errors.

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bc "example.com/vmdbg/vm/bytecode"
	cf "example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/javatest"
)

func TestLinkage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := []string{"-cp", dir + ":" + javatest.Compile(t, javatest.Glob(t, "linkage/Link.java")...), "Link"}
	for _, each := range slices.Concat(accessCases, selectionCases, constantCases) {
		w := &world{pkg: each.name}
		each.build(w)
		for _, class := range w.classes {
			path := filepath.Join(dir, class.Name+".class")
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, class.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		args = append(args, each.name)
	}
	want := strings.Split(javatest.Program{Args: args}.OnHotSpot(t).Stdout, "\n")
	for _, mode := range []string{"-Xint", "-Xcomp"} {
		result := javatest.Run(t, javatest.Binary(t), append([]string{"run", mode}, args...)...)
		got := strings.Split(result.Stdout, "\n")
		if len(got) != len(want) {
			t.Fatalf("%s: %+v", mode, result)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("%s\nvmdbg: %s\njava:  %s", mode, got[i], want[i])
			}
		}
	}
}

type linkageCase struct {
	name  string
	build func(w *world)
}

// world is the classes of one case. Their names are relative to its package.
type world struct {
	pkg     string
	classes []*classbuild.Class
}

const (
	object       = "java/lang/Object"
	returnsInt   = "()I"
	publicStatic = cf.Public | cf.Static
)

func (w *world) name(class string) string {
	if strings.HasPrefix(class, "java/") {
		return class
	}
	return w.pkg + "/" + class
}

func (w *world) declare(name string, interfaces []string) *classbuild.Class {
	c := classbuild.New(w.name(name))
	c.Major = cf.Java17
	for _, super := range interfaces {
		c.Interfaces = append(c.Interfaces, w.name(super))
	}
	w.classes = append(w.classes, c)
	return c
}

func (w *world) class(name, super string, interfaces ...string) *classbuild.Class {
	c := w.declare(name, interfaces)
	c.Super = w.name(super)
	c.Method(cf.Public, "<init>", "()V").Op(bc.Aload0).Member(bc.Invokespecial, c.Super, "<init>", "()V").Op(bc.Return)
	return c
}

func (w *world) iface(name string, supers ...string) *classbuild.Class {
	c := w.declare(name, supers)
	c.Flags = cf.Public | cf.Interface | cf.Abstract
	return c
}

// main starts the method that Link calls, in a subclass of super.
func (w *world) main(super string) (*classbuild.Class, *classbuild.Method) {
	c := w.class("Main", super)
	return c, c.Method(publicStatic, "run", returnsInt)
}

func (w *world) make(m *classbuild.Method, class string) *classbuild.Method {
	return m.Type(bc.New, w.name(class)).Op(bc.Dup).Member(bc.Invokespecial, w.name(class), "<init>", "()V")
}

// call has Main call m on a new receiver.
func (w *world) call(receiver string, op bc.Op, through string) {
	_, m := w.main(object)
	w.make(m, receiver).Member(op, w.name(through), "m", returnsInt).Op(bc.Ireturn)
}

// gives declares the method m, which returns a number unless it is abstract.
func gives(c *classbuild.Class, flags cf.Flags, number int16) {
	if m := c.Method(flags, "m", returnsInt); !flags.Has(cf.Abstract) {
		m.Push(number).Op(bc.Ireturn)
	}
}

func (w *world) list(c *classbuild.Class, attribute string, classes ...string) {
	var body []byte
	if attribute != "NestHost" {
		body = []byte{0, byte(len(classes))}
	}
	for _, class := range classes {
		body = binary.BigEndian.AppendUint16(body, uint16(c.ClassRef(w.name(class))))
	}
	c.Attribute(attribute, body...)
}

func writesFinal(version uint16, static bool) func(*world) {
	return func(w *world) {
		c, m := w.main(object)
		c.Major = version
		if static {
			c.Field(cf.Static|cf.Final, "f", "I")
			m.Member(bc.Getstatic, c.Name, "f", "I").Op(bc.Iconst1, bc.Iadd, bc.Dup).Member(bc.Putstatic, c.Name, "f", "I").Op(bc.Ireturn)
		} else {
			c.Field(cf.Final, "f", "I")
			w.make(m, "Main").Op(bc.Iconst1).Member(bc.Putfield, c.Name, "f", "I").Op(bc.Iconst1, bc.Ireturn)
		}
	}
}

func callsProtectedOfSibling(flags cf.Flags) func(*world) {
	return func(w *world) {
		gives(w.class("p/A", object), cf.Protected|flags, 1)
		w.class("p/B", "p/A")
		_, m := w.main("p/A")
		if flags.Has(cf.Static) {
			m.Member(bc.Invokestatic, w.name("p/B"), "m", returnsInt).Op(bc.Ireturn)
		} else {
			w.make(m, "p/B").Member(bc.Invokevirtual, w.name("p/B"), "m", returnsInt).Op(bc.Ireturn)
		}
	}
}

func inNest(members ...string) func(*world) {
	return func(w *world) {
		host := w.class("Host", object)
		gives(host, cf.Private, 1)
		w.list(host, "NestMembers", members...)
		w.call("Host", bc.Invokevirtual, "Host")
		w.list(w.classes[1], "NestHost", "Host")
	}
}

var accessCases = []linkageCase{
	{"finalStatic", writesFinal(cf.Java17, true)},
	{"finalStaticOld", writesFinal(cf.Java8, true)},
	{"finalField", writesFinal(cf.Java17, false)},
	{"finalFieldOld", writesFinal(cf.Java8, false)},
	{"finalStaticOldIsNoConstant", func(w *world) {
		c, m := w.main(object)
		c.Major = cf.Java5
		c.Field(cf.Static|cf.Final, "f", "I")
		c.Method(cf.Static, "get", returnsInt).Member(bc.Getstatic, c.Name, "f", "I").Op(bc.Ireturn)
		m.Push(30000).Op(bc.Istore0).Label("again").Op(bc.Iload0).Member(bc.Putstatic, c.Name, "f", "I").Raw(byte(bc.Iinc), 0, 0xff).
			Member(bc.Invokestatic, c.Name, "get", returnsInt).Op(bc.Iload0).Jump(bc.Ifeq, "done").Op(bc.Pop).Jump(bc.Goto, "again").
			Label("done").Op(bc.Ireturn)
	}},
	{"protectedOfSibling", callsProtectedOfSibling(0)},
	{"protectedStaticOfSibling", callsProtectedOfSibling(cf.Static)},
	{"protectedFieldOfSibling", func(w *world) {
		w.class("p/A", object).Field(cf.Protected, "f", "I")
		w.class("p/B", "p/A")
		_, m := w.main("p/A")
		w.make(m, "p/B").Member(bc.Getfield, w.name("p/B"), "f", "I").Op(bc.Ireturn)
	}},
	{"cloneOfString", func(w *world) {
		c, m := w.main(object)
		m.Constant(bc.LdcW, c.String("")).Member(bc.Invokevirtual, "java/lang/String", "clone", "()Ljava/lang/Object;").Op(bc.Iconst1, bc.Ireturn)
	}},
	{"nestMate", inNest("Main")},
	{"nestStranger", inNest("Other")},
	{"sealedElsewhere", func(w *world) {
		w.list(w.class("p/A", object), "PermittedSubclasses", "B")
		gives(w.class("B", "p/A"), 0, 1)
		w.classes[1].Flags = cf.Super
		w.call("B", bc.Invokevirtual, "B")
	}},
	{"catchesMissing", func(w *world) {
		c, m := w.main(object)
		c.Major = cf.Java5
		m.Label("a").Op(bc.Iconst0, bc.Ireturn).Label("b").Op(bc.Iconst1, bc.Ireturn).Catch("a", "b", "b", w.name("E"))
	}},
	{"castsNullToMissing", func(w *world) {
		_, m := w.main(object)
		m.Op(bc.AconstNull).Type(bc.Checkcast, w.name("Gone")).Type(bc.Instanceof, w.name("Gone")).Op(bc.Ireturn)
	}},
	{"makesClass", func(w *world) {
		_, m := w.main(object)
		m.Type(bc.New, "java/lang/Class").Op(bc.Iconst1, bc.Ireturn)
	}},
	{"oldInitializer", func(w *world) {
		c, m := w.main(object)
		c.Major = cf.Java5
		c.Field(cf.Static, "f", "I")
		c.Method(0, "<clinit>", "()V").Push(7).Member(bc.Putstatic, c.Name, "f", "I").Op(bc.Return)
		m.Member(bc.Getstatic, c.Name, "f", "I").Op(bc.Ireturn)
	}},
}

// callsSuper has B's m call that of its superclass A.
func callsSuper(w *world, through string) {
	w.class("B", "A").Method(cf.Public, "m", returnsInt).Op(bc.Aload0).Member(bc.Invokespecial, w.name(through), "m", returnsInt).Op(bc.Ireturn)
	w.call("B", bc.Invokevirtual, "B")
}

func twoInterfaces(w *world, second cf.Flags) {
	gives(w.iface("I"), cf.Public, 1)
	gives(w.iface("J"), cf.Public|second, 2)
	w.class("A", object, "I", "J")
}

func implementsWith(flags cf.Flags) func(*world) {
	return func(w *world) {
		gives(w.iface("I"), cf.Public, 1)
		gives(w.class("A", object, "I"), flags, 2)
		w.call("A", bc.Invokeinterface, "I")
	}
}

// describesVariables gives Main a table of local variables with so many equal entries, and a table of their signatures.
func describesVariables(entries int, signed string) func(*world) {
	return func(w *world) {
		c, m := w.main(object)
		m.Op(bc.Iconst1, bc.Ireturn).MaxLocals = 1
		entry := func(name string) []byte {
			return []byte{0, 0, 0, 2, 0, byte(c.Utf8(name)), 0, byte(c.Utf8("I")), 0, 0}
		}
		m.CodeAttribute("LocalVariableTable", append([]byte{0, byte(entries)}, slices.Repeat(entry("x"), entries)...)...)
		m.CodeAttribute("LocalVariableTypeTable", append([]byte{0, 1}, entry(signed)...)...)
	}
}

// findsProtected has Main, a subclass of A, look up A's protected method through a class.
func findsProtected(through string) func(*world) {
	return func(w *world) {
		const invoke = "java/lang/invoke/"
		gives(w.class("p/A", object), cf.Protected, 1)
		w.class("p/B", "p/A")
		c, m := w.main("p/A")
		m.Member(bc.Invokestatic, invoke+"MethodHandles", "lookup", "()L"+invoke+"MethodHandles$Lookup;")
		m.Constant(bc.LdcW, c.ClassRef(w.name(through))).Constant(bc.LdcW, c.String("m")).Constant(bc.LdcW, c.MethodType(returnsInt))
		m.Member(bc.Invokevirtual, invoke+"MethodHandles$Lookup", "findVirtual", "(Ljava/lang/Class;Ljava/lang/String;L"+invoke+"MethodType;)L"+invoke+"MethodHandle;")
		m.Op(bc.Iconst1, bc.Ireturn)
	}
}

var selectionCases = []linkageCase{
	{"soundVariables", describesVariables(1, "x")},
	{"variableTwice", describesVariables(2, "x")},
	{"signatureWithoutVariable", describesVariables(1, "y")},
	{"findsOwnProtected", findsProtected("p/A")},
	{"findsProtectedOfSibling", findsProtected("p/B")},
	{"hiddenCatchType", func(w *world) {
		w.class("p/Secret", "java/lang/RuntimeException").Flags = cf.Super
		c, m := w.main(object)
		c.Major = cf.Java5
		m.Label("try").Op(bc.AconstNull, bc.Athrow).Label("catch").Op(bc.Iconst1, bc.Ireturn).Catch("try", "catch", "catch", w.name("p/Secret"))
	}},
	{"narrowedDefault", func(w *world) {
		gives(w.iface("I"), cf.Public, 1)
		w.class("A", object, "I")
		gives(w.class("B", "A"), cf.Protected, 2)
		w.call("B", bc.Invokevirtual, "A")
	}},
	{"subinterfaceAfterInterface", func(w *world) {
		gives(w.iface("I"), cf.Public|cf.Abstract, 0)
		w.iface("J", "I")
		gives(w.class("A", object, "I"), cf.Public, 1)
		_, m := w.main(object)
		w.make(m, "A").Member(bc.Invokeinterface, w.name("I"), "m", returnsInt)
		w.make(m, "A").Member(bc.Invokeinterface, w.name("J"), "m", returnsInt).Op(bc.Ireturn)
	}},
	{"conflictVirtual", func(w *world) { twoInterfaces(w, 0); w.call("A", bc.Invokevirtual, "A") }},
	{"conflictSuper", func(w *world) { twoInterfaces(w, 0); callsSuper(w, "A") }},
	{"defaultBesideAbstract", func(w *world) { twoInterfaces(w, cf.Abstract); callsSuper(w, "A") }},
	{"abstractSuper", func(w *world) { gives(w.class("A", object), cf.Public|cf.Abstract, 0); callsSuper(w, "A") }},
	{"nearestSuper", func(w *world) {
		gives(w.class("Top", object), cf.Public, 1)
		gives(w.class("A", "Top"), cf.Public, 2)
		callsSuper(w, "Top")
	}},
	{"privateBetween", func(w *world) {
		gives(w.class("Top", object), cf.Public, 1)
		gives(w.class("A", "Top"), cf.Private, 2)
		callsSuper(w, "Top")
	}},
	{"staticBetween", func(w *world) {
		gives(w.class("Top", object), cf.Public, 1)
		gives(w.class("A", "Top"), publicStatic, 2)
		callsSuper(w, "Top")
	}},
	{"implementsPrivately", implementsWith(cf.Private)},
	{"implementsStatically", implementsWith(publicStatic)},
	{"implementsInPackage", implementsWith(0)},
	{"implementsAbstractly", implementsWith(cf.Public | cf.Abstract)},
	{"overridesAcrossPackages", func(w *world) {
		gives(w.class("A", object), 0, 1)
		gives(w.class("B", "A"), cf.Public, 2)
		gives(w.class("p/C", "B"), cf.Public, 3)
		w.call("p/C", bc.Invokevirtual, "A")
	}},
	{"lacksSubinterface", func(w *world) {
		gives(w.iface("I"), cf.Public, 1)
		w.iface("J", "I")
		w.class("A", object, "I")
		w.call("A", bc.Invokeinterface, "J")
	}},
	{"objectThroughInterface", func(w *world) {
		w.iface("I")
		w.class("A", object, "I")
		_, m := w.main(object)
		w.make(m, "A").Op(bc.Dup).Member(bc.Invokeinterface, w.name("I"), "getClass", "()Ljava/lang/Class;").
			Member(bc.Invokeinterface, w.name("I"), "equals", "(Ljava/lang/Object;)Z").Op(bc.Ireturn)
	}},
	{"staticOfInterface", func(w *world) {
		gives(w.iface("I"), publicStatic, 1)
		w.class("A", object, "I")
		_, m := w.main(object)
		m.Member(bc.Invokestatic, w.name("A"), "m", returnsInt).Op(bc.Ireturn)
	}},
}

// loads has Main load a constant, beside a class p/Shy that it may not use.
func loads(constant func(w *world, c *classbuild.Class) cf.Index) func(*world) {
	return func(w *world) {
		w.class("p/Shy", object).Flags = cf.Super
		c, m := w.main(object)
		m.Constant(bc.LdcW, constant(w, c)).Op(bc.Iconst1, bc.Ireturn)
	}
}

func handleOf(kind cf.RefKind, tag cf.Tag, class, name, descriptor string) func(*world) {
	return loads(func(_ *world, c *classbuild.Class) cf.Index {
		return c.MethodHandle(kind, c.Member(tag, class, name, descriptor))
	})
}

// bootstrapThrows has a constant's or call site's bootstrap method throw the first time only.
func bootstrapThrows(tag cf.Tag, thrown string) func(*world) {
	return func(w *world) {
		const descriptor = "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
		c, m := w.main(object)
		c.Field(cf.Static, "f", "I")
		b := c.Method(cf.Static, "b", descriptor).Member(bc.Getstatic, c.Name, "f", "I").Jump(bc.Ifne, "again")
		w.make(b.Op(bc.Iconst1).Member(bc.Putstatic, c.Name, "f", "I"), thrown).Op(bc.Athrow)
		b.Label("again").Frame("", "").Op(bc.AconstNull, bc.Areturn)
		bootstrap := c.MethodHandle(cf.RefInvokeStatic, c.Member(cf.TagMethodref, c.Name, "b", descriptor))
		if tag == cf.TagDynamic {
			m.Constant(bc.LdcW, c.Dynamic(tag, "k", "Ljava/lang/Object;", bootstrap))
		} else {
			m.Constant(bc.Invokedynamic, c.Dynamic(tag, "k", "()V", bootstrap)).Raw(0, 0)
		}
		m.Op(bc.Iconst1, bc.Ireturn)
	}
}

var constantCases = []linkageCase{
	{"typeInaccessible", loads(func(w *world, c *classbuild.Class) cf.Index { return c.MethodType("([L" + w.name("p/Shy") + ";)V") })},
	{"typeMissing", loads(func(w *world, c *classbuild.Class) cf.Index { return c.MethodType("()L" + w.name("Gone") + ";") })},
	{"arrayInaccessible", loads(func(w *world, c *classbuild.Class) cf.Index { return c.ClassRef("[L" + w.name("p/Shy") + ";") })},
	{"handleMissing", handleOf(cf.RefInvokeStatic, cf.TagMethodref, object, "m", returnsInt)},
	{"handleMissingField", handleOf(cf.RefGetField, cf.TagFieldref, object, "f", "I")},
	{"handleNotStatic", handleOf(cf.RefInvokeStatic, cf.TagMethodref, object, "hashCode", returnsInt)},
	{"handleStaticField", handleOf(cf.RefGetField, cf.TagFieldref, "java/lang/Integer", "SIZE", "I")},
	{"handlePrivate", handleOf(cf.RefGetField, cf.TagFieldref, "java/lang/Integer", "value", "I")},
	{"handleOfInterfaceAsClass", handleOf(cf.RefInvokeStatic, cf.TagMethodref, "java/util/List", "of", "()Ljava/util/List;")},
	{"handleOfClassAsInterface", handleOf(cf.RefInvokeInterface, cf.TagInterfaceMethodref, "java/lang/String", "length", returnsInt)},
	{"constantException", bootstrapThrows(cf.TagDynamic, "java/lang/Exception")},
	{"constantError", bootstrapThrows(cf.TagDynamic, "java/lang/Error")},
	{"siteException", bootstrapThrows(cf.TagInvokeDynamic, "java/lang/Exception")},
	{"siteError", bootstrapThrows(cf.TagInvokeDynamic, "java/lang/Error")},
}

package vm

import (
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// LoadClass loads a class or array class by its internal name, as resolution does: if there is none
// it throws NoClassDefFoundError.
func (t *Thread) LoadClass(l *Loader, name string) (*Class, error) {
	return t.load(l, name, link.NoClassDef)
}

// ForName is LoadClass for a caller that expects ClassNotFoundException.
func (t *Thread) ForName(l *Loader, name string) (*Class, error) {
	return t.load(l, name, classNotFound)
}

// LoadType is LoadClass by field descriptor, or "V".
func (t *Thread) LoadType(l *Loader, descriptor string) (*Class, error) {
	return t.loadType(l, descriptor, link.NoClassDef)
}

// LoadSignature loads the parameter and result types of a method descriptor.
func (t *Thread) LoadSignature(l *Loader, descriptor string) (params []*Class, result *Class, err error) {
	names, resultName := classfile.ParseMethodDescriptor(descriptor)
	params = make([]*Class, len(names))
	for i, name := range names {
		params[i], err = t.LoadType(l, name)
		if err != nil {
			return nil, nil, err
		}
	}
	result, err = t.LoadType(l, resultName)
	return params, result, err
}

func (t *Thread) loadType(l *Loader, descriptor, missing string) (*Class, error) {
	switch descriptor[0] {
	case 'L':
		return t.load(l, descriptor[1:len(descriptor)-1], missing)
	case '[':
		element, err := t.loadType(l, descriptor[1:], missing)
		if err != nil {
			return nil, err
		}
		return t.arrayOf(element), nil
	}
	return t.PrimitiveClass(descriptor[0]), nil
}

func (t *Thread) arrayOf(element *Class) *Class {
	if element.Record().Array == 0 {
		t.refuseIfDry()
	}
	return element.ArrayClass()
}

func (t *Thread) load(l *Loader, name, missing string) (*Class, error) {
	if c := l.Loaded(name); c != nil {
		return c, nil
	}
	if strings.HasPrefix(name, "[") {
		if !classfile.ValidFieldDescriptor(name) {
			return nil, t.Throw(missing, name)
		}
		return t.loadType(l, name, missing)
	}
	t.refuseIfDry()
	if l == t.Boot {
		if c, err := t.FindInBootLoader(name); c != nil || err != nil {
			return c, err
		}
		return nil, t.Throw(missing, name)
	}
	loadClass, err := t.loadClassMethod(l)
	if err != nil {
		return nil, err
	}
	args := Refs(l.Object(), t.NewName(strings.ReplaceAll(name, "/", ".")))
	return nil, t.upcall(Linkage, loadClass, args, func(t *Thread, result interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			if missing != classNotFound && t.ClassOf(thrown).Extends(classNotFound) {
				return t.ThrowCaused(missing, name, thrown)
			}
			return Thrown{thrown}
		}
		if result.Ref() == heap.Null || t.ClassOfMirror(result.Ref()).Name != name {
			return t.Throw(missing, name)
		}
		return t.linker().Initiate(l, t.ClassOfMirror(result.Ref()))
	})
}

// loadClassMethod is what the machine calls to have a loader load a class. One that has not declared
// itself parallel capable relies on the machine to lock it, and to ask only once for each class.
func (t *Thread) loadClassMethod(l *Loader) (*Method, error) {
	const class, descriptor = "java/lang/ClassLoader", "(Ljava/lang/String;)Ljava/lang/Class;"
	if t.BootClass(class).FindField("parallelLockMap", "").Get(l.Object()).Ref() != heap.Null {
		return t.Select(t.ClassOf(l.Object()), t.BootMethod(class, "loadClass", descriptor))
	}
	if t.machine.loadLocked == nil {
		builder := classbuild.New(class + "$Locked")
		body := builder.Method(classfile.Synchronized, "loadClass", descriptor)
		body.Op(bytecode.Aload0, bytecode.Aload1).Member(bytecode.Invokevirtual, class, "findLoadedClass0", descriptor)
		body.Op(bytecode.Dup).Jump(bytecode.Ifnonnull, "found")
		body.Op(bytecode.Pop, bytecode.Aload0, bytecode.Aload1).Member(bytecode.Invokevirtual, class, "loadClass", descriptor)
		body.Label("found").Op(bytecode.Areturn)
		body.MaxLocals = 2
		body.MaxStack = 2
		glue, err := t.DefineClass(Definition{Loader: t.Boot, Data: builder.Bytes(), Hidden: true})
		if err != nil {
			return nil, err
		}
		t.machine.settle(glue, Initialized)
		t.machine.loadLocked = glue.Methods[0]
	}
	return t.machine.loadLocked, nil
}

// NestHost is the host of a class's nest. A class whose claim does not hold is its own.
func (t *Thread) NestHost(c *Class) (*Class, error) {
	host, claimed := c.NestClaim()
	if host == c {
		return c, nil
	} else if host != nil {
		return t.NestHost(host) // a hidden class may have joined the nest of a member
	}
	depth := len(t.upcalls)
	host, err := t.LoadClass(c.Loader, claimed)
	isLoading := t.amendUpcall(depth, func(outcome error) error {
		if outcome != nil {
			c.SettleNest(nil)
		}
		return nil
	})
	if isLoading {
		return nil, err
	}
	return c.SettleNest(host), nil
}

func (t *Thread) linker() link.Linker { return link.Linker{Thread: t} }

// Link verifies a class and its supertypes (JVMS 5.4).
func (t *Thread) Link(c *Class) error { return t.linker().Link(c) }

// Select finds the method that a virtual or interface call of resolved runs for a receiver of the
// given class (JVMS 5.4.6).
func (t *Thread) Select(receiver *Class, resolved *Method) (*Method, error) {
	return t.linker().Select(receiver, resolved)
}

// AreNestMates reports whether two classes have one nest host.
func (t *Thread) AreNestMates(a, b *Class) (bool, error) { return t.linker().AreNestMates(a, b) }

// CheckMethodAccess applies JVMS 5.4.4 to a method that from names through a class.
func (t *Thread) CheckMethodAccess(from, through *Class, method *Method) error {
	return t.linker().CheckMethodAccess(from, through, method)
}

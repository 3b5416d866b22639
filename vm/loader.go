package vm

import (
	"fmt"
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// Loader is the machine's side of a class loader.
type Loader struct {
	machine     *Machine
	object      heap.Handle
	classes     map[string]*Class  `snapshot:"grows"` // those that it has defined or initiated
	packages    map[string]*Module `snapshot:"grows"`
	unnamed     *Module
	methodTypes map[string]heap.Handle
	agreements  map[string]*agreement
	appended    bootPath // of the bootstrap loader
}

func (m *Machine) newLoader(object heap.Ref) *Loader {
	l := &Loader{
		machine: m, object: m.Heap.NewHandle(object),
		classes: map[string]*Class{}, packages: map[string]*Module{}, methodTypes: map[string]heap.Handle{},
	}
	m.loaders = append(m.loaders, l)
	l.unnamed = m.newModule(l)
	return l
}

// LoaderOf is the Loader of a java.lang.ClassLoader, or Boot for null.
func (m *Machine) LoaderOf(object heap.Ref) *Loader {
	if object == heap.Null {
		return m.Boot
	}
	if index := m.IntField(object, "vmLoader"); index != 0 {
		return m.loaders[index]
	}
	m.SetIntField(object, "vmLoader", int32(len(m.loaders)))
	l := m.newLoader(object)
	l.unnamed.bind(m.BootClass("java/lang/ClassLoader").FindField("unnamedModule", "").Get(object).Ref())
	return l
}

// Object is the java.lang.ClassLoader, or null for the bootstrap loader.
func (l *Loader) Object() heap.Ref { return l.machine.Heap.Get(l.object) }

// Loaded is the class that the loader has defined or initiated under an internal name, or nil.
func (l *Loader) Loaded(name string) *Class { return l.classes[name] }

func (l *Loader) String() string {
	if l == l.machine.Boot {
		return "'bootstrap'"
	}
	return l.machine.GoString(l.machine.RefField(l.Object(), "nameAndId"))
}

// FindBootClass loads a class of the JDK's bootstrap modules, or returns nil. It runs no Java.
func (m *Machine) FindBootClass(name string) *Class {
	if c := m.Boot.classes[name]; c != nil {
		return c
	}
	data, module, ok := m.Image.Class(name)
	if !ok || module != "java.base" && m.Boot.packages[packageOf(name)] == nil {
		return nil
	}
	file, err := m.reusable.parse(name, data)
	if err != nil {
		panic(fmt.Errorf("the JDK's class %s: %w", name, err))
	}
	c := &Class{Name: file.Name, File: file, Loader: m.Boot, trusted: true}
	if file.Super != "" {
		c.Super = m.BootClass(file.Super)
	}
	for _, super := range file.Interfaces {
		c.Interfaces = append(c.Interfaces, m.BootClass(super))
	}
	m.install(c, Definition{})
	return c
}

// BootClass is FindBootClass for a class or array class that every supported JDK has.
func (m *Machine) BootClass(name string) *Class {
	if name[0] == '[' {
		if name[1] == 'L' {
			return m.BootClass(name[2 : len(name)-1]).ArrayClass()
		}
		if name[1] == '[' {
			return m.BootClass(name[1:]).ArrayClass()
		}
		return m.primitives[name[1]].ArrayClass()
	}
	c := m.FindBootClass(name)
	if c == nil {
		panic(fmt.Errorf("the JDK has no class %s", name))
	}
	return c
}

// PrimitiveClass is the primitive type or void with the given descriptor, or nil.
func (m *Machine) PrimitiveClass(descriptor byte) *Class { return m.primitives[descriptor] }

// LoadClass loads a class or array class by its internal name, as resolution does: if there is none
// it throws NoClassDefFoundError.
func (t *Thread) LoadClass(l *Loader, name string) (*Class, error) {
	return t.load(l, name, noClassDef)
}

// ForName is LoadClass for a caller that expects ClassNotFoundException.
func (t *Thread) ForName(l *Loader, name string) (*Class, error) {
	return t.load(l, name, classNotFound)
}

// LoadType is LoadClass by field descriptor, or "V".
func (t *Thread) LoadType(l *Loader, descriptor string) (*Class, error) {
	return t.loadType(l, descriptor, noClassDef)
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
		return element.ArrayClass(), nil
	}
	return t.primitives[descriptor[0]], nil
}

func (t *Thread) load(l *Loader, name, missing string) (*Class, error) {
	if c := l.classes[name]; c != nil {
		return c, nil
	}
	if strings.HasPrefix(name, "[") {
		if !classfile.ValidFieldDescriptor(name) {
			return nil, t.Throw(missing, name)
		}
		return t.loadType(l, name, missing)
	}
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
		if l.classes[name] == nil {
			c := t.ClassOfMirror(result.Ref())
			if err := t.checkAgreed(l, c); err != nil {
				return err
			}
			l.record(c)
		}
		return nil
	})
}

// loadClassMethod is what the machine calls to have a loader load a class. One that has not declared
// itself parallel capable relies on the machine to lock it, and to ask only once for each class.
func (t *Thread) loadClassMethod(l *Loader) (*Method, error) {
	const class, descriptor = "java/lang/ClassLoader", "(Ljava/lang/String;)Ljava/lang/Class;"
	if t.BootClass(class).FindField("parallelLockMap", "").Get(l.Object()).Ref() != heap.Null {
		return t.Select(t.ClassOf(l.Object()), t.bootMethod(class, "loadClass", descriptor))
	}
	if t.loadLocked == nil {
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
		glue.settle(Initialized)
		t.loadLocked = &glue.Methods[0]
	}
	return t.loadLocked, nil
}

func (m *Machine) bootMethod(class, name, descriptor string) *Method {
	method := m.BootClass(class).DeclaredMethod(name, descriptor)
	if method == nil {
		panic(fmt.Errorf("the JDK has no method %s.%s%s", class, name, descriptor))
	}
	return method
}

// Package symbols finds the classes, methods and fields that a user names, whether or not the program
// has loaded them. It reads the machine and never changes it. It is not offered as API.
package symbols

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

// A Table is a catalog together with the classes that one machine has loaded.
type Table struct {
	*Catalog
	machine *vm.Machine

	loaded   map[string][]*vm.Class // by binary name
	indexed  int                    // how many of the machine's classes are in loaded
	resolved map[classLookup]string
	filtered map[*vm.Method]bool
}

// NewTable makes the table of a machine.
func NewTable(catalog *Catalog, m *vm.Machine) *Table {
	return &Table{Catalog: catalog, machine: m, loaded: map[string][]*vm.Class{}, resolved: map[classLookup]string{}, filtered: map[*vm.Method]bool{}}
}

// Forget drops what is known of loaded classes. A restored checkpoint may lack some of them.
func (t *Table) Forget() {
	clear(t.loaded)
	clear(t.resolved)
	clear(t.filtered)
	t.indexed = 0
}

// Loaded returns the loaded classes with a binary name, oldest first.
func (t *Table) Loaded(name string) []*vm.Class {
	all := t.machine.Classes()
	for _, c := range all[min(t.indexed, len(all)):] {
		if c.File != nil {
			name := inspect.UTF8(c.JavaName())
			t.loaded[name] = append(t.loaded[name], c)
		}
	}
	t.indexed = len(all)
	classes := t.loaded[name]
	if slices.ContainsFunc(classes, (*vm.Class).IsUnloaded) {
		classes = slices.DeleteFunc(slices.Clone(classes), (*vm.Class).IsUnloaded)
		t.loaded[name] = classes
	}
	return classes
}

// Obsolete is the old body with an ID, or nil if the machine has none at this time.
func (t *Table) Obsolete(id uint32) *vm.Method {
	if all := t.machine.Methods(); int(id) < len(all) && all[id].IsObsolete() {
		return all[id]
	}
	return nil
}

// AnyLoaded is the oldest class with an internal name, or nil.
func (t *Table) AnyLoaded(class string) *vm.Class {
	classes := t.Loaded(BinaryName(class))
	if classes == nil {
		return nil
	}
	return classes[0]
}

// ClassFile is the file of a loaded class with an internal name, or else the catalog's, or nil.
func (t *Table) ClassFile(class string) *classfile.Class {
	if c := t.AnyLoaded(class); c != nil {
		return c.File
	}
	return t.File(class)
}

// IsOwn reports whether a method is the program's code, in which a step may end.
func (t *Table) IsOwn(m *vm.Method) bool {
	return m.Class.Loader != t.machine.Boot && !IsGlue(m) && !t.InLibrary(m.Class.Name) && !t.IsFiltered(m)
}

// IsGlue reports whether a method has no source line that anyone wrote.
func IsGlue(m *vm.Method) bool {
	isAccessor := m.Flags.Has(classfile.Synthetic) && strings.HasPrefix(m.Name, "access$")
	isLauncher := m.Flags.Has(classfile.Synthetic) && m.Name == "main"
	inProxy := m.Class.Super != nil && m.Class.Super.Name == "java/lang/reflect/Proxy"
	return m.Code == nil || m.Hidden || m.Flags.Has(classfile.Bridge) || isAccessor || isLauncher || inProxy
}

// WrittenMain is the method in which a program begins, or nil. Kotlin generates a main that calls one without parameters.
func WrittenMain(c *vm.Class) *vm.Method {
	main := c.MainMethod()
	if main == nil || !IsGlue(main) {
		return main
	}
	return cmp.Or(c.DeclaredMethod("main", "()V"), c.DeclaredMethod("main", "(Lkotlin/coroutines/Continuation;)Ljava/lang/Object;"), main)
}

// IsCalled reports whether a class's name ends with the one that was typed, in whole parts.
func IsCalled(c *vm.Class, typed string) bool {
	dotted := func(name string) string { return "." + strings.ReplaceAll(name, "$", ".") }
	return strings.HasSuffix(dotted(BinaryName(c.SourceName())), dotted(typed))
}

// BinaryName turns java/util/Map$Entry, as a class file has it, into java.util.Map$Entry.
func BinaryName(internal string) string { return strings.ReplaceAll(inspect.UTF8(internal), "/", ".") }

// InternalName is the reverse of BinaryName.
func InternalName(binary string) string { return Encode(strings.ReplaceAll(binary, ".", "/")) }

// SimpleName is a binary name without its package.
func SimpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// Encode spells text in the modified UTF-8 of class files.
func Encode(text string) string { return classfile.EncodeString(utf16.Encode([]rune(text))) }

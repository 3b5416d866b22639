package symbols

// A class's name means what it means in the source (JLS 6.4, 7.5). A name that the source could not use
// is looked for in the JDK, and then on the class path, so that users need not type packages.

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

type classLookup struct {
	from *vm.Class
	name string
}

// ResolveClass finds the class that a name means in another's source, or returns "". It remembers the
// answer, since a breakpoint's condition asks again at each hit.
func (t *Table) ResolveClass(from *vm.Class, name string) (string, error) {
	key := classLookup{from, name}
	if class := t.resolved[key]; class != "" {
		return class, nil
	}
	found := t.classesCalled(from, name)
	switch len(found) {
	case 0:
		return "", nil
	case 1:
		t.resolved[key] = found[0]
		return found[0], nil
	}
	const mostListed = 8
	var names []string
	for _, class := range found[:min(len(found), mostListed)] {
		names = append(names, strings.ReplaceAll(BinaryName(class), "$", "."))
	}
	if len(found) > mostListed {
		names = append(names, fmt.Sprint("or one of ", len(found)-mostListed, " more"))
	}
	return "", fmt.Errorf("%s is ambiguous: it may be %s", name, strings.Join(names, ", "))
}

func (t *Table) classesCalled(from *vm.Class, name string) []string {
	first, rest, isDotted := strings.Cut(name, ".")
	if !isDotted {
		return t.classesWithSimpleName(from, Encode(name))
	}
	if class := t.qualified(name); class != "" {
		return []string{class}
	}
	var found []string
	for _, class := range t.classesWithSimpleName(from, Encode(first)) {
		for member := range strings.SplitSeq(rest, ".") {
			class = t.memberClass(class, Encode(member))
		}
		found = append(found, class)
	}
	return t.existing(found)
}

// qualified finds a class by its whole name, in which nested classes follow dots.
func (t *Table) qualified(name string) string {
	class := InternalName(name)
	for t.ClassFile(class) == nil {
		slash := strings.LastIndexByte(class, '/')
		if slash < 0 {
			return ""
		}
		class = class[:slash] + "$" + class[slash+1:]
	}
	return class
}

// memberClass finds a nested class that a class declares or inherits.
func (t *Table) memberClass(outer, name string) string {
	for c := range expr.Supertypes(outer, t.ClassFile) {
		member := c.Name + "$" + name
		if t.ClassFile(member) != nil && (c.Name == outer || isInherited(c, member, outer)) {
			return member
		}
	}
	return ""
}

func isInherited(c *classfile.Class, member, heir string) bool {
	flags := nestedFlags(c, member)
	return flags.Has(classfile.Public|classfile.Protected) || !flags.Has(classfile.Private) && path.Dir(member) == path.Dir(heir)
}

func nestedFlags(c *classfile.Class, nested string) classfile.Flags {
	for _, inner := range c.InnerClasses {
		if inner.Inner == nested {
			return inner.Flags
		}
	}
	return 0
}

// existing keeps the names of real classes, each once.
func (t *Table) existing(classes []string) []string {
	classes = slices.DeleteFunc(classes, func(class string) bool { return class == "" || t.ClassFile(class) == nil })
	slices.Sort(classes)
	return slices.Compact(classes)
}

func (t *Table) classesWithSimpleName(from *vm.Class, name string) []string {
	places := []func() []string{
		func() []string { return t.nearby(from.File, name) },
		func() []string { return t.imported(from.File, name, name) },
		func() []string { return []string{path.Join(from.Package(), name)} },
	}
	if name != "" && !unicode.IsLower(rune(name[0])) { // Otherwise it is a package or a misspelt variable.
		places = append(places,
			func() []string { return t.used(from.File, name) },
			func() []string { return append(t.imported(from.File, "*", name), "java/lang/"+name) },
			func() []string { return t.public([]string{"java/util/" + name}) },
			func() []string { return t.public(endingIn(t.LibraryNames(), "java/util/", "/"+name)) },
			func() []string { return t.public(endingIn(t.LibraryNames(), "java/", "/"+name)) },
			func() []string { return endingIn(t.ProgramNames(), "", "/"+name) },
			func() []string { return t.public(endingIn(t.LibraryNames(), "javax/", "/"+name)) },
			func() []string { return endingIn(t.ProgramNames(), "", "$"+name) },
			func() []string { return endingIn(t.generatedNames(), "", "/"+name, "$"+name) },
		)
	}
	for _, place := range places {
		if found := t.existing(place()); len(found) > 0 {
			return found
		}
	}
	return nil
}

// nearby finds a local class or a member, of a class or of those around it.
func (t *Table) nearby(c *classfile.Class, name string) []string {
	for outer := c.Name; outer != ""; outer = outer[:max(strings.LastIndexByte(outer, '$'), 0)] {
		if member := t.memberClass(outer, name); member != "" {
			return []string{member}
		}
		var local []string
		if file := t.ClassFile(outer); file != nil {
			for _, inner := range file.InnerClasses {
				if inner.Name == name && inner.Outer == "" {
					local = append(local, inner.Inner)
				}
			}
		}
		if local != nil {
			return local
		}
	}
	return nil
}

// imported lists what a name stands for by the imports that are written as one name, or as *.
func (t *Table) imported(c *classfile.Class, written, name string) (classes []string) {
	for _, i := range t.importsOf(c) {
		switch {
		case Encode(i.As) != written:
		case written != "*":
			classes = append(classes, t.qualified(i.From+"."+i.Member), t.memberClass(t.qualified(i.From), name))
		default:
			classes = append(classes, t.public([]string{InternalName(i.From) + "/" + name, t.memberClass(t.qualified(i.From), name)})...)
		}
	}
	return classes
}

// used stands in for the imports of a class without source: its constants name the classes that it uses.
func (t *Table) used(c *classfile.Class, name string) []string {
	if t.SourceOf(c) != nil {
		return nil
	}
	var classes []string
	for i := classfile.Index(1); int(i) < c.Pool.Len(); i++ {
		if c.Pool.Tag(i) == classfile.TagClass {
			classes = append(classes, c.Pool.ClassName(i))
		}
	}
	if topLevel := endingIn(classes, "", "/"+name); topLevel != nil || t.File("java/lang/"+name) != nil || t.File("java/util/"+name) != nil {
		return topLevel
	}
	return endingIn(classes, "", "$"+name)
}

func (t *Table) public(classes []string) []string {
	return slices.DeleteFunc(t.existing(classes), func(class string) bool { return !t.ClassFile(class).Flags.Has(classfile.Public) })
}

func endingIn(classes []string, prefix string, suffixes ...string) (found []string) {
	for _, class := range classes {
		for _, suffix := range suffixes {
			if strings.HasPrefix(class, prefix) && (strings.HasSuffix(class, suffix) || "/"+class == suffix) {
				found = append(found, class)
			}
		}
	}
	return found
}

// generatedNames lists the loaded classes that are not the JDK's, since some may not be on the class path.
func (t *Table) generatedNames() (names []string) {
	for _, c := range t.machine.Classes() {
		if c.File != nil && !t.InLibrary(c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (t *Table) importsOf(c *classfile.Class) []source.Import {
	file := t.SourceOf(c)
	if file == nil {
		return nil
	}
	return file.Imports()
}

// StaticImports lists the classes from which a class's source imports a member, or all members.
func (t *Table) StaticImports(from *vm.Class, member string) (classes []string) {
	for _, written := range []string{member, "*"} {
		for _, i := range t.importsOf(from.File) {
			if i.Static && i.Member == written {
				classes = append(classes, t.qualified(i.From))
			}
		}
	}
	return slices.DeleteFunc(classes, func(class string) bool { return class == "" })
}

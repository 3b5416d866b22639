package symbols

import (
	"strings"
	"unicode"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

type classLookup struct {
	from *vm.Class
	name string
}

// ResolveClass finds the class that a name means in another's source, or failing that anywhere. It
// remembers the answer, since a breakpoint's condition asks again at each hit.
func (t *Table) ResolveClass(from *vm.Class, name string) string {
	key := classLookup{from, name}
	if t.resolved[key] == "" {
		t.resolved[key] = t.findClass(from, name)
	}
	return t.resolved[key]
}

func (t *Table) findClass(from *vm.Class, name string) string {
	for _, class := range t.guessesFor(from, name) {
		if t.ClassFile(class) != nil {
			return class
		}
	}
	return ""
}

func (t *Table) guessesFor(from *vm.Class, name string) []string {
	internal := InternalName(name)
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return t.classesCalled(from, internal)
	}
	outer := t.ResolveClass(from, name[:dot])
	if outer == "" {
		return []string{internal}
	}
	return []string{internal, outer + "$" + Encode(name[dot+1:])}
}

// classesCalled lists the classes that a simple name may mean, likeliest first. A class file has no
// imports, but its constants name the classes that it uses.
func (t *Table) classesCalled(from *vm.Class, name string) (guesses []string) {
	for outer := from.Name + "$"; outer != ""; outer = outer[:strings.LastIndexByte(outer[:len(outer)-1], '$')+1] {
		guesses = append(guesses, outer+name)
	}
	guesses = append(guesses, strings.TrimPrefix(from.Package()+"/"+name, "/"))
	if name == "" || unicode.IsLower(rune(name[0])) { // It is a package or a misspelt variable.
		return guesses
	}
	consider := func(class string) {
		outer, ok := strings.CutSuffix(class, name)
		if ok && (outer == "" || strings.HasSuffix(outer, "/") || strings.HasSuffix(outer, "$")) {
			guesses = append(guesses, class)
		}
	}
	pool := &from.File.Pool
	for i := classfile.Index(1); int(i) < pool.Len(); i++ {
		if pool.Tag(i) == classfile.TagClass {
			consider(pool.ClassName(i))
		}
	}
	guesses = append(guesses, "java/lang/"+name)
	for _, class := range t.ProgramNames() {
		consider(class)
	}
	guesses = append(guesses, "java/util/"+name)
	for _, class := range t.LibraryNames() {
		if strings.HasPrefix(class, "java/") && !strings.Contains(strings.TrimSuffix(class, name), "$") {
			consider(class)
		}
	}
	for _, c := range t.machine.Classes() {
		if !t.InLibrary(c.Name) {
			consider(c.Name)
		}
	}
	return guesses
}

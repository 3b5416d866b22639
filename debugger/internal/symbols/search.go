package symbols

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm/classfile"
)

// mostRead is how many class files a search reads ahead of their loading. A glob may fit far more.
const mostRead = 4000

// A Match is a scope with the classes in it that are known today.
type Match struct {
	*Scope
	Classes []*classfile.Class
	// Doubt says why the location stands for nothing yet, though it may later.
	Doubt error
}

// Search settles what a location means.
func (t *Table) Search(text string) (Match, error) {
	l, err := location.Parse(text)
	if err != nil {
		return Match{}, err
	}
	found := t.ClassesOf(l)
	if found.Classes == nil {
		return Match{Scope: &Scope{Location: l, least: location.Tail}, Doubt: t.noClass(l)}, nil
	}
	if err := l.Check(found.Classes); err != nil {
		if !strings.ContainsAny(text, "*?") || !strings.ContainsAny(l.Class, "*?") {
			return Match{}, fmt.Errorf("%w%s", err, t.inheritance(found))
		}
		found.Doubt = err
	}
	for _, c := range found.Classes {
		for i := range c.Methods {
			m := &c.Methods[i]
			if m.Flags.Has(classfile.Abstract) && !l.IsGlob() && l.Names(c, m) {
				found.abstract = append(found.abstract, abstractMethod{strings.Clone(c.Name), strings.Clone(m.Name), strings.Clone(m.Descriptor)})
			}
		}
	}
	return found, nil
}

// ClassesOf finds the classes that fit a location: the program's if there are any, or else the JDK's.
func (t *Table) ClassesOf(l *location.Location) Match {
	found := t.searchAmong(&Scope{Location: l}, t.ProgramNames())
	if found.Classes != nil {
		return found
	}
	return t.searchAmong(&Scope{Location: l, library: true}, t.LibraryNames())
}

var className = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL\pN_$]+)*$`)

// IsDottedName reports whether text is identifiers with dots between them.
func IsDottedName(text string) bool { return className.MatchString(text) }

// ClassNamed finds the classes with a name, as a location would. Without any, Doubt says why.
func (t *Table) ClassNamed(name string) (Match, error) {
	if !IsDottedName(name) {
		return Match{}, fmt.Errorf("%s is not the name of a class", name)
	}
	l, err := location.Parse(name + ".m")
	if err != nil {
		return Match{}, err
	}
	found := t.ClassesOf(l)
	if found.Classes == nil {
		found.Doubt = t.noClass(l)
	}
	return found, nil
}

// MayBeThrowable reports whether one of a match's classes is an exception, or has an unknown ancestor.
func (t *Table) MayBeThrowable(found Match) bool {
	for _, class := range found.Classes {
		for c := range expr.Supertypes(class.Name, t.ClassFile) {
			if c.Name == "java/lang/Throwable" || c.Super != "" && t.ClassFile(c.Super) == nil {
				return true
			}
		}
	}
	return false
}

// searchAmong looks on one side, program or library: at its loaded classes, and then at its other names.
func (t *Table) searchAmong(sc *Scope, names []string) Match {
	found := Match{Scope: sc}
	consider := func(c *classfile.Class) {
		fit := sc.Holds(c)
		if sc.IsGlob() {
			fit = min(fit, location.Unpackage) // A wildcard makes a whole name no likelier.
		}
		if fit > sc.least {
			sc.least = fit
			found.Classes = nil
		}
		if fit == sc.least && fit != location.None {
			found.Classes = append(found.Classes, c)
		}
	}
	loaded := map[string]bool{}
	for _, c := range t.machine.Classes() {
		if c.File != nil && (!c.Hidden || !sc.IsGlob()) && t.InLibrary(c.Name) == sc.library {
			loaded[c.Name] = true
			consider(fileUnderOwnName(c))
		}
	}
	candidates := sc.candidates(names)
	for _, name := range candidates[:min(len(candidates), mostRead)] {
		if loaded[name] {
			continue
		}
		if c := t.File(name); c != nil {
			consider(c)
		}
	}
	return found
}

// candidates picks the classes that are worth reading. A source file may declare classes under
// other names than its own, so for a file these are its whole package.
func (sc *Scope) candidates(names []string) (fitting []string) {
	packages := map[string]bool{}
	for _, name := range names {
		if sc.Fit(name) != location.None {
			fitting = append(fitting, name)
			packages[path.Dir(name)] = true
		}
	}
	if sc.File == "" {
		return fitting
	}
	if fitting == nil && !sc.library && !strings.HasSuffix(sc.File, ".java") { // Only Java names a file for its class.
		return names
	}
	for _, name := range names {
		if packages[path.Dir(name)] && sc.Fit(name) == location.None {
			fitting = append(fitting, name)
		}
	}
	return fitting
}

func (t *Table) noClass(l *location.Location) error {
	hint := func(names []string) string {
		return spelling.Hint(l.Stem(), func(yield func(string) bool) {
			for _, name := range names {
				if !yield(name[strings.LastIndexAny(name, "/$")+1:]) {
					return
				}
			}
		})
	}
	for _, name := range slices.Concat(t.ProgramNames(), t.LibraryNames()) {
		if l.File == "" && path.Base(name) == l.Stem() {
			return fmt.Errorf("no class %s is on the class path; did you mean %s?", l.Class, BinaryName(name))
		}
	}
	suggestion := cmp.Or(hint(t.ProgramNames()), hint(t.LibraryNames()))
	if l.File != "" {
		return fmt.Errorf("no class from %s is on the class path%s", l.File, suggestion)
	}
	return fmt.Errorf("no class %s is on the class path%s", l.Class, suggestion)
}

// inheritance is the end of a message about a missing method, if a superclass has that method.
func (t *Table) inheritance(found Match) string {
	const deepest = 64 // The class path may hold a cycle.
	if found.Line > 0 || found.BCI != location.Entry || found.IsGlob() {
		return ""
	}
	c := found.Classes[0]
	for range deepest {
		c = t.File(c.Super)
		if c == nil {
			break
		}
		if found.Check([]*classfile.Class{c}) == nil {
			return fmt.Sprintf(" (it inherits %s.%s)", BinaryName(c.Name), found.Method)
		}
	}
	return ""
}

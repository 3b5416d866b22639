package trace

import (
	"errors"
	"flag"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/vm"
)

// Reach is how far beyond the program's own classes a scope goes. It is a flag.Value.
type Reach uint8

// The reaches.
const (
	User   Reach = iota // the program's own classes
	Behalf              // and library code while it works for them
	All
)

var reachNames = [...]string{"user", "behalf", "all"}

func (r *Reach) String() string { return reachNames[*r] }

// Set reads a reach's name.
func (r *Reach) Set(name string) error {
	i := slices.Index(reachNames[:], strings.ToLower(name))
	if i < 0 {
		return fmt.Errorf("there is no scope %q; there are user, behalf and all", name)
	}
	*r = Reach(i)
	return nil
}

// A Scope says which code is of interest.
type Scope struct {
	Reach Reach
	only  []glob
}

// AddFlags adds --scope and --only to a command line.
func (s *Scope) AddFlags(flags *flag.FlagSet) {
	flags.Var(&s.Reach, "scope", "the `SCOPE`: user for the program's own classes, behalf for those and the library code that they call, or all")
	flags.Func("only", "only the methods that match `GLOB`, such as '*.save*' or 'com.acme.*'; repeatable", s.Only)
}

// Only narrows the scope to the methods that match a glob, or any other that is given.
func (s *Scope) Only(pattern string) error {
	g, err := parseGlob(pattern)
	if err == nil {
		s.only = append(s.only, g)
	}
	return err
}

// A glob names methods, or classes and so all their methods. Leading parts may be left out.
type glob struct {
	text, dotted string
	overload     *location.Location // if it has parameters
}

var separators = strings.NewReplacer("/", ".", "$", ".", "::", ".", "#", ".")

func parseGlob(text string) (g glob, err error) {
	g.text = strings.TrimSpace(text)
	name, _, hasParams := strings.Cut(g.text, "(")
	g.dotted = separators.Replace(name)
	if _, bad := path.Match(g.dotted, ""); bad != nil {
		return g, fmt.Errorf("%s is not a glob: a [ ] is empty or not closed, or a \\ is last", text)
	}
	switch {
	case g.dotted == "" || strings.ContainsAny(g.dotted, " \t,:@)"):
		return g, errors.New("a glob names classes or methods, as Ledger, '*.save*' and 'com.acme.*' do; give --only once for each")
	case hasParams:
		g.overload, err = location.Parse(g.text)
	}
	return g, err
}

func (g *glob) matches(m *vm.Method) bool {
	if g.overload != nil {
		return g.overload.Fit(m.Class.Name) != location.None && g.overload.Names(m.File, m.Method)
	}
	class := separators.Replace(inspect.UTF8(m.Class.Name))
	for _, name := range []string{class + "." + inspect.UTF8(m.Name), class} {
		for _, pattern := range []string{g.dotted, "*." + g.dotted} {
			if matched, _ := path.Match(pattern, name); matched { // parseGlob has checked it
				return true
			}
		}
	}
	return false
}

// IsUser reports whether a class is the program's own: neither the JDK's nor made by it.
func IsUser(c *vm.Class) bool {
	return c.File != nil && !c.IsTrusted() && !(c.Hidden && strings.Contains(c.Name, "$$")) &&
		c.Super.Name != "java/lang/reflect/Proxy"
}

package code

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// Own tells the user's own classes from those of libraries and of the JDK. A class is the user's if it
// was loaded from a folder, as build tools and IDEs load a project's classes, or if it belongs to the
// main class's organisation, such as com.acme.
type Own struct {
	machine *vm.Machine
	// home is what the names of the main class's organisation begin with.
	home    string
	hasHome bool
	known   map[*vm.Class]bool `snapshot:"grows"`
}

// NewOwn returns the Own of a program with the given main class.
func NewOwn(machine *vm.Machine, main *vm.Class) *Own {
	const organisation = 2 // com/acme
	parts := strings.SplitAfter(main.Name, "/")
	return &Own{
		machine: machine,
		home:    strings.Join(parts[:min(organisation, len(parts)-1)], ""),
		hasHome: !IsBuildTool(main) && !IsTestFramework(main),
		known:   map[*vm.Class]bool{},
	}
}

// Class reports whether a class is the user's own. That of a lambda is, if its host is.
func (o *Own) Class(c *vm.Class) bool {
	own, known := o.known[c]
	if !known {
		own = !c.IsJDK() && (o.isAtHome(c) || o.isFromFolder(c))
		o.known[c] = own
	}
	return own
}

// Method reports whether the user has written a method.
func (o *Own) Method(m *vm.Method) bool { return m.Code != nil && !m.Hidden && o.Class(m.Class) }

func (o *Own) isAtHome(c *vm.Class) bool {
	return !strings.Contains(c.Name, "/") || o.hasHome && o.home != "" && strings.HasPrefix(c.Name, o.home)
}

func (o *Own) isFromFolder(c *vm.Class) bool {
	object := c.Mirror()
	for _, name := range []string{"protectionDomain", "codesource", "location", "path"} {
		object = o.machine.RefField(object, name)
		if object == heap.Null {
			return false
		}
	}
	return strings.HasSuffix(o.machine.GoString(object), "/")
}

// IsBuildTool reports whether a class belongs to the part of Maven or Gradle that runs in a test's JVM.
func IsBuildTool(c *vm.Class) bool {
	return inPackages(c, "org/apache/maven/surefire/", "org/apache/maven/plugin/surefire/", "org/gradle/", "worker/org/gradle/")
}

// IsTestFramework reports whether a class belongs to JUnit or TestNG.
func IsTestFramework(c *vm.Class) bool { return inPackages(c, "org/junit/", "junit/", "org/testng/") }

func inPackages(c *vm.Class, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
}

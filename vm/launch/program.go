// Package launch turns a java command line into a description of the program
// to run, following the conventions of the JDK's launcher. It is not offered as API.
package launch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/vmdbg/vm/classpath"
)

// A Program is everything that a command line says about what to run, and how.
type Program struct {
	JDK  *classpath.JDK
	Mode Mode
	// Main is a class name, a jar's path or module[/class], as
	// sun.launcher.LauncherHelper.checkAndLoadMain wants it.
	Main string
	Args []string

	// ClassPath is the value of java.class.path, with wildcards expanded. It
	// can be empty only in Module mode.
	ClassPath string
	// BootPath is what -Xbootclasspath/a appends, and Patches what --patch-module gives each module.
	BootPath string
	Patches  map[string]string
	// Agents are those of -javaagent, in the order in which they start.
	Agents []Agent
	// Properties are the system properties that the launcher and the options
	// give, each key once. They override the VM's own defaults.
	Properties []Property

	// Assertions are in command-line order: a later one overrides an earlier one.
	Assertions                       []Assertion
	UserAssertions, SystemAssertions bool
	Preview                          bool

	// JDWP, unless nil, asks for a JDWP server.
	JDWP *JDWP

	// Seed, unless nil, fixes the schedule, the clock and the entropy.
	Seed *uint64
	// SeedFrom, unless empty, is the method or line at which the seed takes effect, in place of main.
	SeedFrom string

	MaxHeap, StackSize int64 // in bytes; 0 leaves the choice to the VM
	Execution          Execution

	// These are the -XX options that a program can notice.
	Processors        int // 0 for the computer's
	ExitOnOutOfMemory bool
	PlainNullMessages bool

	VMArguments []string // what RuntimeMXBean.getInputArguments reports
	SourceDirs  []string // where the sources of a .java argument are
	Encoding    string   // of source files, if the caller's flags have an --encoding
	Notes       []string // lines for standard error, such as options taken from the environment

	// Script is the .java argument, if there was one.
	Script *Script
}

// A Mode says what Program.Main names. The values are LauncherHelper's own.
type Mode int

// The ways to name a program. A .java file is compiled, and runs as a Class.
const (
	Class Mode = 1 + iota
	Jar
	Module
)

// An Execution says when methods are compiled.
type Execution int

// The execution modes: the default, -Xint and -Xcomp.
const (
	Mixed Execution = iota
	InterpretOnly
	CompileAlways
)

// An Agent is a jar for java.lang.instrument.
type Agent struct {
	Jar string
	// Options, if it HasOptions, is what follows the equals sign.
	Options    string
	HasOptions bool
}

// ParseAgent reads JAR or JAR=OPTIONS.
func ParseAgent(text string) Agent {
	jar, options, hasOptions := strings.Cut(text, "=")
	return Agent{jar, options, hasOptions}
}

// A Property is a system property.
type Property struct{ Key, Value string }

// An Assertion switches assertions for a class, or for a package and those
// below it. Name has dots, and is empty for the unnamed package.
type Assertion struct {
	Name             string
	Package, Enabled bool
}

// JavaArguments are the words after java that would start the program.
func (p *Program) JavaArguments() []string {
	naming := []string{"-cp", p.ClassPath}
	switch p.Mode {
	case Jar:
		naming = []string{"-jar"}
	case Module:
		naming = []string{"-m"}
	default:
	}
	return slices.Concat(p.VMArguments, naming, []string{p.Main}, p.Args)
}

// Property returns the value that the command line gives to a system property.
func (p *Program) Property(key string) (value string, ok bool) {
	i := p.propertyIndex(key)
	if i >= 0 {
		return p.Properties[i].Value, true
	}
	return "", false
}

func (p *Program) propertyIndex(key string) int {
	return slices.IndexFunc(p.Properties, func(q Property) bool { return q.Key == key })
}

// WithClassPath returns a copy of the program that has another class path.
func (p *Program) WithClassPath(classPath string) *Program {
	other := *p
	other.ClassPath = classPath
	other.Properties = slices.Clone(p.Properties)
	if i := p.propertyIndex(classPathKey); i >= 0 {
		other.Properties[i].Value = classPath
	}
	return &other
}

// OpenPath indexes the user's classes: those on the boot, module and class paths, and in patches.
func (p *Program) OpenPath() *classpath.Path {
	elements := filepath.SplitList(p.BootPath)
	for _, module := range slices.Sorted(maps.Keys(p.Patches)) {
		elements = append(elements, p.Patches[module])
	}
	modulePath, _ := p.Property(modulePathKey)
	for _, element := range filepath.SplitList(modulePath) {
		elements = append(elements, modulesIn(element)...)
	}
	if p.ClassPath != "" {
		elements = append(elements, p.ClassPath)
	}
	if len(elements) == 0 {
		return &classpath.Path{}
	}
	return classpath.OpenPath(strings.Join(elements, ":"), p.JDK.Release)
}

// modulesIn lists an element of a module path, which is a module or a folder of them.
func modulesIn(element string) []string {
	if isModule(element) {
		return []string{element}
	}
	var modules []string
	files, _ := os.ReadDir(element)
	for _, file := range files {
		path := filepath.Join(element, file.Name())
		if isModule(path) {
			modules = append(modules, path)
		}
	}
	return modules
}

func isModule(path string) bool {
	return strings.HasSuffix(path, ".jar") || isFile(filepath.Join(path, "module-info.class"))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

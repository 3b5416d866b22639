package launch

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/host"
)

// ErrNoProgram is the error for a command line that has only options.
var ErrNoProgram = errors.New("no program given: name a main class, -jar FILE, -m MODULE/CLASS or a .java file")

// A ProgramError says that the command line is right but its program cannot be
// read or compiled. It calls for exit code 1, as java gives; every other error
// of Parse is a wrong call.
type ProgramError struct{ Err error }

func (e *ProgramError) Error() string { return e.Err.Error() }
func (e *ProgramError) Unwrap() error { return e.Err }

// Parse reads the arguments that would follow the word java, finds the JDK, and
// compiles the program if it is a .java file.
//
// Before the program's name, --jdk and the caller's own flags may stand among
// the Java options. Parse sets those in flags, which may be nil, and prints
// nothing. It returns flag.ErrHelp for -h and --help.
func Parse(args []string, flags *flag.FlagSet, getenv func(string) string) (*Program, error) {
	p := newParser(flags)
	if err := p.parse(args, getenv); err != nil {
		return nil, err
	}
	if p.WantsManagementAgent() {
		p.addModule("jdk.management.agent")
	}
	p.fitResources(host.ReadResources())
	var err error
	p.JDK, err = classpath.FindJDK(p.jdkDir, getenv)
	if err != nil {
		return nil, err
	}
	if encoding := p.flags.Lookup("encoding"); encoding != nil {
		p.Encoding = encoding.Value.String()
	}
	if err := p.locateMain(); err != nil {
		return nil, &ProgramError{err}
	}
	p.set(classPathKey, p.ClassPath)
	p.set("sun.java.command", strings.Join(append([]string{p.Main}, p.Args...), " "))
	p.set("sun.java.launcher", "SUN_STANDARD")
	return &p.Program, nil
}

// CheckOptions is Parse for arguments that are all options, to which a program will be added later.
func CheckOptions(args []string, flags *flag.FlagSet) error {
	p := newParser(flags)
	if err := p.parseOptions(&arguments{rest: args}); err != nil {
		return err
	}
	if p.Main != "" || p.Mode != Class {
		return errors.New("there may be only options here, and no program")
	}
	return nil
}

func newParser(flags *flag.FlagSet) *parser {
	return &parser{Program: Program{Mode: Class}, flags: cmp.Or(flags, &flag.FlagSet{}), positions: map[string]int{}, counts: map[string]int{}}
}

type parser struct {
	Program
	flags         *flag.FlagSet
	jdkDir        string
	share         memoryShare
	sourceRelease string         // the value of --source
	javacOptions  []string       // the options that javac needs too
	positions     map[string]int // of each key in Properties
	counts        map[string]int // how often each repeatable option has come
}

func (p *parser) parse(args []string, getenv func(string) string) error {
	p.set(classPathKey, classpath.ExpandWildcards(getenv("CLASSPATH")))
	for _, variable := range []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"} {
		if err := p.parseVariable(variable, getenv(variable)); err != nil {
			return err
		}
	}
	in := &arguments{rest: args}
	if err := p.parseOptions(in); err != nil {
		return err
	}
	if p.Main == "" {
		return ErrNoProgram
	}
	p.Args = in.remaining()
	return p.parseVariable("_JAVA_OPTIONS", getenv("_JAVA_OPTIONS"))
}

func (p *parser) parseVariable(name, value string) error {
	words, err := splitVariable(value)
	if err == nil && len(words) > 0 {
		p.Notes = append(p.Notes, "Picked up "+name+": "+value)
		mode, main := p.Mode, p.Main
		err = p.parseOptions(&arguments{rest: words})
		if err == nil && (p.Mode != mode || p.Main != main) {
			err = errors.New("it may hold only options, not the program")
		}
	}
	if err != nil {
		return fmt.Errorf("in %s: %w", name, err)
	}
	return nil
}

// parseOptions reads up to and including the program's name.
func (p *parser) parseOptions(in *arguments) error {
	for {
		arg, ok, err := in.next()
		if !ok {
			return err
		}
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
			p.Main = arg
			return nil
		case arg == "-m" || name == "--module":
			p.Mode = Module
			p.Main, err = in.valueOf(arg)
			return err
		case arg == "-jar":
			p.Mode = Jar
		case arg == "--disable-@files":
			in.literal = true
		default:
			if err := p.option(arg, in); err != nil {
				return err
			}
		}
	}
}

// option takes one option of either kind. Java's spellings come first, so that
// no flag of vmdbg can ever change the meaning of a working java command.
func (p *parser) option(arg string, in *arguments) error {
	if known, err := p.javaOption(arg, in); known {
		return err
	}
	spelling, value, hasValue := strings.Cut(arg, "=")
	name := strings.TrimPrefix(spelling[1:], "-")
	own := p.flags.Lookup(name)
	switch {
	case own == nil && (name == "h" || name == "help" || name == "?"):
		return flag.ErrHelp
	case own == nil && name != "jdk" && name != "seed" && name != "from":
		return fmt.Errorf("unknown option %s", spelling)
	case hasValue:
	case own != nil && isBoolean(own):
		value = "true"
	default:
		value, hasValue = in.nextLiteral()
		if !hasValue {
			return fmt.Errorf("%s needs a value", spelling)
		}
	}
	if name == "jdk" {
		p.jdkDir = value
	}
	if name == "from" {
		if !isLocation(value) {
			return fmt.Errorf("invalid value %q for %s: it must be such as BankTest.transfers or BankTest.java:42", value, spelling)
		}
		p.SeedFrom = value
	}
	if name == "seed" {
		seed, err := strconv.ParseUint(value, 10, 53) // which JSON holds exactly
		if err != nil {
			return fmt.Errorf("invalid value %q for %s: a seed is a whole number from 0 to 2^53-1", value, spelling)
		}
		p.Seed = &seed
	}
	if own == nil {
		return nil
	}
	if err := p.flags.Set(name, value); err != nil {
		return fmt.Errorf("invalid value %q for %s: %w", value, spelling, err)
	}
	return nil
}

func isBoolean(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

func (p *parser) set(key, value string) {
	if i, ok := p.positions[key]; ok {
		p.Properties[i].Value = value
		return
	}
	p.positions[key] = len(p.Properties)
	p.Properties = append(p.Properties, Property{key, value})
}

// locateMain settles the class path, which depends on how the program is named.
func (p *parser) locateMain() error {
	p.ClassPath, _ = p.Property(classPathKey)
	if p.Mode == Class {
		p.ClassPath = cmp.Or(p.ClassPath, ".")
	}
	switch {
	case p.Mode == Module:
		module, _, _ := strings.Cut(p.Main, "/")
		p.set("jdk.module.main", module)
	case p.Mode == Jar:
		p.ClassPath = p.Main
		main, err := classpath.JarAttribute(p.Main, "Main-Class")
		if err != nil {
			return fmt.Errorf("cannot read the jar %s: %w", p.Main, err)
		}
		if main == "" {
			return fmt.Errorf("%s has no Main-Class in its manifest: use -cp and name the class", p.Main)
		}
	case p.sourceRelease != "" || strings.HasSuffix(p.Main, ".java"):
		p.Script = &Script{p.Main, p.ClassPath, p.compilerOptions()}
		return p.Compile()
	}
	return nil
}

func (p *parser) compilerOptions() []string {
	options := p.javacOptions
	if p.Encoding != "" {
		options = append(options, "-encoding", p.Encoding)
	}
	if p.sourceRelease != "" {
		options = append(options, "--release", p.sourceRelease)
	} else if p.Preview {
		options = append(options, "-source", fmt.Sprint(p.JDK.Release))
	}
	if p.Preview {
		options = append(options, "--enable-preview")
	}
	return options
}

// isLocation reports whether a text names a method or a line.
func isLocation(text string) bool {
	file, line, hasLine := strings.Cut(text, ":")
	if !hasLine {
		return text != "" && !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "#") && !strings.HasPrefix(text, "(")
	}
	number, err := strconv.Atoi(line)
	return file != "" && err == nil && number > 0
}

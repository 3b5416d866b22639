package launch

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/classpath"
)

const (
	classPathKey  = "java.class.path"
	modulePathKey = "jdk.module.path"
)

// A propertyOption reaches the class library as a system property.
type propertyOption struct {
	key      string // one that ends in a dot is numbered from 0, as the option may repeat
	forJavac bool
}

var propertyOptions = map[string]propertyOption{
	"--module-path":                   {modulePathKey, true},
	"--upgrade-module-path":           {"jdk.module.upgrade.path", true},
	"--limit-modules":                 {"jdk.module.limitmods", true},
	"--add-modules":                   {"jdk.module.addmods.", true},
	"--add-exports":                   {"jdk.module.addexports.", true},
	"--add-opens":                     {"jdk.module.addopens.", false},
	"--add-reads":                     {"jdk.module.addreads.", false},
	"--patch-module":                  {"jdk.module.patch.", false},
	"--enable-native-access":          {"jdk.module.enable.native.access.", false},
	"--illegal-native-access":         {"jdk.module.illegal.native.access", false},
	"--sun-misc-unsafe-memory-access": {"sun.misc.unsafe.memory.access", false},
}

// In these tables a final * stands for any text.
var (
	// refusedOptions would change what the program does.
	refusedOptions = []struct{ pattern, reason string }{
		{"-agentlib:*", "vmdbg runs no JVMTI agents, only those of -javaagent"},
		{"-agentpath:*", "vmdbg runs no JVMTI agents, only those of -javaagent"},
		{"-Xrun*", "vmdbg runs no JVMTI agents, only those of -javaagent"},
		{"-Xbootclasspath:*", "java has only -Xbootclasspath/a too"},
		{"-Xbootclasspath/p:*", "java has only -Xbootclasspath/a too"},
		{"-XX:StartFlightRecording*", "vmdbg has no Flight Recorder"},
		{"-XX:VMOptionsFile=*", "name the file as @FILE"},
		{"-XX:Flags=*", "put the options on the command line"},
		{"-splash:*", "vmdbg shows no windows"},
		{"--finalization=disabled", "finalizers always run"},
		{"-version", askJava}, {"--version", askJava}, {"-Xinternalversion", askJava},
		{"--list-modules", askJava}, {"--describe-module*", askJava}, {"-d", askJava},
		{"--validate-modules", askJava}, {"--dry-run", askJava}, {"-Xshare:dump", askJava},
	}

	// reportOptions ask for HotSpot's own reports, whose absence deserves a word.
	reportOptions = []string{"-verbose", "-verbose:*", "-Xlog*", "-XshowSettings*", "-showversion", "--show-version"}

	// tuningOptions make no difference that a correct program can rely on.
	tuningOptions = []string{
		"-XX:*", "-server", "-client", "-zero", "-Xmn*", "-Xshare:*", "-Xbatch", "-Xnoclassgc", "-Xrs", "-Xdebug",
		"-Xnoagent", "-Xfuture", "-Xcheck:jni", "-Xverify*", "-verify", "-noverify", "--illegal-access=*",
		"--finalization=enabled",
	}
)

const askJava = "it runs no program, so give it to java"

func matches(arg string, patterns ...string) bool {
	for _, pattern := range patterns {
		prefix, open := strings.CutSuffix(pattern, "*")
		if arg == pattern || open && strings.HasPrefix(arg, prefix) {
			return true
		}
	}
	return false
}

// javaOption takes arg, and its value from in, if it is one of java's options.
func (p *parser) javaOption(arg string, in *arguments) (known bool, err error) {
	for _, refused := range refusedOptions {
		if matches(arg, refused.pattern) && !IsJDWP(arg) {
			return true, fmt.Errorf("the option %s is not supported: %s", arg, refused.reason)
		}
	}
	known, err = p.valueOption(arg, in)
	if known {
		return true, err
	}
	known, err = p.vmOption(arg)
	if known {
		p.VMArguments = append(p.VMArguments, arg)
	}
	return known, err
}

// valueOption takes the options whose value may be the next argument.
func (p *parser) valueOption(arg string, in *arguments) (known bool, err error) {
	name, _, _ := strings.Cut(arg, "=")
	switch arg {
	case "-cp", "-classpath":
		name = "--class-path"
	case "-p":
		name = "--module-path"
	}
	option, isProperty := propertyOptions[name]
	if !isProperty && name != "--class-path" && name != "--source" {
		return false, nil
	}
	value, err := in.valueOf(arg)
	switch {
	case err != nil:
	case name == "--class-path":
		p.set(classPathKey, classpath.ExpandWildcards(value))
	case value == "":
		err = fmt.Errorf("%s needs a value", name)
	case name == "--source":
		p.sourceRelease = value
	default:
		key := option.key
		if strings.HasSuffix(key, ".") {
			key += strconv.Itoa(p.counts[name])
			p.counts[name]++
		}
		p.set(key, value)
		module, path, _ := strings.Cut(value, "=")
		if name == "--patch-module" {
			if p.Patches == nil {
				p.Patches = map[string]string{}
			}
			p.Patches[module] = path
		}
		p.VMArguments = append(p.VMArguments, name+"="+value)
		if option.forJavac {
			p.javacOptions = append(p.javacOptions, name+"="+value)
		}
	}
	return true, err
}

// vmOption takes the options that are one word.
func (p *parser) vmOption(arg string) (known bool, err error) {
	_, afterEquals, _ := strings.Cut(arg, "=")
	switch {
	case matches(arg, "-D*"):
		key, _, _ := strings.Cut(arg[len("-D"):], "=")
		if key == "" {
			return true, fmt.Errorf("%s names no property: write -Dname=value", arg)
		}
		p.set(key, afterEquals)
	case matches(arg, "-ea", "-ea:*", "-enableassertions", "-enableassertions:*"):
		p.assertion(arg, true)
	case matches(arg, "-da", "-da:*", "-disableassertions", "-disableassertions:*"):
		p.assertion(arg, false)
	case matches(arg, "-esa", "-enablesystemassertions"):
		p.SystemAssertions = true
	case matches(arg, "-dsa", "-disablesystemassertions"):
		p.SystemAssertions = false
	case IsJDWP(arg) && p.JDWP != nil:
		err = fmt.Errorf("%s asks for a second JDWP agent, and there can be only one", arg)
	case IsJDWP(arg):
		p.JDWP, err = ParseJDWP(arg)
	case arg == "--enable-preview":
		p.Preview = true
	case arg == "--show-module-resolution":
		p.set("jdk.module.showModuleResolution", "true")
	case arg == "-Xdiag":
		p.set("sun.java.launcher.diag", "true")
	case arg == "-Xmixed":
		p.Execution = Mixed
	case arg == "-Xint":
		p.Execution = InterpretOnly
	case arg == "-Xcomp":
		p.Execution = CompileAlways
	case matches(arg, "-Xmx*"):
		err = p.setMaxHeap(arg, arg[len("-Xmx"):])
	case matches(arg, "-XX:MaxHeapSize=*"):
		err = p.setMaxHeap(arg, afterEquals)
	case matches(arg, "-XX:MaxRAM=*"):
		p.share.memory, err = parseSize(arg, afterEquals, 1)
	case matches(arg, "-XX:MaxRAMPercentage=*"):
		err = p.share.setPercent(arg, afterEquals)
	case matches(arg, "-Xms*"):
		_, err = parseSize(arg, arg[len("-Xms"):], 1)
	case matches(arg, "-Xss*"):
		p.StackSize, err = parseSize(arg, arg[len("-Xss"):], 1)
	case matches(arg, "-XX:ThreadStackSize=*"):
		p.StackSize, err = parseSize(arg, afterEquals, 1<<10)
	case matches(arg, "-XX:MaxDirectMemorySize=*"):
		var size int64
		size, err = parseSize(arg, afterEquals, 1)
		p.set("sun.nio.MaxDirectMemorySize", strconv.FormatInt(size, 10))
	case matches(arg, "-javaagent:*"):
		p.agent(ParseAgent(arg[len("-javaagent:"):]))
	case matches(arg, "-Xbootclasspath/a:*"):
		p.BootPath = strings.Trim(p.BootPath+":"+arg[len("-Xbootclasspath/a:"):], ":")
		p.set("jdk.boot.class.path.append", p.BootPath)
	case matches(arg, "-XX:ActiveProcessorCount=*"):
		count, invalid := strconv.ParseInt(afterEquals, 10, 32)
		p.Processors = max(int(count), 0)
		if invalid != nil {
			err = fmt.Errorf("invalid count in %s: write a whole number", arg)
		}
	case matches(arg, "-XX:+ExitOnOutOfMemoryError", "-XX:-ExitOnOutOfMemoryError"):
		p.ExitOnOutOfMemory = strings.Contains(arg, "+")
	case matches(arg, "-XX:+ShowCodeDetailsInExceptionMessages", "-XX:-ShowCodeDetailsInExceptionMessages"):
		p.PlainNullMessages = !strings.Contains(arg, "+")
	case matches(arg, reportOptions...):
		p.Notes = append(p.Notes, "Ignoring "+arg+": vmdbg does not write HotSpot's reports")
	default:
		return matches(arg, tuningOptions...), nil
	}
	return true, err
}

func (p *parser) agent(agent Agent) {
	if len(p.Agents) == 0 {
		p.addModule("java.instrument")
	}
	p.Agents = append(p.Agents, agent)
}

// addModule is --add-modules for a module that another option needs.
func (p *parser) addModule(name string) {
	const option = "--add-modules"
	p.set(propertyOptions[option].key+strconv.Itoa(p.counts[option]), name)
	p.counts[option]++
}

func (p *parser) assertion(arg string, enabled bool) {
	_, target, _ := strings.Cut(arg, ":")
	if target == "" {
		p.UserAssertions = enabled
		return
	}
	name, isPackage := strings.CutSuffix(target, "...")
	p.Assertions = append(p.Assertions, Assertion{strings.ReplaceAll(name, "/", "."), isPackage, enabled})
}

func (p *parser) setMaxHeap(arg, size string) (err error) {
	const smallestHeap = 2 << 20 // as in HotSpot; it catches -Xmx512 written for -Xmx512m
	p.MaxHeap, err = parseSize(arg, size, 1)
	if err == nil && p.MaxHeap < smallestHeap {
		return fmt.Errorf("the heap size in %s is too small: the least is 2m", arg)
	}
	return err
}

var sizeShifts = map[string]uint{"": 0, "k": 10, "m": 20, "g": 30, "t": 40}

// ParseSize reads a number of bytes as -Xmx takes it.
func ParseSize(size string) (int64, error) { return parseSize(size, size, 1) }

// parseSize converts a size such as 64m, counted in units of so many bytes, to bytes.
func parseSize(arg, size string, unit int64) (int64, error) {
	suffix := strings.TrimLeft(size, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(size, suffix), 10, 64)
	shift, ok := sizeShifts[strings.ToLower(suffix)]
	if err != nil || !ok || n > math.MaxInt64/(unit<<shift) {
		return 0, fmt.Errorf("invalid size in %s: write a whole number with k, m or g, such as 512m", arg)
	}
	return n * unit << shift, nil
}

package launch

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func writeJar(t *testing.T, path, manifest string) {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	f, err := w.Create("META-INF/MANIFEST.MF")
	must(t, err)
	_, err = f.Write([]byte(manifest))
	must(t, errors.Join(err, w.Close()))
	write(t, path, buf.String())
}

// environment has the default JDK, and names each followed by its value.
func environment(t *testing.T, settings ...string) func(string) string {
	env := map[string]string{"JAVA_HOME": javatest.JDK(t, 17).Home}
	for setting := range slices.Chunk(settings, 2) {
		env[setting[0]] = setting[1]
	}
	return func(name string) string { return env[name] }
}

func parse(t *testing.T, line string, settings ...string) *Program {
	t.Helper()
	p, err := Parse(strings.Fields(line), nil, environment(t, settings...))
	must(t, err)
	return p
}

func TestOptions(t *testing.T) {
	got := parse(t, "-cp a:b -Dx=1 -Dy -Dx=2=3 -ea -da:a.b... -ea:a.C -da:... -esa -Xmx64M -Xms1m -Xss512k -Xcomp -Xint "+
		"-server -XX:+UseG1GC --enable-preview Main -cp @arg")
	want := &Program{
		JDK: got.JDK, Mode: Class, Main: "Main", Args: []string{"-cp", "@arg"}, ClassPath: "a:b",
		Properties: []Property{
			{"java.class.path", "a:b"}, {"x", "2=3"}, {"y", ""},
			{"sun.java.command", "Main -cp @arg"}, {"sun.java.launcher", "SUN_STANDARD"},
		},
		Assertions:     []Assertion{{"a.b", true, false}, {"a.C", false, true}, {"", true, false}},
		UserAssertions: true, SystemAssertions: true, Preview: true,
		MaxHeap: 64 << 20, StackSize: 512 << 10, Execution: InterpretOnly,
		VMArguments: strings.Fields("-Dx=1 -Dy -Dx=2=3 -ea -da:a.b... -ea:a.C -da:... -esa -Xmx64M -Xms1m -Xss512k -Xcomp -Xint " +
			"-server -XX:+UseG1GC --enable-preview"),
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestModuleOptions(t *testing.T) {
	got := parse(t, "-p mods --add-opens a/p=b --add-modules=x,y --add-opens=a/q=b --module=app/app.Main one")
	want := []Property{
		{"java.class.path", ""}, {"jdk.module.path", "mods"}, {"jdk.module.addopens.0", "a/p=b"},
		{"jdk.module.addmods.0", "x,y"}, {"jdk.module.addopens.1", "a/q=b"}, {"jdk.module.main", "app"},
		{"sun.java.command", "app/app.Main one"}, {"sun.java.launcher", "SUN_STANDARD"},
	}
	if got.Mode != Module || got.Main != "app/app.Main" || !slices.Equal(got.Properties, want) {
		t.Errorf("got %+v", got)
	}

	t.Chdir(t.TempDir())
	for _, name := range []string{"mods/app/module-info.class", "mods/app/app/Main.class", "Stray.class"} {
		write(t, name, "")
	}
	path := got.OpenPath()
	defer path.Close()
	if classes := slices.Collect(path.Classes()); !slices.Equal(classes, []string{"app/Main"}) {
		t.Errorf("the user's classes are %q", classes)
	}
}

func TestClassPathPrecedence(t *testing.T) {
	t.Chdir(t.TempDir())
	writeJar(t, "lib/app.jar", "Main-Class: Main\n")
	if p := parse(t, "Main"); p.ClassPath != "." {
		t.Errorf("the default class path is %q", p.ClassPath)
	}
	for line, want := range map[string]string{
		"Main":                            "env:lib/app.jar",
		"-classpath a --class-path=b M":   "b",
		"-cp lib/* Main":                  "lib/app.jar",
		"-cp a -Djava.class.path=b Main":  "b",
		"-cp a -jar -Xmx8m lib/app.jar x": "lib/app.jar",
	} {
		p := parse(t, line, "CLASSPATH", "env:lib/*")
		if property, _ := p.Property("java.class.path"); p.ClassPath != want || property != want {
			t.Errorf("%s: the class path is %q and its property %q, want %q", line, p.ClassPath, property, want)
		}
	}
}

func TestOptionsFromTheEnvironment(t *testing.T) {
	p := parse(t, "-Db=line -Dc=line Main", "JAVA_TOOL_OPTIONS", "-Da=tool -Dt=tool",
		"JDK_JAVA_OPTIONS", ` -Da="x 'y'"  -Db=env`, "_JAVA_OPTIONS", "-Dc=last")
	for key, want := range map[string]string{"t": "tool", "a": "x 'y'", "b": "line", "c": "last"} {
		if got, _ := p.Property(key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	for _, value := range []string{"Other", "-jar", `-Da="open`} {
		_, err := Parse([]string{"Main"}, nil, environment(t, "JDK_JAVA_OPTIONS", value))
		if err == nil || !strings.Contains(err.Error(), "JDK_JAVA_OPTIONS") {
			t.Errorf("%s: got %v", value, err)
		}
	}
}

func TestOwnFlagsMixWithJavaOptions(t *testing.T) {
	flags := flag.NewFlagSet("vmdbg", flag.ContinueOnError)
	batch := flags.Bool("batch", false, "")
	seed := flags.Int("seed", 0, "")
	var commands []string
	flags.Func("ex", "", func(s string) error { commands = append(commands, s); return nil })
	args := []string{"--ex", "@a b", "-ea", "--batch", "-cp", "x", "--seed=7", "--jdk", javatest.JDK(t, 17).Home, "-ex", "-c", "Main", "--seed=8"}
	p, err := Parse(args, flags, environment(t, "JAVA_HOME", "/absent"))
	must(t, err)
	if !*batch || *seed != 7 || !slices.Equal(commands, []string{"@a b", "-c"}) || !slices.Equal(p.Args, []string{"--seed=8"}) {
		t.Errorf("batch %v, seed %d, commands %q, program %+v", *batch, *seed, commands, p)
	}
	if _, err := Parse([]string{"--seed", "x", "Main"}, flags, environment(t)); err == nil || !strings.Contains(err.Error(), `"x" for --seed`) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	t.Chdir(t.TempDir())
	writeJar(t, "library.jar", "Manifest-Version: 1.0\n")
	write(t, "text.jar", "text")
	for _, c := range []struct {
		line, want string
		inProgram  bool
	}{
		{"-ea", "no program given", false},
		{"-jar", "no program given", false},
		{"--help", flag.ErrHelp.Error(), false},
		{"-cp", "-cp needs a value", false},
		{"-cp -ea Main", "-cp needs a value", false},
		{"--jdk", "--jdk needs a value", false},
		{"--colour=red Main", "unknown option --colour", false},
		{"-agentpath:a.so Main", "-agentpath:a.so is not supported", false},
		{"-XX:MaxRAMPercentage=half Main", "invalid percentage", false},
		{"-Xbootclasspath/p:x Main", "-Xbootclasspath/p:x is not supported", false},
		{"-XX:ActiveProcessorCount=two Main", "invalid count", false},
		{"-XX:StartFlightRecording=x Main", "Flight Recorder", false},
		{"-Xmx1.5g Main", "invalid size in -Xmx1.5g", false},
		{"-Xmx99999999999t Main", "invalid size", false},
		{"-Xmx512 Main", "too small", false},
		{"@absent Main", "argument file absent", false},
		{"-jar absent.jar", "cannot read the jar absent.jar", true},
		{"-jar text.jar", "not a valid zip file", true},
		{"-jar library.jar", "no Main-Class", true},
		{"Absent.java", "cannot read Absent.java", true},
	} {
		_, err := Parse(strings.Fields(c.line), nil, environment(t))
		_, inProgram := errors.AsType[*ProgramError](err)
		if err == nil || !strings.Contains(err.Error(), c.want) || inProgram != c.inProgram {
			t.Errorf("%s: got %v (a ProgramError: %v), want %q", c.line, err, inProgram, c.want)
		}
	}
}

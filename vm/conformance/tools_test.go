//go:build long

package conformance

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// TestLongTools runs the JDK's own tools, and compares what they print and write with java's.
func TestLongTools(t *testing.T) {
	inputs := javatest.Files{"Loaders.java": javatest.ReadFile(t, javatest.Testdata(t, "programs/Loaders.java")), "script.jsh": "int n = 6 * 7\nSystem.out.println(n)\n/exit\n"}
	for _, release := range []int{17, 21, 25} {
		for name, args := range map[string]string{
			"javac":   "-m jdk.compiler/com.sun.tools.javac.Main -g -d out Loaders.java",
			"javap":   "-m jdk.jdeps/com.sun.tools.javap.Main -c -p java.util.HashMap",
			"jar":     "-m jdk.jartool/sun.tools.jar.Main -c -0 --date 2020-01-01T00:00:00Z -f out.jar Loaders.java",
			"javadoc": "-m jdk.javadoc/jdk.javadoc.internal.tool.Main -notimestamp -d out Loaders.java",
			"jdeps":   "-m jdk.jdeps/com.sun.tools.jdeps.Main -m java.logging",
			"jshell":  "-Djava.util.prefs.userRoot=. -m jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider --execution local script.jsh",
		} {
			t.Run(fmt.Sprint(name, "/", release), func(t *testing.T) {
				t.Parallel()
				run := func(program string, first ...string) (javatest.Result, javatest.Files) {
					dir := t.TempDir()
					inputs.Write(t, dir)
					return javatest.RunIn(t, dir, program, append(first, strings.Fields(args)...)...), javatest.FilesIn(t, dir)
				}
				jdk := javatest.JDK(t, release)
				want, wantFiles := run(jdk.Tool("java"))
				if want.ExitCode != 0 {
					t.Fatalf("the case itself is broken; java gives %+v", want)
				}
				got, gotFiles := run(javatest.Binary(t), "run", "--jdk", jdk.Home)
				if got.ExitCode != 0 || got.Stdout != want.Stdout {
					t.Errorf("exit code %d\n%s\nstandard error:\n%.4000s", got.ExitCode, javatest.FirstDifferingLine(got.Stdout, want.Stdout), got.Stderr)
				}
				if !maps.Equal(gotFiles, wantFiles) {
					t.Error("the files that it wrote differ from java's")
				}
			})
		}
	}
}

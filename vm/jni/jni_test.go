package jni_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// build returns the arguments that run a program of testdata/jni with its library.
func build(t *testing.T, name string, options ...string) []string {
	classes := javatest.Compile(t, javatest.Glob(t, "jni/*.java")...)
	library := javatest.Library(t, t.TempDir(), javatest.Testdata(t, "jni/"+strings.ToLower(name)+".c"), append(options, "-O1")...)
	return []string{"-Xmx64m", "-cp", classes, name, library}
}

func run(t *testing.T, args ...string) javatest.Result {
	return javatest.Run(t, javatest.Binary(t), append([]string{"run"}, args...)...)
}

func TestProgramsBehaveAsOnHotSpot(t *testing.T) {
	programsBehaveAsOnHotSpot(t, map[int][]string{javatest.DefaultRelease: {"-Xint", "-Xmixed", "-Xcomp"}})
}

func programsBehaveAsOnHotSpot(t *testing.T, modesOfRelease map[int][]string) {
	for _, name := range []string{"Calls", "Data", "Threads"} {
		args := build(t, name)
		for release, modes := range modesOfRelease {
			t.Run(fmt.Sprint(name, release), func(t *testing.T) {
				t.Parallel()
				jdk, args := javatest.JDK(t, release), append([]string{"--enable-native-access=ALL-UNNAMED"}, args...)
				want := javatest.Run(t, jdk.Tool("java"), args...)
				if want.ExitCode != 0 {
					t.Fatalf("HotSpot fails: %+v", want)
				}
				for _, mode := range modes {
					if got := run(t, append([]string{"--jdk", jdk.Home, mode}, args...)...); got != want {
						t.Errorf("%s gives\n%+v\nand HotSpot\n%+v", mode, got, want)
					}
				}
			})
		}
	}
}

func TestMisuseNamesTheFunction(t *testing.T) {
	args := build(t, "Misuse")
	for mistake, want := range map[string]string{
		"stale":    "JNI GetSuperclass: a local reference was used after",
		"wild":     "JNI GetObjectClass: 0x1234560 is not a reference\n\tthread \"main\", C code in Java_Misuse_commit (libmisuse.so)\n\tat Misuse.commit",
		"class":    "JNI GetMethodID: expected a java.lang.Class, not an instance of java.lang.String",
		"id":       "JNI CallStaticVoidMethod: 0x660000000000 is not a method ID",
		"field":    "JNI GetIntField: the field Misuse.wide has the type long",
		"argument": "JNI CallStaticVoidMethod: expected a java.lang.String, not an instance of java.lang.Class",
		"address":  "JNI NewStringUTF: it was given the invalid address 0x10000",
		"release":  "has been released already",
		"fatal":    "JNI FatalError: giving up",
		"thread":   "JNI FindClass: the JNIEnv belongs to another thread",
		"result":   "JNI result: expected a java.lang.String",
	} {
		if got := run(t, append(args, mistake)...); got.ExitCode == 0 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s gives %+v, want an error that says %q", mistake, got, want)
		}
	}
}

func TestFileThatIsNoLibrary(t *testing.T) {
	args := build(t, "Stuck")
	path := filepath.Join(t.TempDir(), "lib text.so")
	if err := os.WriteFile(path, []byte(strings.Repeat("text\n", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	args[len(args)-1] = path
	got := run(t, args...)
	if !strings.Contains(got.Stderr, "java.lang.UnsatisfiedLinkError: "+path) || !strings.Contains(got.Stderr, "invalid ELF header") {
		t.Errorf("got %+v", got)
	}
}

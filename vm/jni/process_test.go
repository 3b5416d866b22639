package jni_test

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestCFindsTheProcessAsUnderJava(t *testing.T) {
	t.Parallel()
	jdk := javatest.JDK(t, javatest.DefaultRelease)
	lib := filepath.Join(jdk.Home, "lib")
	args := build(t, "Neighbours", "-L", lib, "-L", filepath.Join(lib, "server"), "-ljvm", "-ljava")
	for name, cases := range map[string][]string{
		"handlers":  {"handler", "raise", "fault", "default"},
		"signals":   {"child", "pipe", "fork"},
		"libraries": {"libm", "libjvm", "libjava"},
		"critical":  {"scratch", "abort", "commit", "commit twice"},
		"settings":  {"locale", "setenv", "fd"},
		"ends":      {"destructor", "atexit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := append(args[:len(args):len(args)], cases...)
			want := javatest.Run(t, jdk.Tool("java"), args...)
			if want.ExitCode != 0 || strings.Contains(want.Stdout, "-1\n") {
				t.Fatalf("HotSpot fails: %+v", want)
			}
			if got := run(t, args...); got != want {
				t.Errorf("got\n%+v\nand HotSpot gives\n%+v", got, want)
			}
		})
	}
}

func TestJDKsOwnLibrariesDrawAsUnderJava(t *testing.T) {
	t.Parallel()
	checkDrawing(t, javatest.DefaultRelease)
}

func TestJDKsOwnLibrariesStartAfreshAtARestart(t *testing.T) {
	t.Parallel()
	classes := javatest.Compile(t, javatest.Testdata(t, "jni/jdk/Drawing.java"))
	got := javatest.Run(t, javatest.Binary(t), "--batch", "--ex", "continue", "--ex", "restart", "--ex", "continue", "-Djava.awt.headless=true", "-cp", classes, "Drawing")
	first, second := got.Stdout[:len(got.Stdout)/2], got.Stdout[len(got.Stdout)/2:]
	if first != second || !strings.HasSuffix(first, "exited with code 0.\n") {
		t.Errorf("the two runs differ: %+v", got)
	}
}

func checkDrawing(t *testing.T, release int) {
	jdk := javatest.JDK(t, release)
	args := []string{"-Djava.awt.headless=true", "-cp", javatest.Compile(t, javatest.Testdata(t, "jni/jdk/Drawing.java")), "Drawing"}
	want := javatest.Run(t, jdk.Tool("java"), args...)
	if want.ExitCode != 0 {
		t.Fatalf("HotSpot fails: %+v", want)
	}
	if got := run(t, append([]string{"--jdk", jdk.Home}, args...)...); got != want {
		t.Errorf("got\n%+v\nand HotSpot gives\n%+v", got, want)
	}
}

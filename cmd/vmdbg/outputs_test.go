package main_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

var outputFlags = []string{
	"run --record", "debug --batch --record", "hunt --runs 1 --record", "trace --out", "profile --out", "profile --flame", "profile --pprof",
}

const failing = `public class Main { public static void main(String[] args) { System.exit(3); } }`

func TestNoOutputFlagDestroysAFile(t *testing.T) {
	t.Parallel()
	class := javatest.ReadFile(t, javatest.CompileText(t, "Main.java", failing), "Main.class")
	jar := javatest.Files{"Main.class": class}.Jar(t)
	earlier := strings.Repeat("an earlier output\n", 1<<16)
	for _, flag := range outputFlags {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			files := javatest.Files{
				"Main.java": failing, "OLD.JAVA": failing, "Main.class": class, "copy": class, "lib.jar": jar, "app": "#!/bin/sh\n" + jar, "earlier": earlier,
			}
			files.Write(t, dir)
			if err := os.Symlink("Main.java", filepath.Join(dir, "link")); err != nil {
				t.Fatal(err)
			}
			files["link"] = failing
			run := func(args string) javatest.Result {
				return javatest.RunIn(t, dir, javatest.Binary(t), strings.Fields(flag+" "+args)...)
			}
			for args, want := range map[string]string{
				"Main.java 42":     "Main.java is a source file",
				"OLD.JAVA Main":    "OLD.JAVA is a source file",
				"link Main":        "link is a source file",
				"copy Main":        "copy is a class file",
				"lib.jar Main":     "lib.jar is a jar",
				"app -cp app Main": "app is on the class path",
				"earlier Mian":     "Could not find or load main class Mian",
			} {
				got := run(args)
				if got.ExitCode == 0 || !strings.Contains(got.Stderr, want) {
					t.Errorf("%s: got %+v, want a failure with %q", args, got, want)
				}
				if !maps.Equal(javatest.FilesIn(t, dir), files) {
					t.Fatalf("%s has changed a file", args)
				}
			}
			got := run("earlier Main")
			output := javatest.ReadFile(t, dir, "earlier")
			if output == "" || strings.Contains(output, "an earlier output") {
				t.Errorf("a program that launches has not replaced the earlier output: %+v", got)
			}
		})
	}
}

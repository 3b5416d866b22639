//go:build long

package main_test

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongTheArchiveStandsAlone(t *testing.T) {
	root, dir := javatest.Root(t), filepath.Join(t.TempDir(), "my downloads")
	succeed := func(program string, args ...string) string {
		t.Helper()
		r := javatest.RunIn(t, dir, program, args...)
		if r.ExitCode != 0 {
			t.Fatalf("%s %q: %+v", program, args, r)
		}
		return r.Stdout
	}
	classes := javatest.CompileText(t, "Launched.java", launchedProgram)
	javatest.Files{"app.jar": javatest.Files{"Launched.class": javatest.ReadFile(t, classes, "Launched.class"), "note": "from the jar"}.Jar(t, "Main-Class: Launched")}.Write(t, dir)
	name := "vmdbg-linux-" + runtime.GOARCH
	succeed(filepath.Join(root, ".ci", "dist"), ".", runtime.GOARCH)
	succeed("sha256sum", "--check", "SHA256SUMS")
	succeed("tar", "-xf", name+".tar.gz")

	binary := filepath.Join(dir, name, "vmdbg")
	if info, err := buildinfo.ReadFile(binary); err != nil || !strings.Contains(info.String(), "CGO_ENABLED=0") {
		t.Errorf("the build is %v (%v)", info, err)
	}
	if strings.Contains(javatest.ReadFile(t, binary), root+"/cmd/vmdbg") {
		t.Error("the binary knows where the checkout is")
	}
	if _, err := os.Stat(filepath.Join(dir, name, "docs", "tutorial.md")); err != nil {
		t.Error(err)
	}
	jdk := javatest.JDK(t, javatest.DefaultRelease)
	for args, want := range map[string]string{
		"version":                              `^vmdbg \S+, go.*\n(.*\n)?JDK ` + regexp.QuoteMeta(jdk.Version+" at "+jdk.Home),
		"demo --batch --ex list --ex continue": `(?s)int deposit = price.*Total: 133`,
		"run -jar app.jar read":                `^from the jar\n$`,
	} {
		// Nothing but a JDK and an empty home.
		got := succeed("env", append([]string{"-i", "HOME=" + t.TempDir(), "JAVA_HOME=" + jdk.Home, binary}, strings.Fields(args)...)...)
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("vmdbg %s printed\n%s", args, got)
		}
	}
}

//go:build long

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

const jacocoLibraries = "/usr/share/java/org.jacoco.core.jar:/usr/share/java/asm-all.jar"

// jacoco returns the option that starts JaCoCo's agent, and a function that reads what it has found for a class file.
func jacoco(t *testing.T) (option string, coverageOf func(classFile string) string) {
	jdk, dir := javatest.JDK(t, javatest.DefaultRelease), t.TempDir()
	javatest.RunIn(t, dir, jdk.Tool("jar"), "xf", "/usr/share/java/org.jacoco.agent.jar", "jacocoagent.jar")
	reader := javatest.CompileWith(t, jdk, []string{"-cp", jacocoLibraries}, javatest.Testdata(t, "agents/real/Coverage.java"))
	data := filepath.Join(dir, "jacoco.exec")
	return "-javaagent:" + filepath.Join(dir, "jacocoagent.jar") + "=destfile=" + data, func(classFile string) string {
		defer os.Remove(data)
		return javatest.Run(t, jdk.Tool("java"), "-cp", reader+":"+jacocoLibraries, "Coverage", data, classFile).Stdout
	}
}

func TestLongJaCoCoFindsJavasCoverageUnderMavenAndGradle(t *testing.T) {
	t.Parallel()
	dir := bankProject(t)
	agent, coverageOf := jacoco(t)
	mvn := maven(t, "test", "-Dtest=DepositTest", "-DargLine="+agent)
	wantParts(t, javatest.RunIn(t, dir, mvn[0], mvn[1:]...), 0, "BUILD SUCCESS")
	want := coverageOf(filepath.Join(dir, "target/classes/bank/Bank.class"))
	if !strings.Contains(want, "deposit Counter[0/") || strings.Contains(want, "withdraw Counter[0/") {
		t.Fatalf("under java the coverage is\n%s", want)
	}

	javatest.Files{"jacoco.gradle": fmt.Sprintf("allprojects { tasks.withType(Test).configureEach { jvmArgs %q } }", agent)}.Write(t, dir)
	gradle := []string{javatest.Tool(t, "gradle"), "--offline", "--no-daemon", "-g", t.TempDir(), "-I", "jacoco.gradle", "test", "--tests", "*DepositTest"}
	for classes, build := range map[string][]string{"target/classes": mvn, "build/classes/java/main": gradle} {
		debug := []string{"test", "--batch", "--ex", "break Bank.deposit", "--ex", "continue", "--ex", "locals", "--ex", "disasm", "--"}
		wantParts(t, javatest.RunIn(t, dir, javatest.Binary(t), slices.Concat(debug, build)...), 0, "(DepositTest.java:", "breakpoint 1 in Bank.deposit @6 (Bank.java:", "amount  int", "$jacocoData", "BUILD SUCCESS")
		if got := coverageOf(filepath.Join(dir, classes, "bank/Bank.class")); got != want {
			t.Errorf("%s: the coverage is\n%sand under java\n%s", build[0], got, want)
		}
	}
}

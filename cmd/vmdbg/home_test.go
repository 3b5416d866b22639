package main

import (
	"path/filepath"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

const respawning = `import java.util.*;
public class Respawn {
    public static void main(String[] args) throws Exception {
        System.out.println(args[0] + " on " + System.getProperty("java.vm.name"));
        if (args[0].equals("parent")) {
            var self = ProcessHandle.current().info();
            var words = new ArrayList<>(List.of(self.arguments().get()));
            words.set(words.size() - 1, "child");
            for (String java : List.of(self.command().get(), System.getProperty("java.home") + "/bin/java")) {
                var command = new ArrayList<>(words);
                command.add(0, java);
                if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) System.exit(1);
            }
        }
    }
}`

func TestAProgramThatStartsItselfGetsAJava(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Respawn.java", respawning)
	got := javatest.Run(t, javatest.Binary(t), "run", "--timeout", "2m", "-ea", "-cp", classes, "Respawn", "parent")
	wantParts(t, got, 0, "parent on vmdbg\nchild on OpenJDK 64-Bit Server VM\nchild on OpenJDK")
}

func TestHomePassesForAJDK(t *testing.T) {
	t.Parallel()
	jdk := javatest.JDK(t, javatest.DefaultRelease)
	dir := t.TempDir()
	home := filepath.Join(dir, "it's a JDK")
	java := filepath.Join(home, "bin", "java")
	wantParts(t, javatest.Run(t, javatest.Binary(t), "home", home, "--suspend"), 0, jdk.Version)
	wantParts(t, javatest.Run(t, javatest.Binary(t), "home", home, "--jdk", home, "--record", "my run"), 0, jdk.Version)

	if got, want := javatest.Run(t, java, "-cp", ".", "-version"), javatest.Run(t, jdk.Tool("java"), "-version"); got != want {
		t.Errorf("-version gives %+v, want %+v", got, want)
	}
	if javatest.ReadFile(t, home, "release") != javatest.ReadFile(t, jdk.Home, "release") {
		t.Error("the file release differs")
	}
	wantParts(t, javatest.Run(t, filepath.Join(home, "bin", "javac"), "-version"), 0, jdk.Version)

	classes := javatest.CompileText(t, "Respawn.java", respawning)
	wantParts(t, javatest.RunIn(t, dir, java, "-cp", classes, "Respawn", "-version"), 0, "-version on vmdbg")
	wantParts(t, javatest.RunIn(t, dir, java, "-cp", classes, "Respawn", "parent"), 0,
		"parent on vmdbg\nchild on vmdbg\nchild on vmdbg\n", "Another run is recording in my run")
	wantParts(t, javatest.RunIn(t, dir, javatest.Binary(t), "replay", "my run", "--batch", "--ex", "continue"), 0, "parent on vmdbg", "code 0")
}

func TestHomeRefusesBeforeItWrites(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	javatest.Files{"jdk/bin/java": "mine"}.Write(t, dir)
	wantParts(t, javatest.RunIn(t, dir, javatest.Binary(t), "home", "jdk"), 1, "is not empty")
	wantParts(t, javatest.RunIn(t, dir, javatest.Binary(t), "home", "new", "--on-hang", "panic"), 2, "--on-hang")
	wantParts(t, javatest.RunIn(t, dir, javatest.Binary(t), "home", "new", "Main"), 2, "no program")
	if files := javatest.FilesIn(t, dir); len(files) != 1 || files["jdk/bin/java"] != "mine" {
		t.Errorf("the folder now has %v", files)
	}
}

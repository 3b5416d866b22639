package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/vm/javatest"
)

func rareClasses(t *testing.T) string {
	return javatest.Compile(t, javatest.Glob(t, "hunt/rare/*.java")...)
}

func TestHuntPrintsACommandThatOpensTheRun(t *testing.T) {
	t.Parallel()
	classes := filepath.Join(t.TempDir(), "it's $HOME")
	if err := os.Symlink(rareClasses(t), classes); err != nil {
		t.Fatal(err)
	}
	got := javatest.Run(t, javatest.Binary(t), "hunt", "--runs=500", "-cp", classes, "--json", "--jobs", "2", "SeatSwap", "--runs", "a b")
	lines := strings.Split(strings.TrimSpace(got.Stdout), "\n")
	var found command.Found
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &found); err != nil || got.ExitCode != 1 || len(lines) != 2 ||
		!strings.HasPrefix(lines[0], `{"event":"hang"`) || !strings.HasPrefix(lines[1], `{"event":"found"`) {
		t.Fatalf("got %+v", got)
	}
	if found.Kind != "deadlock" || found.Runs != int64(found.Seed) || !strings.HasSuffix(found.Command, " SeatSwap --runs 'a b'") {
		t.Errorf("got %+v", found)
	}
	opened := javatest.Run(t, "/bin/sh", "-c", "printf 'break Cabin.admit\\ncontinue\\nstepi\\ndelete\\ncontinue\\n' | "+found.Command)
	if !strings.Contains(opened.Stdout, found.Summary) {
		t.Errorf("%s gave %+v, want %s", found.Command, opened, found.Summary)
	}
}

func TestHuntTakesItsSeedsAndRefusesNonsense(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"--seeds 10-19 --shard 2/4 FolderMove", 0, "No failure in 3 runs"},
		{"--seed 70 --runs 2 --json FolderMove", 0, `"firstSeed":70,"nextSeed":72}`},
		{"--runs 500 Heartbeat", 1, "exception: heartbeat dies of java.lang.NullPointerException"},
		{"--runs 1 Nowhere", 1, "Could not find or load main class Nowhere"},
		{"--seeds 9-3 FolderMove", 2, "a range such as"},
		{"--shard 0/4 FolderMove", 2, "such as 1/4"},
		{"--seeds 1-2 --shard 3/4 FolderMove", 2, "too few seeds"},
		{"--seeds 1-2 --seed 1 FolderMove", 2, "give one of them"},
		{"--for 10 FolderMove", 2, "a duration such as"},
	} {
		got := javatest.Run(t, javatest.Binary(t), append([]string{"hunt", "-cp", rareClasses(t)}, strings.Fields(c.args)...)...)
		if text := got.Stdout + got.Stderr; got.ExitCode != c.code || !strings.Contains(text, c.want) || strings.Contains(text, "receipt.pdf") {
			t.Errorf("%s: got %+v, want exit code %d and %q", c.args, got, c.code, c.want)
		}
	}
}

func TestSeededRunLinksEarlyWithoutATrace(t *testing.T) {
	t.Parallel()
	classes := t.TempDir()
	if err := os.CopyFS(classes, os.DirFS(javatest.Compile(t, javatest.Testdata(t, "seeded/Prelinked.java")))); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(classes, "Prelinked$Missing.class")); err != nil {
		t.Fatal(err)
	}
	want := javatest.Run(t, javatest.Binary(t), "run", "-cp", classes, "Prelinked")
	got := javatest.Run(t, javatest.Binary(t), "run", "--seed", "1", "-cp", classes, "Prelinked")
	if got != want || !strings.HasPrefix(got.Stdout, "main\nlinked\ninitialising Factory\n") || !strings.HasSuffix(got.Stdout, "Missing in main\n") {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

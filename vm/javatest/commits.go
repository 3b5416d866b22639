package javatest

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// ReleasedCommits lists the commits of vmdbg that have been released, oldest first. Today's code
// keeps all that each of them offered.
func ReleasedCommits() []string { return []string{"cdfd2ce"} }

// Checkout returns a folder with the files of a commit of the project. It is shared: do not write to it.
func Checkout(t T, commit string) string {
	t.Helper()
	found := RunIn(t, Root(t), "git", "rev-parse", "--verify", commit+"^{commit}")
	if found.ExitCode != 0 {
		t.Fatalf("commit %s is not in this clone's history; a shallow clone needs git fetch --unshallow\n%s", commit, found.Stderr)
	}
	hash := strings.TrimSpace(found.Stdout)
	return cached(t, []string{"checkout", hash}, func(dir string) {
		t.Helper()
		archive := filepath.Join(dir, "commit.tar")
		succeed(t, Root(t), "git", "archive", "--output", archive, hash)
		succeed(t, dir, "tar", "-xf", archive)
		check(t, os.Remove(archive))
	})
}

// BinaryOf returns the path of vmdbg as a commit has it, built with today's Go.
func BinaryOf(t T, commit string) string {
	t.Helper()
	source := Checkout(t, commit)
	dir := cached(t, []string{"binary", source, runtime.Version(), runtime.GOARCH}, func(dir string) {
		t.Helper()
		check(t, goBuild(source, filepath.Join(dir, "vmdbg")))
	})
	return filepath.Join(dir, "vmdbg")
}

func succeed(t T, dir, program string, args ...string) {
	t.Helper()
	result := RunIn(t, dir, program, args...)
	if result.ExitCode != 0 {
		t.Fatalf("%s %s failed:\n%s", program, strings.Join(args, " "), result.Stderr)
	}
}

package main

import (
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	layers := []string{"vm", "jit", "debugger", "ui", "cmd"}
	layerOf := func(pkg string) int {
		inside, ours := strings.CutPrefix(pkg, "example.com/vmdbg/")
		if top, _, _ := strings.Cut(inside, "/"); ours {
			return slices.Index(layers, top)
		}
		return -1
	}
	listing := javatest.RunIn(t, javatest.Root(t), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	if listing.ExitCode != 0 || !strings.Contains(listing.Stdout, "vmdbg/jit ") {
		t.Fatalf("go list: %+v", listing)
	}
	for line := range strings.Lines(listing.Stdout) {
		packages := strings.Fields(line)
		if layerOf(packages[0]) < 0 {
			t.Errorf("%s is in none of %v", packages[0], layers)
		}
		for _, imported := range packages[1:] {
			if layerOf(imported) > layerOf(packages[0]) {
				t.Errorf("%s imports %s", packages[0], imported)
			}
		}
	}
}

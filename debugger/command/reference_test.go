package command

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

var update = flag.Bool("update", false, "rewrite the reference page and the transcripts")

func TestReferenceIsCurrent(t *testing.T) {
	path := filepath.Join(javatest.Root(t), "docs", "commands.md")
	if *update {
		if err := os.WriteFile(path, []byte(Reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != Reference() {
		t.Errorf("%s is stale (%v): run go test ./debugger/command -run Reference -update", path, err)
	}
}

func TestNamesAreUnique(t *testing.T) {
	owners := map[string]string{}
	for _, c := range Table() {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			if owner, taken := owners[name]; taken {
				t.Errorf("%s names both %s and %s", name, owner, c.Name)
			}
			owners[name] = c.Name
		}
	}
}

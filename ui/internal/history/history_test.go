package history

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func TestOverlappingSessionsKeepAllLines(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", filepath.Join(t.TempDir(), "new state"))
	a, b := Open(DefaultPath()), Open(DefaultPath())
	a.Add("break Main.main")
	b.Add(" bt ")
	b.Add("bt")
	a.Add("")
	if got, want := Open(DefaultPath()).Lines(), []string{"break Main.main", "bt"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOldLinesAreForgotten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	h := Open(path)
	for i := range 2*limit + 1 {
		h.Add(fmt.Sprint("frame ", i))
	}
	for range 2 { // the first cuts the file
		if got := Open(path).Lines(); !slices.Equal(got, h.Lines()[limit+1:]) {
			t.Fatalf("got %d lines from %q", len(got), got[0])
		}
	}
}

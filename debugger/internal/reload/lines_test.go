package reload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestALineThatIsKeptIsFoundAgain(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var before, after []string
		for i, fate := range rapid.SliceOfN(rapid.SampledFrom([]string{"kept", "deleted", "inserted"}), 1, 30).Draw(t, "fates") {
			line := fmt.Sprint(fate, i)
			if fate != "inserted" {
				before = append(before, line)
			}
			if fate != "deleted" {
				after = append(after, "  "+line)
			}
		}
		for i, line := range before {
			if want := slices.Index(after, "  "+line) + 1; want > 0 && MoveLine(before, after, i+1) != want {
				t.Fatalf("%s is at %d, and not at %d", line, want, MoveLine(before, after, i+1))
			}
		}
	})
}

func TestAChangedLineStaysBetweenItsNeighbours(t *testing.T) {
	t.Parallel()
	for _, each := range []struct {
		before, after string
		line, want    int
	}{
		{"a b c", "new a B c", 2, 3},
		{"a b c d", "a d", 3, 2},
		{"a b", "A B", 2, 2},
	} {
		if got := MoveLine(strings.Fields(each.before), strings.Fields(each.after), each.line); got != each.want {
			t.Errorf("%+v: got %d", each, got)
		}
	}
}

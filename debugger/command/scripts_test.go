package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestSavedBreakpointsLoadAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	saved, own := filepath.Join(dir, "my breakpoints"), filepath.Join(dir, "own")
	if err := os.WriteFile(own, []byte("\ufeff\r\n  # mine\r\tsource "+own+"\r\n\r\n  print 6 * 7  \r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	archive := txtar.Parse([]byte("vmdbg: -Xint Keep\n-- Keep.java --\nclass Keep { static int n; public static void main(String[] a) { n++; } }\n-- transcript --\n"))
	got := replay(t, archive, prompt+strings.Join([]string{
		`tbreak --exit Keep.main --do 'print "a b"' --hit %2 if a.length == 0`, `break --log "n is {n}\t\"" --thread main Keep.java:1`,
		"catch --uncaught Error", "awatch Keep.n if $new > 0", "rwatch Keep.n", "disable 3",
		"breakpoints", "save " + saved, "delete", "source " + saved, "breakpoints", "save " + saved, "save " + own, "source " + own,
	}, "\n"+prompt)+"\n")
	answers := strings.Split(got, prompt)
	withoutIDs := func(listing string) (words []string) {
		for line := range strings.Lines(listing) {
			words = append(words, strings.Fields(line)[1:]...)
		}
		return words
	}
	if before, after := strings.Join(withoutIDs(answers[7]), " "), strings.Join(withoutIDs(answers[11]), " "); before != after || strings.Count(before, "hits") != 5 {
		t.Errorf("the breakpoints differ:\n%s", got)
	}
	for i, want := range map[int]string{12: "Saved 5 breakpoints", 13: "was not written by save", 14: "own:3: " + own + " runs itself"} {
		if !strings.Contains(answers[i], want) {
			t.Errorf("got %swant %s", answers[i], want)
		}
	}
	if !strings.HasSuffix(got, "\n42\n") {
		t.Errorf("the script did not go on:\n%s", answers[14])
	}
}

func TestPathsMayBeginWithATilde(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	if got := new(Interpreter).userPath("~/my breakpoints"); got != filepath.Join(home, "my breakpoints") {
		t.Errorf("the path is %s", got)
	}
}

func TestATextBlockIsOneCommand(t *testing.T) {
	var err error
	got := slices.Collect(Lines(strings.NewReader("input \"\"\"\nprint \"\"\"\r\n  a\r\n  \"\"\".length()\nbt"), &err))
	if want := []string{`input """`, "print \"\"\"\n  a\n  \"\"\".length()", "", "", "bt"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, error %v", got, err)
	}
}

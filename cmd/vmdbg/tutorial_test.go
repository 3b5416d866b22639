package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/vm/javatest"
)

// A lesson is a shell command on the tutorial's page, with what is typed at its prompt and what the page shows.
type lesson struct{ command, typed, shown string }

// TestTutorial saves the page's java blocks under the names in their first lines, and runs its console
// blocks. In what they show, … stands for any text within a line, and by itself for any lines.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(javatest.Root(t), "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	var lessons []*lesson
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
		switch kind, text := block[1], block[2]; kind {
		case "java":
			name, _, _ := strings.Cut(strings.TrimPrefix(text, "// "), "\n")
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		case "console":
			lessons = addLessons(lessons, text)
		default:
			t.Errorf("this block is not checked:\n%s", text)
		}
	}
	if len(lessons) == 0 {
		t.Fatal("the page has no commands")
	}
	path := "PATH=" + filepath.Dir(javatest.Binary(t)) + ":" + os.Getenv("PATH")
	for _, l := range lessons {
		t.Run(l.command, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, "sh", "-c", "exec "+l.command)
			cmd.Dir, cmd.Env, cmd.Stdin = dir, append(javatest.Env(t), path), strings.NewReader(l.typed)
			got, _ := cmd.CombinedOutput() // some lessons are about failures
			pattern := strings.NewReplacer("\n…\n", "\n(?:.*\n)*", "…", ".*").Replace("\n" + regexp.QuoteMeta(l.shown))
			if !regexp.MustCompile(`^` + pattern + `$`).MatchString("\n" + string(got)) {
				t.Errorf("it prints\n%s\nbut the page shows\n%s", got, l.shown)
			}
		})
	}
}

// addLessons reads a block, which may go on with the last one's session.
func addLessons(lessons []*lesson, block string) []*lesson {
	for line := range strings.Lines(block) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			lessons = append(lessons, &lesson{command: strings.TrimSpace(command)})
		} else if typed, ok := strings.CutPrefix(line, "(vmdbg) "); ok {
			lessons[len(lessons)-1].typed += typed
		} else {
			lessons[len(lessons)-1].shown += line
		}
	}
	return lessons
}

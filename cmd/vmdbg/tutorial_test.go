package main

import (
	"bufio"
	"context"
	"io"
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
type lesson struct {
	command, typed, shown string
	edit                  *edit // may be nil
}

// TestTutorial saves the page's java blocks under the names in their first lines, and runs its console
// blocks. A diff block changes a line of the last file in the middle of a session. In what they show, … stands for any text within a line, and by itself for any lines.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(javatest.Root(t), "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	var lessons []*lesson
	var lastFile string
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
		switch kind, text := block[1], block[2]; kind {
		case "java":
			name, _, _ := strings.Cut(strings.TrimPrefix(text, "// "), "\n")
			lastFile = filepath.Join(dir, name)
			if err := os.WriteFile(lastFile, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		case "console":
			lessons = addLessons(lessons, text)
		case "diff":
			l := lessons[len(lessons)-1]
			removed, added, _ := strings.Cut(strings.TrimSpace(text)[1:], "\n+")
			l.edit = &edit{file: lastFile, old: removed, new: added, shownBefore: l.shown, typedBefore: l.typed}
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
			cmd.Dir = dir
			cmd.Env = append(javatest.Env(t), path)
			if got := l.run(t, cmd); !shows(got, l.shown) {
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

// An edit replaces a line of a file, once the session has answered what was typed before.
type edit struct{ file, old, new, shownBefore, typedBefore string }

func shows(got, shown string) bool {
	pattern := strings.NewReplacer("\n…\n", "\n(?:.*\n)*", "…", ".*").Replace("\n" + regexp.QuoteMeta(shown))
	return regexp.MustCompile(`^` + pattern + `$`).MatchString("\n" + got)
}

// run returns what the command prints. It may fail, since some lessons are about failures.
func (l *lesson) run(t *testing.T, cmd *exec.Cmd) (got string) {
	input, _ := cmd.StdinPipe() // These fail only after Start.
	output, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines, typed := bufio.NewReader(output), l.typed
	if e := l.edit; e != nil {
		_, _ = io.WriteString(input, e.typedBefore)
		for err := error(nil); err == nil && !shows(got, e.shownBefore); {
			var line string
			line, err = lines.ReadString('\n')
			got += line
		}
		if err := os.WriteFile(e.file, []byte(strings.Replace(javatest.ReadFile(t, e.file), e.old, e.new, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		typed = strings.TrimPrefix(typed, e.typedBefore)
	}
	_, _ = io.WriteString(input, typed)
	_ = input.Close()
	rest, _ := io.ReadAll(lines)
	_ = cmd.Wait()
	return got + string(rest)
}

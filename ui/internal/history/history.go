// Package history keeps the command lines that the user typed, in one file that the screen and the
// prompt share. It is not offered as API.
package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// limit is how many lines are recalled. The file is cut back to that when it has twice as many.
const limit = 1000

// A History is a list of lines, oldest first. A file that cannot be read or written is no reason to
// stop debugging, so the lines then last for one session.
type History struct {
	path  string
	lines []string
}

// DefaultPath is the history file in the user's state folder, or "" for a user without a home.
func DefaultPath() string {
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "vmdbg", "history")
}

// Open reads a history file, which need not exist.
func Open(path string) *History {
	data, _ := os.ReadFile(path)
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	h := &History{path, lines[max(0, len(lines)-limit):]}
	if len(lines) > 2*limit {
		_ = os.WriteFile(path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	return h
}

// Lines returns the lines, oldest first.
func (h *History) Lines() []string { return slices.Clip(h.lines) }

// Add records a line, unless it is blank or repeats the last one. It appends to the file at once, so
// that sessions which overlap or are killed lose nothing.
func (h *History) Add(line string) {
	line = strings.TrimSpace(line)
	if line == "" || len(h.lines) > 0 && h.lines[len(h.lines)-1] == line {
		return
	}
	h.lines = append(h.lines, line)
	_ = os.MkdirAll(filepath.Dir(h.path), 0o700)
	if f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = f.WriteString(line + "\n")
		_ = f.Close()
	}
}

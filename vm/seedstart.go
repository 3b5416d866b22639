package vm

// A seed can be made to take effect later than at main, so that all that comes before is run once for all
// seeds. The place is recognised when one of its instructions is first resolved, which is the same moment in
// every tier and costs nothing afterwards.

import (
	"strconv"
	"strings"
)

// A seedStart is where a seed takes effect: in a method, or from a line of a file or class on.
type seedStart struct {
	class, method string
	line          int
}

// parseSeedStart reads Class.method, Class#method, File.java:42 or Class:42.
func parseSeedStart(location string) *seedStart {
	location, _, _ = strings.Cut(location, "(")
	if class, number, ok := strings.Cut(location, ":"); ok {
		line, _ := strconv.Atoi(number) // no line is 0
		return &seedStart{class: class[strings.LastIndexByte(class, '/')+1:], line: line}
	}
	split := strings.LastIndexAny(location, ".#")
	return &seedStart{class: location[:max(split, 0)], method: location[split+1:]}
}

func (s *seedStart) isAt(f Frame) bool {
	dotted := strings.NewReplacer("/", ".", "$", ".")
	inClass := s.class == "" || strings.HasSuffix("."+dotted.Replace(f.Method.Class.Name), "."+dotted.Replace(s.class))
	if s.method != "" {
		return f.Method.Name == s.method && inClass
	}
	if !inClass && f.Method.File.SourceFile != s.class || f.Line() < s.line {
		return false
	}
	for _, in := range f.Method.Decoded().Instrs {
		if f.Method.Code.LineAt(int(in.BCI)) == s.line {
			return true
		}
	}
	return false
}

// checkSeedStart ends the turn if the thread has come to where the seed takes effect.
func (t *Thread) checkSeedStart() {
	r := t.machine.seeded
	if top, _ := t.TopFrame(); r.start.isAt(top) {
		r.start = nil
		r.due = true
		t.machine.shortenTurn(-1)
	}
}

// SeedIsDue reports whether the program has come to Program.SeedFrom, and the seed takes effect with the next turn.
func (m *Machine) SeedIsDue() bool { return m.seeded != nil && m.seeded.due }

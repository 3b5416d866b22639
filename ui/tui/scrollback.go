package tui

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"
)

// The console's memory is bounded, however much the program prints.
const (
	maxBytes     = 256 << 10 // both of what waits for the screen and of what it keeps
	maxLines     = 10_000
	maxLineBytes = 4 << 10 // a longer line is broken
)

// An inbox takes output from any goroutine for the price of a copy. The screen empties it once a
// frame, and what it has no room for meanwhile is dropped, oldest first.
type inbox struct {
	mu      sync.Mutex
	text    []byte
	runs    []run
	dropped bool
}

// A run is a number of bytes in one role.
type run struct {
	role role
	size int
}

type inboxWriter struct {
	inbox *inbox
	role  role
}

func (w inboxWriter) Write(p []byte) (int, error) {
	in := w.inbox
	in.mu.Lock()
	defer in.mu.Unlock()
	kept := p[max(0, len(p)-2*maxBytes-1):]
	in.text = append(in.text, kept...)
	n := len(in.runs)
	if n > 0 && in.runs[n-1].role == w.role {
		in.runs[n-1].size += len(kept)
	} else {
		in.runs = append(in.runs, run{w.role, len(kept)})
	}
	if len(in.text) > 2*maxBytes {
		in.drop(len(in.text) - maxBytes)
	}
	return len(p), nil
}

func (in *inbox) drop(n int) {
	in.text = in.text[:copy(in.text, in.text[n:])]
	whole := 0
	for ; in.runs[whole].size <= n; whole++ {
		n -= in.runs[whole].size
	}
	in.runs = in.runs[:copy(in.runs, in.runs[whole:])]
	in.runs[0].size -= n
	in.dropped = true
}

// emptyInto moves what has arrived to a scrollback.
func (in *inbox) emptyInto(s *scrollback) {
	in.mu.Lock()
	text := bytes.Clone(in.text)
	runs := in.runs
	dropped := in.dropped
	in.text = in.text[:0]
	in.runs = nil
	in.dropped = false
	in.mu.Unlock()
	if dropped {
		s.forget(len(s.entries))
	}
	for _, r := range runs {
		s.write(r.role, string(text[:r.size]))
		text = text[r.size:]
	}
}

// A scrollback is the console's latest lines, and the rows that they wrap to.
type scrollback struct {
	entries []entry
	size    int
	open    bool // the last entry has not had its line break

	width     int
	rows      []line // of the first wrapped entries
	wrapped   int
	forgotten int // rows, since the pane last asked
}

type entry struct {
	role role
	text string
	rows int
}

// write adds output that may end in the middle of a line, or of a character.
func (s *scrollback) write(r role, text string) {
	for text != "" {
		n := len(s.entries)
		if s.open && s.entries[n-1].role == r {
			text = s.removeLast() + text
		}
		var part string
		part, text, s.open = cutLine(text)
		s.entries = append(s.entries, entry{role: r, text: part})
		s.size += len(part)
		for s.size > maxBytes || len(s.entries) > maxLines {
			s.forget(1)
		}
	}
}

func cutLine(text string) (first, rest string, open bool) {
	first, rest, ended := strings.Cut(text[:min(len(text), maxLineBytes+1)], "\n")
	switch {
	case ended:
		return first, text[len(first)+1:], false
	case len(first) <= maxLineBytes:
		return first, rest, true
	}
	end := maxLineBytes
	for end > maxLineBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], text[end:], false
}

// say adds whole lines of the debugger's own.
func (s *scrollback) say(r role, text string) {
	s.open = false
	s.write(r, text+"\n")
}

func (s *scrollback) removeLast() string {
	n := len(s.entries) - 1
	e := s.entries[n]
	if s.wrapped > n {
		s.wrapped = n
		s.rows = s.rows[:len(s.rows)-e.rows]
	}
	s.entries = s.entries[:n]
	s.size = s.size - len(e.text)
	return e.text
}

func (s *scrollback) forget(n int) {
	for _, e := range s.entries[:n] {
		s.size -= len(e.text)
		if s.wrapped > 0 {
			clear(s.rows[:e.rows])
			s.wrapped, s.rows, s.forgotten = s.wrapped-1, s.rows[e.rows:], s.forgotten+e.rows
		}
	}
	clear(s.entries[:n])
	s.entries = s.entries[n:]
	s.open = s.open && len(s.entries) > 0
}

// wrap brings the rows up to date for a width.
func (s *scrollback) wrap(width int) {
	width = max(width, 2)
	if width != s.width {
		s.width = width
		s.rows = nil
		s.wrapped = 0
	}
	for ; s.wrapped < len(s.entries); s.wrapped++ {
		e := &s.entries[s.wrapped]
		before := len(s.rows)
		s.rows = appendWrapped(s.rows, e.role, e.visible(), width)
		e.rows = len(s.rows) - before
	}
}

// visible is the entry's text after the last carriage return, which is how progress bars redraw.
func (e entry) visible() string {
	text := strings.TrimRight(e.text, "\r")
	return expandTabs(text[strings.LastIndexByte(text, '\r')+1:], 8)
}

func appendWrapped(rows []line, r role, text string, width int) []line {
	whole := styled(r, text)
	if whole.width() <= width {
		return append(rows, whole)
	}
	for rest := whole[0].text; rest != ""; {
		end := wrapPoint(rest, width)
		rows = append(rows, styled(r, rest[:end]))
		rest = rest[end:]
	}
	return rows
}

// wrapPoint is how many bytes of text go on a row, which ends after a space if there is one near.
func wrapPoint(text string, width int) int {
	end := min(width, len(text))
	if !isPrintableASCII(text[:min(end+1, len(text))]) {
		end = bytesWithin(text, width)
	}
	space := strings.LastIndexByte(text[:end], ' ')
	if end < len(text) && space > end*2/3 {
		return space + 1
	}
	return end
}

// String is the text, escaped.
func (s *scrollback) String() string {
	var b strings.Builder
	for _, e := range s.entries {
		b.WriteString(styled(e.role, e.visible()).String() + "\n")
	}
	return b.String()
}

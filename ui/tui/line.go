package tui

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/vmdbg/debugger"
)

// A line is one row of styled text. All text enters through add, which escapes it, so nothing that
// the program names, holds or prints can reach the terminal as a command.
type line []span

type span struct {
	text  string
	width int
	role  role
	shade shade
}

func styled(r role, text string) line { return line(nil).add(r, text) }

func (l line) add(r role, text string) line {
	if text == "" {
		return l
	}
	if isPrintableASCII(text) {
		return append(l, span{text: text, width: len(text), role: r})
	}
	text = debugger.Escape(text)
	return append(l, span{text: text, width: ansi.StringWidth(text), role: r})
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func (l line) join(more line) line { return append(l, more...) }

// rule adds n copies of a character that is one cell wide.
func (l line) rule(r role, char string, n int) line {
	if n <= 0 {
		return l
	}
	return append(l, span{text: strings.Repeat(char, n), width: n, role: r})
}

// padTo adds spaces until the line is at least that wide.
func (l line) padTo(width int) line { return l.rule(plain, " ", width-l.width()) }

func (l line) width() int {
	total := 0
	for _, s := range l {
		total += s.width
	}
	return total
}

func (l line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// cut returns the columns from up to to. Half of a wide character becomes a space.
func (l line) cut(from, to int) line {
	var out line
	for _, s := range l {
		lo, hi := max(from, 0), min(to, s.width)
		if lo < hi {
			out = append(out, s.cut(lo, hi))
		}
		from = from - s.width
		to = to - s.width
	}
	return out
}

func (s span) cut(from, to int) span {
	switch {
	case to-from == s.width:
	case isPrintableASCII(s.text):
		s.text = s.text[from:to]
	default:
		var b strings.Builder
		for at, rest := 0, s.text; rest != "" && at < to; {
			cluster, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			if at >= from && at+width <= to {
				b.WriteString(cluster)
			} else {
				b.WriteString(strings.Repeat(" ", max(0, min(at+width, to)-max(at, from))))
			}
			at = at + width
			rest = rest[len(cluster):]
		}
		s.text = b.String()
	}
	s.width = to - from
	return s
}

// clip shortens a line that is wider than width, ending it with an ellipsis.
func (l line) clip(width int) line {
	switch {
	case l.width() <= width:
		return l
	case width <= 0:
		return nil
	}
	return l.cut(0, width-1).add(muted, "…")
}

// fit makes the line exactly that wide.
func (l line) fit(width int) line { return l.clip(width).padTo(width) }

// spread puts left and right at the two ends of a row. If they do not both fit, left gives way.
func spread(left, right line, width int) line {
	right = right.clip(width)
	return left.clip(width - right.width() - 1).padTo(width - right.width()).join(right)
}

// shaded returns a copy with a background.
func (l line) shaded(sh shade) line {
	out := append(line(nil), l...)
	for i := range out {
		out[i].shade = sh
	}
	return out
}

// restyled returns a copy in which the columns from up to to have another role.
func (l line) restyled(from, to int, r role) line {
	middle := l.cut(from, to)
	for i := range middle {
		middle[i].role = r
	}
	return l.cut(0, from).join(middle).join(l.cut(to, l.width()))
}

// marked highlights the places where a line has the lower-case text wanted, in any case.
func (l line) marked(wanted string) line {
	if wanted == "" {
		return l
	}
	text := strings.ToLower(l.String())
	width := ansi.StringWidth(wanted)
	for column := 0; ; column += width {
		before, after, found := strings.Cut(text, wanted)
		if !found {
			return l
		}
		column += ansi.StringWidth(before)
		l = l.restyled(column, column+width, match)
		text = after
	}
}

// render writes the line with a theme's escape sequences.
func (l line) render(b *strings.Builder, t *theme) {
	active, column := "", 0
	for _, s := range l {
		start := t.starts[s.role][s.shade]
		if start != active {
			if active != "" {
				b.WriteString(ansi.ResetStyle)
			}
			b.WriteString(start)
			active = start
		}
		b.WriteString(s.text)
		column += s.width
		// Terminals disagree on the width of emoji and of joined scripts. Saying where the next span
		// starts keeps any disagreement inside this one.
		if len(s.text) != s.width && strings.ContainsFunc(s.text, hasDisputedWidth) {
			b.WriteString("\x1b[" + strconv.Itoa(column+1) + "G")
		}
	}
	if active != "" {
		b.WriteString(ansi.ResetStyle)
	}
}

// hasDisputedWidth is false for Latin letters and for the punctuation and shapes that frame the panes.
func hasDisputedWidth(r rune) bool { return r >= 0x300 && (r < 0x2000 || r > 0x25ff) }

// expandTabs replaces tabs with spaces up to the next multiple of stop.
func expandTabs(text string, stop int) string {
	if !strings.Contains(text, "\t") {
		return text
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "\t")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		b.WriteString(strings.Repeat(" ", stop-styled(plain, before).width()%stop))
		text = after
	}
}

// bytesWithin is the length of the longest start of text that fits in width, but at least one character.
func bytesWithin(text string, width int) int {
	end := 0
	for end < len(text) {
		cluster, cells := ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
		width -= cells
		if width < 0 && end > 0 {
			break
		}
		end += len(cluster)
	}
	return end
}

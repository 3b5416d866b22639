package command

import (
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"example.com/vmdbg/debugger"
)

// Done is the result of a command that has only a sentence to say.
type Done struct {
	Message string `json:"message"`
}

// Text is the sentence.
func (d Done) Text() string { return debugger.Escape(d.Message) }

func done(format string, args ...any) (Result, error) { return Done{fmt.Sprintf(format, args...)}, nil }

// columns lays rows out under one another, escaping each cell.
type columns struct{ rows strings.Builder }

func (c *columns) add(cells ...any) {
	for _, cell := range cells {
		c.rows.WriteString(debugger.Escape(fmt.Sprint(cell)) + "\t")
	}
	c.rows.WriteByte('\n')
}

// or returns the rows, or the given text if there are none.
func (c *columns) or(empty string) string {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	_, _ = w.Write([]byte(strings.ReplaceAll(c.rows.String(), "\t", "\v"))) // only such cells are discarded
	_ = w.Flush()
	var lines []string
	for line := range strings.Lines(aligned.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	if lines == nil {
		return empty
	}
	return strings.Join(lines, "\n")
}

// escapeLines is Escape for text whose line breaks and tabs are layout.
func escapeLines(text string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(text, "\n\t")
		if i < 0 {
			return b.String() + debugger.Escape(text)
		}
		b.WriteString(debugger.Escape(strings.TrimSuffix(text[:i], "\r")))
		b.WriteByte(text[i])
		text = text[i+1:]
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Plural counts a regular noun, as in "1 frame" and "2 frames".
func Plural(n int, noun string) string { return fmt.Sprintf("%d %s%s", n, noun, when(n != 1, "s")) }

// orEmpty makes a list that has no items marshal as [] rather than null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// position is a method and a bytecode in it, such as Steps.main @12.
func position(m debugger.Method, bci int) string {
	return m.Short() + when(bci >= 0, fmt.Sprintf(" @%d", bci))
}

// fileAndLine is such as Steps.java:42, or "" if the frame has no line.
func fileAndLine(f debugger.Frame) string {
	return when(f.Line >= 0, when(f.File != "", f.File+":")+when(f.File == "", "line ")+fmt.Sprint(f.Line))
}

// cFunction names a function of a JNI library, if there is one.
func cFunction(library, symbol string) string {
	return symbol + when(library != "", " in "+filepath.Base(library))
}

// describe is a frame in a sentence.
func describe(f debugger.Frame) string {
	where := position(f.Method, f.BCI)
	if f.Inline != nil {
		where = f.Inline.Function + ", inlined in " + where
	}
	return fmt.Sprintf("%s (%s%s)", where, when(f.Line >= 0 || f.Symbol != "", fileAndLine(f)+cFunction(f.Library, f.Symbol)+", "), f.Kind)
}

// gutter marks a line of a listing with its breakpoint, and with an arrow if it is the current one.
func gutter(mark debugger.Mark, current bool) string {
	g := []byte("  ")
	if mark.Enabled {
		g[0] = '*'
	} else if mark.ID != 0 {
		g[0] = 'o'
	}
	if current {
		g[1] = '>'
	}
	return string(g)
}

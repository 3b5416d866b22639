package tui

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"
)

// awkwardText mixes plain text with escape sequences, wide and combining characters and stray bytes.
func awkwardText() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		"a", "word ", "\t", "\n", "\r", "\r\n", "\x1b[2J", "\x1b]0;title\a", "\u009b31m", "\x9b", "\xe6\x97", "\x00",
		"日本語", "e\u0301", "🙂", "\u202e", "│", strings.Repeat("x", 50),
	})
	return rapid.Map(rapid.SliceOfN(piece, 0, 20), func(pieces []string) string { return strings.Join(pieces, "") })
}

var ownSequences = regexp.MustCompile("\x1b\\[[0-9;]*[mG]")

// checkRow fails unless a rendered row is that wide and holds no commands but the screen's own.
func checkRow(t rapid.TB, rendered string, width int) {
	t.Helper()
	text := ownSequences.ReplaceAllString(rendered, "")
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }) {
		t.Fatalf("%q is not plain text", text)
	}
	if got := ansi.StringWidth(text); got != width {
		t.Fatalf("%q is %d wide, not %d", text, got, width)
	}
}

func TestLinesAreTextOfTheRightWidth(t *testing.T) {
	colors := newTheme(termenv.TrueColor, true)
	rapid.Check(t, func(t *rapid.T) {
		l := styled(plain, awkwardText().Draw(t, "first")).add(bad, awkwardText().Draw(t, "second")).marked("本")
		from := rapid.IntRange(0, 30).Draw(t, "from")
		width := rapid.IntRange(0, 90).Draw(t, "width")
		var b strings.Builder
		l.cut(from, l.width()).fit(width).render(&b, colors)
		checkRow(t, b.String(), width)
	})
}

func TestThemeWithoutColourStillMarksTheCursor(t *testing.T) {
	plainTheme := newTheme(termenv.Ascii, true)
	attributesOnly := regexp.MustCompile("^(\x1b\\[[1-7](;[1-7])*m)?$")
	for r, starts := range plainTheme.starts {
		for _, start := range starts {
			if !attributesOnly.MatchString(start) {
				t.Errorf("role %d starts with %q", r, start)
			}
		}
	}
	if plainTheme.starts[plain][cursorShade] == "" || plainTheme.starts[changed][unshaded] == "" {
		t.Error("the cursor or a change looks like anything else")
	}
}

func TestSyntaxColours(t *testing.T) {
	h := newHighlighter(newLexer("Main.java"), []string{
		`/* open`, `int */ return f("/*", '"', 0x1F); // "`, `String s = """`, `  class \""" `, `""" + MAX_SIZE;`,
	})
	for _, want := range []struct {
		line int
		text string
		role role
	}{
		{4, "MAX_SIZE", number}, {4, `"""`, literal}, {3, `  class \""" `, literal}, {2, "String", typeName},
		{1, "int */", comment}, {1, "return", keyword}, {1, "f", function}, {1, `"/*"`, literal}, {1, "0x1F", number}, {1, `// "`, comment},
	} {
		found := false
		for _, s := range h.line(want.line) {
			found = found || s.text == want.text && s.role == want.role
		}
		if !found || h.line(want.line).String() != h.lines[want.line] {
			t.Errorf("line %d lacks %q in role %d: %v", want.line, want.text, want.role, []span(h.line(want.line)))
		}
	}
}

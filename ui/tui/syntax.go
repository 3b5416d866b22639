package tui

import (
	"strings"

	"github.com/alecthomas/chroma/v2"
)

// The states in which a line of source can begin.
const (
	inCode      = "root"
	inComment   = "comment"
	inTextBlock = "textblock"
)

// maxLexed is how much of a line gets colours.
const maxLexed = 400

// newLexer makes a lexer for Java or Kotlin that works a line at a time, so that only visible lines are lexed.
// Importing chroma's own collection would load some 270 lexers at the start of every subcommand.
func newLexer(file string) chroma.Lexer {
	words := func(list string) string { return chroma.Words(`\b`, `\b`, strings.Fields(list)...) }
	keywords := `abstract assert break case catch class continue default do else enum extends
		final finally for if implements import instanceof interface native new package permits
		private protected public record return sealed static strictfp super switch synchronized
		this throw throws transient try volatile while`
	if strings.HasSuffix(file, ".kt") {
		keywords = `abstract as break by catch class companion const continue do else enum finally for fun if import in
			inline interface internal is lateinit object open override package private protected public return sealed
			super suspend this throw try typealias val when while`
	}
	return chroma.MustNewLexer(&chroma.Config{Name: "Java"}, func() chroma.Rules {
		return chroma.Rules{
			inCode: {
				{Pattern: `[\s(){}\[\];,]+`, Type: chroma.Text},
				{Pattern: `//.*|/\*.*?\*/|/\*.*`, Type: chroma.Comment},
				{Pattern: `""".*|"(\\.|[^"\\])*"?|'(\\.|[^'\\])+'`, Type: chroma.String},
				{Pattern: `\d[\w.]*`, Type: chroma.Number},
				{Pattern: `@\w+`, Type: chroma.NameDecorator},
				{Pattern: words(`true false null`), Type: chroma.Number},
				{Pattern: words(`boolean byte char double float int long short void var`), Type: chroma.NameClass},
				{Pattern: words(keywords), Type: chroma.Keyword},
				{Pattern: `[A-Z][A-Z\d_]+\b`, Type: chroma.Number},
				{Pattern: `[A-Z][\w$]*`, Type: chroma.NameClass},
				{Pattern: `[\w$]+(?=\()`, Type: chroma.NameFunction},
				{Pattern: `[\w$]+|.`, Type: chroma.Text},
			},
			inComment: {
				{Pattern: `.*?\*/`, Type: chroma.Comment, Mutator: chroma.Push(inCode)},
				{Pattern: `.+`, Type: chroma.Comment},
			},
			inTextBlock: {
				{Pattern: `(\\.|[^\\])*?"""`, Type: chroma.String, Mutator: chroma.Push(inCode)},
				{Pattern: `.+`, Type: chroma.String},
			},
		}
	})
}

var tokenRoles = map[chroma.TokenType]role{
	chroma.Comment: comment, chroma.String: literal, chroma.Number: number, chroma.Keyword: keyword,
	chroma.NameClass: typeName, chroma.NameFunction: function, chroma.NameDecorator: warning,
}

// A highlighter colours the lines of one file as they are asked for.
type highlighter struct {
	lexer   chroma.Lexer
	lines   []string
	states  []string // at the start of each line, as far as is known
	colored map[int]line
}

func newHighlighter(lexer chroma.Lexer, lines []string) *highlighter {
	return &highlighter{lexer, lines, []string{inCode}, map[int]line{}}
}

func (h *highlighter) line(i int) line {
	if l, ok := h.colored[i]; ok {
		return l
	}
	for n := len(h.states); n <= i; n++ {
		h.states = append(h.states, stateAfter(h.states[n-1], h.lines[n-1]))
	}
	text := expandTabs(strings.TrimRight(h.lines[i], "\r"), 4)
	end := bytesWithin(text, maxLexed)
	var l line
	if tokens, err := h.lexer.Tokenise(&chroma.TokeniseOptions{State: h.states[i]}, text[:end]); err == nil {
		for _, token := range tokens.Tokens() {
			l = l.add(tokenRoles[token.Type], token.Value)
		}
		text = text[end:]
	}
	l = l.add(plain, text)
	h.colored[i] = l[:len(l):len(l)]
	return h.colored[i]
}

// stateAfter follows comments and text blocks through a line, far faster than the lexer would.
func stateAfter(state, text string) string {
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch {
		case state == inComment:
			if strings.HasPrefix(rest, "*/") {
				state = inCode
				i = i + 1
			}
		case rest[0] == '\\':
			i++
		case strings.HasPrefix(rest, `"""`) && state == inCode:
			state = inTextBlock
			i = i + 2
		case strings.HasPrefix(rest, `"""`):
			state = inCode
			i = i + 2
		case state == inTextBlock:
		case strings.HasPrefix(rest, "//"):
			return inCode
		case strings.HasPrefix(rest, "/*"):
			state = inComment
			i = i + 1
		case rest[0] == '"' || rest[0] == '\'':
			for i++; i < len(text) && text[i] != rest[0]; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
	}
	return state
}

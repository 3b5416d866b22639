package tui

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/chroma/v2"

	"example.com/vmdbg/debugger"
)

type sourcePane struct {
	*codeGroup
	view
	lexer    chroma.Lexer
	language string // the lexer's, as a file's extension
	colors   *highlighter
}

func (p *sourcePane) file() debugger.Source {
	if p.place.code == nil {
		return debugger.Source{}
	}
	return p.place.code.source
}

func (p *sourcePane) len() int { return len(p.file().Lines) }

func (p *sourcePane) text(i int) string { return p.file().Lines[i] }

func (p *sourcePane) caption() caption {
	c := caption{title: cmp.Or(p.file().Name, "Source"), empty: p.absence()}
	if code := p.place.code; code != nil {
		c.empty, c.detail = code.noSource, code.method.Short()
		if p.place.inC != nil {
			c.detail = p.place.inC.Name()
		}
		if p.place.frame != nil && !p.place.stands() && !p.stale {
			c.note = "browsing; . goes back to the frame"
		}
	}
	return c
}

func (p *sourcePane) row(i, width int) row {
	const roomy = 72
	file := p.file()
	language := path.Ext(file.Name)
	if p.lexer == nil || language != p.language {
		p.lexer = newLexer(file.Name)
		p.language = language
	}
	if p.colors == nil || &p.colors.lines[0] != &file.Lines[0] {
		p.colors = newHighlighter(p.lexer, file.Lines)
	}
	here := p.standingBCI() >= 0 && p.place.frame.Line == i+1 || p.standingInC() != nil && p.place.inC.Line == i+1
	numberRole := muted
	text := p.colors.line(i)
	if width < roomy { // half the indentation shows the structure as well
		whole := text.String()
		text = text.cut((len(whole)-len(strings.TrimLeft(whole, " ")))/2, text.width())
	}
	if here {
		numberRole, text = current, text.join(p.inlineValues(file.Lines[i]))
	}
	gutter := markGlyph(file.Breakpoints[i+1]).add(numberRole, fmt.Sprintf("%*d ", digits(len(file.Lines))+1, i+1))
	return row{gutter.join(pointer(here)).add(plain, " "), text, shadeIf(here, currentShade)}
}

// inlineValues shows the locals that a line mentions.
func (p *sourcePane) inlineValues(text string) line {
	const longest = 28
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' })
	var l line
	for _, v := range p.place.locals {
		if v.level == 0 && v.Name != "this" && slices.Contains(words, v.Name) {
			shown := v.String()
			if len(shown) > longest {
				shown, _ = v.parts()
			}
			l = l.add(comment, "  "+v.Name+": ").join(styled(comment, shown).clip(longest))
		}
	}
	return l
}

// showDeclaration looks for a method without a body, for which a class file names no line.
func (p *sourcePane) showDeclaration(name string) {
	declares := regexp.MustCompile(`^[^*/=]*[\w>\]] +` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `\([^{]*$`)
	p.moveTo(slices.IndexFunc(p.file().Lines, func(text string) bool {
		return declares.MatchString(text) && !strings.Contains(text, "return ")
	}))
}

// shows reports whether an instruction comes from the pane's file.
func (p *sourcePane) shows(in debugger.Instruction) bool {
	return in.File == p.file().Name || in.File == "" && !p.file().Inlined
}

func (p *sourcePane) moved() {
	if i := slices.IndexFunc(p.instructions(), func(in debugger.Instruction) bool { return p.shows(in) && in.Line == p.cursor+1 }); i >= 0 {
		p.bytecode.moveTo(i)
		p.machine.follow(p.instructions()[i].BCI)
	}
}

func (p *sourcePane) press(a action) request {
	if p.len() == 0 {
		return nil
	}
	if c := p.place.inC; c != nil {
		return atLocation(a, fmt.Sprintf("%s:%d", c.Path, p.cursor+1), p.file().Breakpoints[p.cursor+1])
	}
	class := p.place.code.method.Class
	folder := strings.ReplaceAll(class[:strings.LastIndexByte(class, '.')+1], ".", "/")
	if p.file().Inlined {
		folder = ""
	}
	return atLocation(a, fmt.Sprintf("%s%s:%d", folder, p.file().Name, p.cursor+1), p.file().Breakpoints[p.cursor+1])
}

package tui

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"example.com/vmdbg/debugger"
)

type bytecodePane struct {
	*codeGroup
	view
}

func (p *bytecodePane) len() int { return len(p.instructions()) }

func (p *bytecodePane) text(i int) string {
	return p.instructions()[i].Op + " " + p.instructions()[i].Operands
}

func (p *bytecodePane) atCursor() debugger.Instruction {
	if p.cursor >= p.len() {
		return debugger.Instruction{BCI: -1}
	}
	return p.instructions()[p.cursor]
}

func (p *bytecodePane) cursorBCI() int { return p.atCursor().BCI }

func (p *bytecodePane) caption() caption {
	c := caption{title: "Bytecode", empty: cmp.Or(p.absence(), "A native or abstract method has no bytecode.")}
	if p.place.code != nil {
		c.detail = p.place.code.method.Short()
	}
	in := p.atCursor()
	if in.Meaning != "" {
		c.note = in.Op + ": " + in.Meaning
	}
	return c
}

func (p *bytecodePane) row(i, width int) row {
	const roomy, opWidth = 32, 14
	code := p.instructions()
	in := code[i]
	here := in.BCI == p.standingBCI()
	indexRole := muted
	if here {
		indexRole = current
	}
	gutter := markGlyph(in.Breakpoint).join(pointer(here)).add(indexRole, fmt.Sprintf("%*d ", digits(code[len(code)-1].BCI), in.BCI))
	text := styled(opRole(in), in.Op).add(plain, " ")
	if width >= roomy {
		gutter, text = gutter.join(p.place.code.arrows.margin(i)), text.padTo(opWidth)
	}
	operands := in.Operands
	r := operandRole(in)
	switch {
	case r == plain:
		operands = strings.Trim(operands, "()")
	case r == typeName && gutter.width()+text.width()+len(operands) > width:
		operands = withoutPackages(operands)
	}
	return row{gutter, text.add(r, operands), shadeIf(here, currentShade)}
}

var packageName = regexp.MustCompile(`\b(?:[a-z][a-z0-9_]*\.)+([A-Z])`)

func withoutPackages(text string) string { return packageName.ReplaceAllString(text, "$1") }

func opRole(in debugger.Instruction) role {
	switch {
	case len(in.Targets) > 0 || strings.HasSuffix(in.Op, "return") || in.Op == "athrow":
		return keyword
	case strings.HasPrefix(in.Op, "invoke"):
		return function
	}
	return plain
}

func operandRole(in debugger.Instruction) role {
	switch {
	case len(in.Targets) > 0:
		return keyword
	case strings.HasPrefix(in.Operands, `"`):
		return literal
	case strings.HasPrefix(in.Operands, "("): // a local's name
		return plain
	case strings.IndexAny(in.Operands, "-0123456789") == 0:
		return number
	}
	return typeName
}

func (p *bytecodePane) follow(bci int) {
	i, _ := indexOfBCI(p.instructions(), bci)
	p.moveTo(i)
}

func (p *bytecodePane) moved() {
	p.followInSource()
	p.machine.follow(p.cursorBCI())
}

func (p *bytecodePane) followInSource() {
	in := p.atCursor()
	if in.Line > 0 && p.source.shows(in) {
		p.source.moveTo(in.Line - 1)
	}
}

func (p *bytecodePane) press(a action) request {
	in := p.atCursor()
	if a == open && len(in.Targets) > 0 {
		return func(*model) { p.goTo(in.Targets[0]) }
	}
	return p.atBCI(a, p.cursorBCI())
}

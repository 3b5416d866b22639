package tui

import (
	"fmt"
	"strings"

	"example.com/vmdbg/debugger"
)

// childrenPage is how many children unfolding shows at first.
const childrenPage = 100

// A valuesPane is the locals or the operand stack of a place, as a tree.
type valuesPane struct {
	view
	title, empty string
	pick         func(*snapshot) (place, []valueRow)

	rows                 []valueRow
	nameWidth, typeWidth int
	primitiveWidth       int
	pin                  pin
	runs                 int
	// now and before hold the frame's values at this stop and at the one before, by path.
	now, before map[string]string
}

func newLocalsPane(pick func(*snapshot) place) *valuesPane {
	return &valuesPane{title: "Locals", empty: "none in scope", pick: func(s *snapshot) (place, []valueRow) { return pick(s), pick(s).locals }}
}

func newOperandsPane(pick func(*snapshot) place) *valuesPane {
	return &valuesPane{title: "Operand stack", empty: "empty", pick: func(s *snapshot) (place, []valueRow) { return pick(s), pick(s).operands }}
}

func (p *valuesPane) show(s *snapshot) {
	at, rows := p.pick(s)
	switch {
	case at.pin != p.pin:
		p.before = nil
		p.view = view{}
	case s.runs != p.runs || p.before == nil:
		p.before = p.now
	}
	p.rows = rows
	p.pin = at.pin
	p.runs = s.runs
	p.now = make(map[string]string, len(rows))
	p.nameWidth = 0
	p.typeWidth = 0
	p.primitiveWidth = 0
	for _, r := range rows {
		if r.more == 0 {
			p.now[r.path] = r.String()
			p.nameWidth = max(p.nameWidth, 2*r.level+styled(plain, r.Name).width())
			p.typeWidth = max(p.typeWidth, len(r.shownType()))
			if r.isPrimitive() {
				p.primitiveWidth = max(p.primitiveWidth, len(r.Type))
			}
		}
	}
}

// isChanged does not hold for children that have only just been unfolded.
func (p *valuesPane) isChanged(r valueRow) bool {
	old, known := p.before[r.path]
	return p.before != nil && old != p.now[r.path] && (known || r.level == 0)
}

func (r valueRow) isPrimitive() bool { return r.Object == 0 && r.Text != "null" }

// shownType is the type without its package.
func (r valueRow) shownType() string { return r.Type[strings.LastIndexByte(r.Type, '.')+1:] }

func (p *valuesPane) len() int { return len(p.rows) }

func (p *valuesPane) caption() caption {
	c := caption{title: p.title, empty: p.empty}
	if p.pin == (pin{}) {
		c.empty = ""
	}
	return c
}

func (p *valuesPane) row(i, width int) row {
	const roomy = 60
	r := p.rows[i]
	text := line(nil).rule(plain, " ", 2*r.level)
	switch {
	case r.problem != "":
		return row{styled(plain, " "), text.add(muted, r.problem), unshaded}
	case r.more > 0:
		return row{styled(plain, " "), text.add(muted, fmt.Sprintf(" … %d more", r.more)), unshaded}
	case r.unfolded:
		text = text.add(accent, "▾")
	case r.Children > 0:
		text = text.add(accent, "▸")
	default:
		text = text.add(plain, " ")
	}
	text = text.add(plain, r.Name).padTo(1+min(p.nameWidth, width/3)).add(plain, " ")
	// An object's text starts with its class, which a narrow pane has no room to say twice.
	if width >= roomy {
		text = text.join(styled(muted, r.shownType()).padTo(min(p.typeWidth, width/4))).add(plain, " ")
	} else if r.Object == 0 {
		text = text.join(styled(muted, r.shownType()).padTo(p.primitiveWidth)).add(plain, " ")
	}
	name, summary := r.parts()
	valueRole := r.role()
	if p.isChanged(r) {
		valueRole = changed
	}
	text = text.add(valueRole, name)
	if summary != "" {
		text = text.add(muted, summary)
	}
	return row{text: text}
}

// parts splits the value's text after an object's name.
func (r valueRow) parts() (name, summary string) {
	if r.Summary == "" {
		return r.String(), ""
	}
	name = debugger.Escape(r.Text)
	return name, strings.TrimPrefix(r.String(), name)
}

func (r valueRow) role() role {
	switch {
	case r.Type == "char" || r.Type == "java.lang.String" && r.Object != 0:
		return literal
	case r.Object != 0:
		return typeName
	}
	return number
}

func (p *valuesPane) press(a action) request {
	if p.cursor >= len(p.rows) {
		return nil
	}
	r := p.rows[p.cursor]
	switch {
	case a == showToString && r.Object != 0:
		return func(m *model) { m.submit(typedCommand(m.interpreter, fmt.Sprint("print --tostring #", r.Object))) }
	case r.more > 0 && (a == open || a == right):
		return func(m *model) { m.unfold(r.path, 2*m.query.unfolded[r.path]) }
	case r.unfolded && (a == open || a == left && p.left == 0):
		return func(m *model) { m.unfold(r.path, 0) }
	case !r.unfolded && r.Children > 0 && (a == open || a == right):
		return func(m *model) { m.unfold(r.path, childrenPage) }
	case a == left && p.left == 0 && r.level > 0:
		return func(*model) {
			for p.rows[p.cursor].level >= r.level {
				p.moveTo(p.cursor - 1)
			}
		}
	}
	return nil
}

func (p *valuesPane) hints() []hint { return []hint{{"→ ←", "unfold, fold"}, {"v", "toString"}} }

// isBelow reports whether a value path is that of parent or of one of its descendants.
func isBelow(path, parent string) bool {
	return path == parent || strings.HasPrefix(path, parent+"\x00")
}

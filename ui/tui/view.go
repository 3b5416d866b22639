package tui

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
)

func (m *model) View() string {
	var b strings.Builder
	for i, l := range m.lines() {
		if i > 0 {
			b.WriteByte('\n')
		}
		l.render(&b, m.theme)
	}
	return b.String()
}

// lines is the whole screen, each row exactly as wide as the terminal.
func (m *model) lines() []line {
	if m.slots == nil {
		return []line{styled(warning, fmt.Sprintf("vmdbg needs %d×%d cells.", minWidth, minHeight)).clip(m.width)}
	}
	rows := make([]line, m.height)
	rows[0], rows[m.height-1] = m.header(), m.footer()
	for _, s := range slices.SortedStableFunc(slices.Values(m.slots), func(a, b slot) int { return a.x - b.x }) {
		for i, l := range m.box(s) {
			rows[s.y+i] = rows[s.y+i].join(l)
		}
	}
	m.widenNote(rows)
	switch {
	case m.help != nil:
		overlay(rows, m.helpBox)
	case m.finder != nil:
		overlay(rows, m.finderBox)
	}
	return rows
}

// widenNote lets the focused pane's note run on over its neighbour's border, where it would be cut short.
func (m *model) widenNote(rows []line) {
	s := m.slotOf(m.focus)
	note := styled(muted, " "+m.panes[m.focus].caption().note+" ")
	if note.width() > s.w-2 && m.focus < numberedPanes {
		note = note.clip(m.width - s.x - 2)
		for _, next := range m.slots { // a neighbour's own note goes entirely
			end := s.x + 1 + note.width()
			if next.contains(end, s.y+s.h-1) && next.y+next.h == s.y+s.h {
				note = note.rule(border, "─", next.x+next.w-1-end)
			}
		}
		under := rows[s.y+s.h-1]
		rows[s.y+s.h-1] = under.cut(0, s.x+1).join(note).join(under.cut(s.x+1+note.width(), m.width))
	}
}

// overlay dims the panes and draws a box over them.
func overlay(rows []line, draw func() (rect, []line)) {
	for _, l := range rows[1 : len(rows)-1] {
		for i := range l {
			l[i].role = border
			l[i].shade = unshaded
		}
	}
	r, box := draw()
	for i, l := range box {
		under := rows[r.y+i]
		rows[r.y+i] = under.cut(0, r.x).join(l).join(under.cut(r.x+r.w, under.width()))
	}
}

// A frame is the border of a box.
type frame struct {
	role           role
	title          line
	detail, note   string
	top, shown, of int // for the scroll bar
}

// around draws the border, and fits rows into it.
func (f frame) around(r rect, rows []line) []line {
	inner := r.w - 2
	top := f.title.clip(inner)
	var detail line
	d := styled(muted, " "+f.detail+" ")
	if f.detail != "" && top.width()+d.width() < inner {
		detail = d.add(f.role, "─")
	}
	box := []line{styled(f.role, "╭").join(top).rule(f.role, "─", inner-top.width()-detail.width()).join(detail).add(f.role, "╮")}
	for i := range r.h - 2 {
		var l line
		if i < len(rows) {
			l = rows[i]
		}
		edge := "│"
		if f.hasThumbAt(i) {
			edge = "┃"
		}
		box = append(box, styled(f.role, "│").join(l.fit(inner)).add(f.role, edge))
	}
	var note line
	if f.note != "" {
		note = styled(muted, " "+f.note).clip(inner-1).add(muted, " ")
	}
	box = append(box, styled(f.role, "╰").join(note).rule(f.role, "─", inner-note.width()).add(f.role, "╯"))
	return box[:min(len(box), r.h)]
}

func (f frame) hasThumbAt(i int) bool {
	if f.of <= f.shown {
		return false
	}
	size := max(1, f.shown*f.shown/f.of)
	start := (f.top*(f.shown-size) + (f.of-f.shown)/2) / (f.of - f.shown)
	return i >= start && i < start+size
}

type tabLabel struct {
	id    paneID
	label line
}

// tabLabels names a slot's panes. Where they do not fit, those behind show only their numbers.
func (m *model) tabLabels(s slot) []tabLabel {
	front := m.front(s)
	labels := func(brief bool) (all []tabLabel, width int) {
		for _, id := range s.tabs {
			numberRole, titleRole := border, muted
			switch {
			case id == front && m.hasFocus(id):
				numberRole = accent
				titleRole = heading
			case id == front:
				numberRole = muted
				titleRole = strong
			}
			l := styled(numberRole, " h ")
			if id != hangID {
				l = styled(numberRole, " "+paneTable[id.kind()].key+" ")
			}
			if id == front || !brief {
				l = l.add(titleRole, m.panes[id].caption().title+" ")
			}
			all, width = append(all, tabLabel{id, l}), width+l.width()
		}
		return all, width
	}
	all, width := labels(false)
	if width > s.w-2 {
		all, _ = labels(true)
	}
	return all
}

// hasFocus reports whether keys go to a pane, which is the console while a line is typed there.
func (m *model) hasFocus(id paneID) bool {
	if m.input.mode == typingCommand || m.input.mode == typingInput {
		return id == consoleID
	}
	return id == m.focus
}

func (m *model) box(s slot) []line {
	id := m.front(s)
	p, inner := m.panes[id], s.w-2
	v := p.viewport()
	c := p.caption()
	f := frame{role: border, detail: c.detail, note: c.note, top: v.top, shown: v.height, of: p.len()}
	if m.hasFocus(id) {
		f.role = accent
	}
	for _, tab := range m.tabLabels(s) {
		f.title = f.title.join(tab.label)
	}
	var rows []line
	if id >= numberedPanes && id != hangID && s.y == 1 {
		f.detail = ""
		f.note = m.sideName(int((id - numberedPanes) / panesPerSide))
	}
	if p.len() == 0 {
		for _, l := range appendWrapped(nil, comment, c.empty, max(2, inner-2)) {
			rows = append(rows, styled(plain, " ").join(l))
		}
	}
	for i := v.top; i < min(p.len(), v.top+v.height); i++ {
		rows = append(rows, m.drawRow(id, i, inner))
	}
	if id == consoleID {
		rows = append(append(rows, make([]line, v.height)...)[:v.height], m.commandLine(inner))
	}
	return f.around(s.rect, rows)
}

func (m *model) drawRow(id paneID, i, width int) line {
	p := m.panes[id]
	v := p.viewport()
	r := p.row(i, width)
	if id == m.focus {
		r.text = r.text.marked(m.searched)
	}
	l := r.gutter.join(r.text.cut(v.left, v.left+width+1)).fit(width)
	if m.running() && id.showsStop() {
		return l.restyled(0, width, border)
	}
	switch {
	case i != v.cursor || r.shade == currentShade || id == consoleID && !m.console.scrolledBack:
	case id == m.focus && m.hasFocus(id):
		r.shade = cursorShade
	case id.showsCode():
		r.shade = linkedShade
	}
	return l.shaded(r.shade)
}

// sideName says which frame one side of a comparison shows.
func (m *model) sideName(side int) string {
	f := m.snapshot.sides[side].frame
	if f == nil && m.status.InPast {
		return m.query.pins[side].method.Short()
	} else if f == nil {
		return m.query.pins[side].method.Short() + ", popped"
	}
	name := fmt.Sprintf("frame %d, %s: %s", f.Depth, f.Kind, f.Method.Short())
	if p := m.snapshot.sides[side]; p.inC != nil {
		return fmt.Sprintf("frame %d.%d, C: %s", f.Depth, len(f.C.Frames())-p.pin.cHeight, p.inC.Name())
	}
	if f.Kind != debugger.Native {
		name += fmt.Sprintf(" @%d", f.BCI)
	}
	return name
}

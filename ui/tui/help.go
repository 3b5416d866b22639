package tui

func (m *model) helpKey(a action) {
	switch a {
	case up:
		m.help.top--
	case down:
		m.help.top++
	case pageUp:
		m.help.top -= m.help.height
	case pageDown:
		m.help.top += m.help.height
	case pause:
		m.pause()
	default:
		m.help = nil
	}
}

// helpBox lists the keys, in two columns where they fit.
func (m *model) helpBox() (rect, []line) {
	const columnWidth, labelWidth = 39, 11
	columns := make([][]line, min(2, max(1, (m.width-2)/columnWidth)))
	for i, group := range keyGroups {
		column := &columns[min(i/3, len(columns)-1)]
		if len(*column) > 0 && m.height >= mediumHeight {
			*column = append(*column, nil)
		}
		*column = append(*column, styled(strong, " "+group.title))
		for _, b := range group.bindings {
			if b.help != "" && b.available() {
				*column = append(*column, styled(accent, " "+b.label).padTo(labelWidth).add(plain, b.help))
			}
		}
	}
	var rows []line
	for c, column := range columns {
		for i, l := range column {
			if i == len(rows) {
				rows = append(rows, nil)
			}
			rows[i] = rows[i].fit(c * columnWidth).join(l)
		}
	}
	r := rect{w: min(m.width, len(columns)*columnWidth+2), h: min(len(rows)+2, m.height-2)}
	r.x = (m.width - r.w) / 2
	r.y = (m.height - r.h) / 2
	m.help.height = r.h - 2
	m.help.settle(len(rows), m.help.height)
	f := frame{role: accent, title: styled(heading, " Keys "), note: ":help lists the commands", top: m.help.top, shown: r.h - 2, of: len(rows)}
	return r, f.around(r, rows[m.help.top:])
}

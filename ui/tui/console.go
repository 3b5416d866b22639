package tui

// A consolePane shows commands, their answers and the program's output. It follows the end for as
// long as its cursor is there.
type consolePane struct {
	view
	scrollback
	scrolledBack bool
	// answerRows is the height of the latest answer, for which the pane grows.
	answerRows int
}

// arrange wraps the text for a width, and keeps the view on the same text or at the end.
func (p *consolePane) arrange(width int) {
	p.wrap(width - 2)
	p.cursor, p.top, p.forgotten = p.cursor-p.forgotten, p.top-p.forgotten, 0
	if !p.scrolledBack {
		p.cursor, p.top = len(p.rows), len(p.rows)
	}
}

func (p *consolePane) moved() { p.scrolledBack = p.cursor < len(p.rows)-1 }

// answer adds text that the user asked for.
func (p *consolePane) answer(r role, text string) {
	p.wrap(p.width)
	before := len(p.rows) + p.forgotten
	p.say(r, text)
	p.wrap(p.width)
	p.answerRows, p.scrolledBack = len(p.rows)+p.forgotten-before, false
}

func (p *consolePane) show(*snapshot) {}

func (p *consolePane) len() int { return len(p.rows) }

func (p *consolePane) caption() caption {
	c := caption{title: "Console"}
	if p.scrolledBack {
		c.note = plural(len(p.rows)-1-p.cursor, "row") + " below"
	}
	return c
}

func (p *consolePane) row(i, _ int) row { return row{gutter: styled(plain, " "), text: p.rows[i]} }

func (p *consolePane) press(a action) request {
	if a == open {
		return func(m *model) { m.startTyping(typingCommand) }
	}
	return nil
}

func (p *consolePane) hints() []hint { return []hint{{">", "input"}, {"/", "search"}} }

package tui

import (
	"strings"

	"example.com/vmdbg/debugger/command"
)

// A consolePane shows commands, their answers and the program's output. It follows the end for as
// long as its cursor is there.
type consolePane struct {
	view
	scrollback
	scrolledBack bool
	// answerRows is the height of the latest answer, for which the pane grows.
	answerRows int
	// fresh says that the answer is yet to be scrolled to.
	fresh bool
}

// arrange wraps the text for a width, and keeps the view on the same text or at the end.
func (p *consolePane) arrange(width, height int) {
	p.scrolledBack = p.scrolledBack && p.width == width-2
	p.wrap(width - 2)
	p.cursor = p.cursor - p.forgotten
	p.top = p.top - p.forgotten
	p.forgotten = 0
	if p.fresh && p.answerRows > height { // it is read from its start, with the command above it
		p.top = len(p.rows) - p.answerRows - 1
		p.cursor = p.top + height - 1
		p.height = height
		p.scrolledBack = true
	}
	p.fresh = false
	if !p.scrolledBack {
		p.cursor = len(p.rows)
		p.top = len(p.rows)
	}
}

func (p *consolePane) moved() { p.scrolledBack = p.cursor < len(p.rows)-1 }

// answer adds text that the user asked for. Of one that would push its own start out, it keeps the start.
func (p *consolePane) answer(r role, text string) {
	size, lines := 0, 0
	for l := range strings.Lines(text) {
		lines++
		if size > maxBytes*3/4 || lines > maxLines*3/4 {
			text = text[:size] + "… and " + command.Plural(strings.Count(text[size:], "\n")+1, "more line")
			break
		}
		size += len(l)
	}
	p.wrap(p.width)
	before := len(p.rows) + p.forgotten
	p.say(r, text)
	p.wrap(p.width)
	p.answerRows = len(p.rows) + p.forgotten - before
	p.scrolledBack = false
	p.fresh = true
}

func (p *consolePane) show(*snapshot) {}

func (p *consolePane) len() int { return len(p.rows) }

func (p *consolePane) caption() caption {
	c := caption{title: "Console"}
	if p.scrolledBack {
		c.note = command.Plural(len(p.rows)-1-p.cursor, "row") + " below"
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

package tui

import (
	"context"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"example.com/vmdbg/debugger/command"
)

// A typing mode says what the typed line is for.
type typing int

const (
	notTyping typing = iota
	typingCommand
	typingInput
	typingSearch
)

const commandPrompt, inputPrompt = "(vmdbg) ", "input> "

// A field is an editable line.
type field struct{ textinput.Model }

func newField() field {
	f := field{textinput.New()}
	f.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program; the terminal's own paste works
	f.Cursor.SetMode(cursor.CursorStatic)
	f.Focus()
	return f
}

func (f *field) edit(msg tea.KeyMsg) { f.Model, _ = f.Update(msg) }

func (f *field) set(text string) {
	f.SetValue(text)
	f.CursorEnd()
}

// line draws the field after a prompt, scrolled so that its caret shows.
func (f *field) line(prompt line, width int) line {
	text := []rune(f.Value() + " ")
	at := f.Position()
	l := styled(plain, string(text[:at])).add(caret, string(text[at]))
	room := width - prompt.width()
	from := max(0, l.width()-room)
	return prompt.join(l.add(plain, string(text[at+1:])).cut(from, from+room))
}

// input is the line being typed: a command, the program's input or a search.
type input struct {
	field
	mode       typing
	recalled   int    // how many lines back in the history
	draft      string // what was typed before going back
	choices    []string
	choice     int // among choices; -1 before the first is taken
	searchFrom int
}

func newInput() input { return input{field: newField()} }

// editsWith reports whether a key with Alt is one of the field's own, which move and delete by words.
func (in *input) editsWith(msg tea.KeyMsg) bool {
	return in.mode != notTyping && strings.Contains("bfd", string(msg.Runes))
}

func (m *model) startTyping(mode typing) {
	m.input = input{field: m.input.field, mode: mode, searchFrom: m.panes[m.focus].viewport().cursor}
	m.input.set("")
	if mode != typingSearch {
		m.zoomed = m.zoomed && m.focus == consoleID
		m.console.scrolledBack = false
		m.raise(consoleID)
	}
}

func (m *model) inputKey(msg tea.KeyMsg) {
	in := &m.input
	if msg.Type != tea.KeyTab && msg.Type != tea.KeyShiftTab {
		in.choices = nil
	}
	b := bindingFor(msg.String())
	switch {
	case msg.Type == tea.KeyEsc:
		m.stopTyping()
	case msg.Type == tea.KeyCtrlC:
		if !m.pause() {
			m.stopTyping()
		}
	case msg.Type == tea.KeyEnter || msg.Type == tea.KeyCtrlJ:
		m.enter()
	case b.action == runCommand && msg.Type != tea.KeyRunes:
		m.act(b, msg.String())
	case msg.Type == tea.KeyPgUp:
		m.scroll(consoleID, -m.console.height)
	case msg.Type == tea.KeyPgDown:
		m.scroll(consoleID, m.console.height)
	case in.mode == typingInput && msg.Type == tea.KeyCtrlD && in.Value() == "":
		m.report("Closed the program's input", m.interpreter.Session().CloseInput())
		m.stopTyping()
	case in.mode == typingCommand && m.commandKey(msg.Type):
	case msg.Paste && in.mode != typingSearch:
		m.paste(string(msg.Runes))
	default:
		in.edit(msg)
		if in.mode == typingSearch {
			m.searched = strings.ToLower(in.Value())
			m.findMatch(in.searchFrom, 1)
		}
	}
}

// paste enters each whole line of the text.
func (m *model) paste(text string) {
	for i, part := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if i > 0 && (m.input.mode == typingInput || strings.TrimSpace(m.input.Value()) != "") {
			m.enter()
		}
		m.input.edit(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(part), Paste: true}) // or "delete" would be that key
	}
}

func (m *model) stopTyping() {
	if m.input.mode == typingSearch {
		m.searched = ""
	}
	m.input.mode = notTyping
	m.console.answerRows = 0
	m.console.scrolledBack = false
}

func (m *model) enter() {
	in := &m.input
	text := in.Value()
	in.set("")
	switch in.mode {
	case typingSearch:
		in.mode = notTyping
		if text == "" {
			m.findMatch(in.searchFrom+1, 1)
		}
	case typingInput:
		m.screen.inbox.emptyInto(&m.console.scrollback)
		m.console.say(good, text)
		m.report("", m.interpreter.Session().Input(text+"\n"))
	case typingCommand:
		in.recalled = 0
		m.history.Add(text)
		m.submit(typedCommand(m.interpreter, strings.TrimSpace(text)))
	}
}

// commandKey handles history and completion, and reports whether the key was for them.
func (m *model) commandKey(key tea.KeyType) bool {
	switch key {
	case tea.KeyUp, tea.KeyCtrlP:
		m.input.recall(m.history.Lines(), 1)
	case tea.KeyDown, tea.KeyCtrlN:
		m.input.recall(m.history.Lines(), -1)
	case tea.KeyTab:
		m.complete(1)
	case tea.KeyShiftTab:
		m.complete(-1)
	default:
		return false
	}
	return true
}

// recall steps through the history's lines that start with what was typed.
func (in *input) recall(lines []string, step int) {
	if in.recalled == 0 {
		in.draft = in.Value()
	}
	for n := in.recalled + step; n >= 0 && n <= len(lines); n += step {
		if n == 0 {
			in.recalled = 0
			in.set(in.draft)
			return
		}
		text := lines[len(lines)-n]
		if strings.HasPrefix(text, in.draft) && text != in.Value() {
			in.recalled = n
			in.set(text)
			return
		}
	}
}

// complete first adds what all completions share and lists them, and then goes round them.
func (m *model) complete(step int) {
	in := &m.input
	if n := len(in.choices); n > 0 {
		in.choice = (max(in.choice, min(0, -step)) + step + n) % n
		in.set(in.choices[in.choice])
		return
	}
	typed := in.Value()
	m.submit(job{work: func(_ context.Context, interpreter *command.Interpreter) request {
		choices := interpreter.Complete(typed)
		return func(*model) {
			if in.mode == typingCommand && in.Value() == typed {
				in.offer(choices)
			}
		}
	}})
}

func (in *input) offer(choices []string) {
	if len(choices) == 0 {
		return
	}
	shared := choices[0]
	for _, choice := range choices {
		for !strings.HasPrefix(choice, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	if len(shared) >= len(in.Value()) || len(choices) == 1 {
		in.set(strings.ToValidUTF8(shared, ""))
	}
	if len(choices) > 1 {
		in.choices = choices
		in.choice = -1
	}
}

// choicesLine lists the completions' last words, from a little before the one taken.
func (in *input) choicesLine(width int) line {
	var l line
	for i := max(0, in.choice-1); i < len(in.choices) && l.width() < width; i++ {
		words := strings.Fields(in.choices[i])
		r := plain
		if i == in.choice {
			r = badge
		}
		l = l.add(r, " "+words[len(words)-1]+" ")
	}
	return spread(l, styled(muted, command.Plural(len(in.choices), "choice")+" "), width)
}

// commandLine is the console's last row.
func (m *model) commandLine(width int) line {
	switch m.input.mode {
	case typingCommand:
		return m.input.line(styled(heading, " "+commandPrompt), width)
	case typingInput:
		return m.input.line(styled(good, " "+inputPrompt), width)
	}
	return styled(muted, " "+commandPrompt).add(border, "press : to type a command")
}

package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// A catalog is what the finder searches: every class, the methods of the program's own classes, and
// those of each class whose methods the user has listed.
type catalog struct {
	items  []item
	listed map[string]bool // classes whose methods are among the items
}

type item struct {
	name    string          // with its package
	own     int             // where the part after the package starts
	method  debugger.Method // only Class is set for a class
	library bool
}

// maxListed is how many of the program's classes have their methods read in advance.
const maxListed = 3000

func newItem(method debugger.Method, library bool) item {
	name := strings.TrimSuffix(method.Class+"."+method.Name, ".")
	return item{name, strings.LastIndexByte(method.Class, '.') + 1, method, library}
}

func (c *catalog) addMethods(class string, methods []debugger.Method, library bool) {
	if !c.listed[class] {
		c.listed[class] = true
		for _, method := range methods {
			c.items = append(c.items, newItem(method, library))
		}
	}
}

func loadCatalog(_ context.Context, in *command.Interpreter) request {
	c := &catalog{listed: map[string]bool{}}
	program, library := in.Session().ClassNames()
	for i, class := range slices.Concat(program, library) {
		c.items = append(c.items, newItem(debugger.Method{Class: class}, i >= len(program)))
		if i < min(len(program), maxListed) {
			methods, _ := in.Session().MethodsOf(class) // opening the class reports what is wrong with it
			c.addMethods(class, methods, false)
		}
	}
	return func(m *model) {
		m.catalog = c
		m.catalogGrew()
	}
}

// listNamed reads the methods of the classes that the pattern names before its last dot.
func (m *model) listNamed(pattern string) {
	name := pattern[:max(0, strings.LastIndexByte(pattern, '.'))]
	var named []item
	for _, it := range m.catalog.items {
		if it.method.Name == "" && (strings.EqualFold(name, it.name) || strings.EqualFold(name, it.name[it.own:])) && !m.catalog.listed[it.name] {
			named = append(named, it)
		}
	}
	if m.finder.loading || named == nil {
		return
	}
	m.finder.loading = true
	m.submit(job{work: func(_ context.Context, in *command.Interpreter) request {
		methods := make([][]debugger.Method, len(named))
		for i, it := range named {
			methods[i], _ = in.Session().MethodsOf(it.name) // opening the class reports what is wrong with it
		}
		return func(*model) {
			for i, it := range named {
				m.catalog.addMethods(it.name, methods[i], it.library)
			}
			m.catalogGrew()
		}
	}})
}

func (m *model) catalogGrew() {
	if f := m.finder; f != nil {
		held := f.held
		f.held = nil
		f.loading = false
		m.refilter()
		for _, msg := range held {
			m.key(msg)
		}
	}
}

// A finder is the overlay that opens a class or method by a few of its letters.
type finder struct {
	field
	view
	matches []scored
	loading bool
	held    []tea.KeyMsg // from a choice on, while loading
}

type scored struct{ item, score int }

func (m *model) openFinder() {
	m.finder = &finder{field: newField(), loading: m.catalog == nil}
	if m.catalog == nil {
		m.submit(job{work: loadCatalog})
	}
	m.refilter()
}

func (f *finder) pattern() string { return strings.ToLower(strings.ReplaceAll(f.Value(), " ", "")) }

func (m *model) refilter() {
	const programBonus = 60
	f := m.finder
	if f == nil || m.catalog == nil {
		return
	}
	f.matches = f.matches[:0]
	f.view = view{}
	pattern := f.pattern()
	m.listNamed(pattern)
	for i, it := range m.catalog.items {
		score, ok := fuzzyScore(pattern, it.name, it.own, nil)
		switch {
		case pattern == "":
			score = 0
			ok = !it.library
		case !it.library:
			score += programBonus
		case strings.HasPrefix(it.name, "java."):
			score += programBonus / 3
		}
		if ok {
			f.matches = append(f.matches, scored{i, score})
		}
	}
	slices.SortFunc(f.matches, func(a, b scored) int { return cmp.Or(b.score-a.score, a.item-b.item) })
}

func (m *model) finderKey(msg tea.KeyMsg) {
	f := m.finder
	chooses := msg.Type == tea.KeyEnter || msg.Type == tea.KeyTab || msg.Type == tea.KeyCtrlB
	if f.loading && (chooses || f.held != nil) && msg.Type != tea.KeyCtrlC {
		f.held = append(f.held, msg)
		return
	}
	switch msg.Type {
	case tea.KeyEsc, tea.KeyCtrlC:
		m.finder = nil
	case tea.KeyUp, tea.KeyCtrlP:
		f.move(up, len(f.matches))
	case tea.KeyDown, tea.KeyCtrlN:
		f.move(down, len(f.matches))
	case tea.KeyPgUp:
		f.move(pageUp, len(f.matches))
	case tea.KeyPgDown:
		f.move(pageDown, len(f.matches))
	case tea.KeyEnter, tea.KeyTab, tea.KeyCtrlB:
		m.choose(msg.Type)
	default:
		f.edit(msg)
		m.refilter()
	}
}

func (m *model) choose(key tea.KeyType) {
	f := m.finder
	if f.cursor < 0 || f.cursor >= len(f.matches) {
		return
	}
	it := m.catalog.items[f.matches[f.cursor].item]
	switch {
	case key == tea.KeyTab || it.method.Name == "":
		m.submit(m.withMethods(it, key == tea.KeyEnter))
	case key == tea.KeyCtrlB:
		m.finder = nil
		m.submit(setBreakpoint(it.method.String()))
	default:
		m.finder = nil
		m.browse(it.method, 0)
	}
}

// withMethods reads a class's methods, and then opens the class or lists them.
func (m *model) withMethods(it item, opens bool) job {
	class := it.method.Class
	return job{work: func(_ context.Context, in *command.Interpreter) request {
		methods, err := in.Session().MethodsOf(class)
		if err == nil && len(methods) == 0 {
			err = fmt.Errorf("%s has no methods", class)
		}
		return func(*model) {
			m.catalog.addMethods(class, methods, it.library)
			switch {
			case err != nil || m.finder == nil:
				m.report("", err)
			case opens:
				m.finder = nil
				m.browse(methods[0], 0)
			default:
				m.finder.set(class[it.own:] + ".")
				m.refilter()
			}
		}
	}}
}

func (m *model) finderRect() rect {
	r := rect{w: min(m.width-4, 100), h: min(m.height-4, 22)}
	r.x = (m.width - r.w) / 2
	r.y = max(2, (m.height-r.h)/3)
	return r
}

// finderHead is the rows above the matches: the border, the field and a rule.
const finderHead = 3

func (m *model) clickFinder(y int) {
	i := y - m.finderRect().y - finderHead
	if i >= 0 && i < m.finder.height {
		m.finder.cursor = m.finder.top + i
		m.choose(tea.KeyEnter)
	}
}

func (m *model) finderBox() (rect, []line) {
	f := m.finder
	r := m.finderRect()
	inner := r.w - 2
	f.settle(len(f.matches), r.h-finderHead-1)
	rows := []line{f.line(styled(heading, " › "), inner), line(nil).rule(border, "─", inner)}
	for i := f.top; i < min(len(f.matches), f.top+f.height); i++ {
		l := m.catalog.items[f.matches[i].item].line(f.pattern(), inner)
		rows = append(rows, l.shaded(shadeIf(i == f.cursor, cursorShade)))
	}
	detail := "reading the class path…"
	if m.catalog != nil {
		detail = fmt.Sprintf("%d of %d", len(f.matches), len(m.catalog.items))
	}
	return r, frame{role: accent, title: styled(heading, " Find a class or method "), detail: detail}.around(r, rows)
}

func (it item) line(pattern string, width int) line {
	matched := map[int]bool{}
	fuzzyScore(pattern, it.name, it.own, func(offset int) { matched[offset] = true })
	draw := func(from, to int, r role) (l line) {
		for i, c := range it.name[from:to] {
			if matched[from+i] {
				l = l.add(current, string(c))
			} else {
				l = l.add(r, string(c))
			}
		}
		return l
	}
	class := len(it.method.Class)
	name := styled(plain, " ").join(draw(it.own, class, plain)).join(draw(class, len(it.name), function)).add(muted, it.method.Parameters())
	return spread(name, draw(0, max(0, it.own-1), muted).clip(width/2).add(plain, " "), width)
}

package tui

// A layout is a way to share out the screen.
type layout int

const (
	overviewLayout layout = iota
	sourceLayout
	bytecodeLayout
	jitLayout
	layoutCount
)

func (l layout) String() string { return [...]string{"overview", "source", "bytecode", "JIT"}[l] }

// The sizes at which the screen has room for more panes.
const (
	mediumWidth, wideWidth   = 110, 170
	mediumHeight, tallHeight = 32, 50
	minWidth, minHeight      = 40, 12
)

// A node is a slot with one or more panes as its tabs, or a row or column of nodes.
type node struct {
	weight   int
	tabs     []paneID
	children []node
	across   bool
}

func tabs(weight int, ids ...paneID) node { return node{weight: weight, tabs: ids} }
func across(weight int, nodes ...node) node {
	return node{weight: weight, children: nodes, across: true}
}
func stacked(weight int, nodes ...node) node { return node{weight: weight, children: nodes} }

type rect struct{ x, y, w, h int }

func (r rect) contains(x, y int) bool { return x >= r.x && x < r.x+r.w && y >= r.y && y < r.y+r.h }

// A slot is a box on the screen.
type slot struct {
	rect
	tabs    []paneID
	borders [4]borderID // by side; zero at the edge of the screen
}

// A plan is all that decides where panes go.
type plan struct {
	layout                layout
	width, height         int
	hasSource, hasMachine bool
	comparing, explaining bool
	hasRegisters          bool
	consoleRows           int // that the console would like, for a long answer
	sizing                sizing
}

// slots lays out the rows between the header and the footer.
func (p plan) slots() []slot {
	body := p.height - 2
	whole := slot{rect: rect{0, 1, p.width, body}}
	console := min(max(p.consoleRows, body/4, min(body/3, 7), 5), body*3/5)
	if body < 18 { // too low for two rows of panes above the console
		return stacked(1, p.lowTop(body-console), withLaterTabs(console, consoleID, breakpointsID, regionsID)).
			place(whole, p.sizing, nil)
	}
	top := p.top()
	bottom := p.bottom()
	if body-console < 14 {
		top = p.lowTop(1)
	}
	top.weight = body - console
	bottom.weight = console
	return stacked(1, top, bottom).place(whole, p.sizing, nil)
}

func (p plan) lowTop(weight int) node {
	if p.comparing {
		return across(weight, tabs(1, sideTabs(0)...), tabs(1, sideTabs(1)...))
	}
	if p.explaining {
		return tabs(weight, hangID, sourceID, bytecodeID, machineID, framesID, threadsID, localsID, operandsID)
	}
	if p.hasRegisters {
		p.height = 0
		top := p.machineStepping()
		top.weight = weight
		return top
	}
	code := []paneID{sourceID, bytecodeID, machineID}
	if !p.hasSource {
		code = []paneID{bytecodeID, sourceID, machineID}
	}
	return across(weight, tabs(1, framesID, threadsID, localsID, operandsID), tabs(2, code...))
}

func (p plan) bottom() node {
	switch {
	case p.layout == jitLayout && p.width >= mediumWidth:
		return across(1, tabs(1, consoleID, breakpointsID), withLaterTabs(1, regionsID))
	case p.layout == jitLayout:
		return withLaterTabs(1, regionsID, consoleID, breakpointsID)
	case p.width >= wideWidth && p.height >= tallHeight:
		return across(1, tabs(52, consoleID), stacked(48, tabs(2, breakpointsID), withLaterTabs(3, regionsID)))
	case p.width >= wideWidth:
		return across(1, tabs(52, consoleID), withLaterTabs(48, breakpointsID, regionsID))
	}
	return withLaterTabs(1, consoleID, breakpointsID, regionsID)
}

func (p plan) top() node {
	switch {
	case p.comparing:
		return p.comparison()
	case p.hasRegisters:
		return p.machineStepping()
	case p.explaining:
		return p.hangTop()
	case p.width >= wideWidth:
		return across(1,
			stacked(22, tabs(3, framesID), tabs(2, threadsID)),
			p.code(54),
			stacked(24, tabs(3, localsID), tabs(2, operandsID)))
	case p.layout == sourceLayout && p.hasSource:
		return across(1, stacked(40, tabs(1, framesID, threadsID), tabs(2, localsID, operandsID)), p.code(60))
	case p.height >= mediumHeight:
		return across(1,
			stacked(33, tabs(8, framesID), tabs(6, threadsID), tabs(9, localsID), tabs(6, operandsID)),
			p.code(67))
	}
	return across(1, stacked(36, tabs(5, framesID, threadsID), tabs(6, localsID), tabs(5, operandsID)), p.code(64))
}

func (p plan) code(weight int) node {
	pair := across(1, tabs(46, bytecodeID), tabs(54, machineID))
	switch {
	case p.layout == sourceLayout && p.hasSource:
		return tabs(weight, sourceID, bytecodeID, machineID)
	case p.layout == jitLayout:
		return across(weight, tabs(44, bytecodeID, sourceID), tabs(56, machineID))
	case p.layout == overviewLayout && p.hasSource && p.hasMachine:
		return stacked(weight, tabs(1, sourceID), pair)
	case p.layout == overviewLayout && p.hasSource:
		return stacked(weight, tabs(1, sourceID), tabs(1, bytecodeID, machineID))
	case p.layout == overviewLayout && p.hasMachine:
		return across(weight, tabs(46, bytecodeID, sourceID), tabs(54, machineID))
	}
	return tabs(weight, bytecodeID, sourceID, machineID)
}

func (p plan) comparison() node {
	side := func(n int) node {
		source := sourceID.onSide(n)
		bytecode := bytecodeID.onSide(n)
		machine := machineID.onSide(n)
		values := across(2, tabs(3, localsID.onSide(n)), tabs(2, operandsID.onSide(n)))
		switch {
		case p.width >= wideWidth && p.height >= mediumHeight:
			return stacked(1, tabs(3, source), across(3, tabs(1, bytecode), tabs(1, machine)), values)
		case p.width >= mediumWidth && p.height >= mediumHeight:
			return stacked(1, tabs(3, source), tabs(3, bytecode, machine), values)
		}
		return stacked(1, tabs(3, bytecode, source, machine), tabs(2, localsID.onSide(n), operandsID.onSide(n)))
	}
	return across(1, side(0), side(1))
}

func sideTabs(side int) []paneID {
	var ids []paneID
	for id := sourceID; id <= operandsID; id++ {
		ids = append(ids, id.onSide(side))
	}
	return ids
}

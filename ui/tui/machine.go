package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"sort"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

// A machineListing is a region's instructions, with a heading wherever the bytecode changes.
type machineListing struct {
	region    debugger.Region
	cFunction string // of a native method
	rows      []machineRow
	starts    map[int]int // the row of each bytecode index's first instruction
}

type machineRow struct {
	debugger.MachineInstruction
	heading bool
}

func newMachineListing(code debugger.MachineCode) *machineListing {
	l := &machineListing{region: code.Region, starts: map[int]int{}}
	if code.Symbol != "" {
		l.cFunction = code.Symbol + " in " + filepath.Base(code.Library)
	}
	for i, in := range code.Instructions {
		if i == 0 || in.BCI != code.Instructions[i-1].BCI || in.Cold != code.Instructions[i-1].Cold {
			l.rows = append(l.rows, machineRow{in, true})
		}
		if _, seen := l.starts[in.BCI]; !seen && !in.Cold {
			l.starts[in.BCI] = len(l.rows)
		}
		l.rows = append(l.rows, machineRow{in, false})
	}
	return l
}

// rowFor finds the code of a bytecode index. Some, such as loads, have none of their own: their work
// is done by the next one that has.
func (l *machineListing) rowFor(bci int) (int, bool) {
	const farthest = 64
	for next := bci; bci >= 0 && next < bci+farthest; next++ {
		if i, ok := l.starts[next]; ok {
			return i, true
		}
	}
	return 0, false
}

type machinePane struct {
	*codeGroup
	view
}

func (p *machinePane) len() int {
	if p.place.machine == nil {
		return 0
	}
	return len(p.place.machine.rows)
}

func (p *machinePane) text(i int) string {
	r := p.place.machine.rows[i]
	return r.Address.String() + " " + r.Text
}

func (p *machinePane) cursorBCI() int {
	if p.cursor >= p.len() {
		return -1
	}
	return p.place.machine.rows[p.cursor].BCI
}

func (p *machinePane) caption() caption {
	c := caption{title: "Machine code", empty: cmp.Or(p.absence(), "Not compiled. Enter compiles it now.")}
	if l := p.place.machine; l != nil {
		c.detail = fmt.Sprintf("%s–%s", l.region.Start, shortAddress(l.region.Start+debugger.Address(l.region.Size)))
		c.note = fmt.Sprintf("tier %d, %d bytes, %s", l.region.Tier, l.region.Size, l.region.Why)
		if l.cFunction != "" {
			c.note = fmt.Sprintf("C, %d bytes", l.region.Size)
		}
		if p.place.stands() && p.place.frame.Kind == debugger.Interpreted {
			c.note = "this frame is interpreted"
		}
	}
	return c
}

func (p *machinePane) row(i, width int) row {
	const roomy = 36
	l := p.place.machine
	r := l.rows[i]
	sh := shadeIf(r.BCI >= 0 && r.BCI == p.cursorBCI(), linkedShade)
	if r.heading {
		in, text := p.instructionAt(r.BCI), cmp.Or(l.cFunction, "entry and exits")
		if r.BCI >= 0 {
			text = fmt.Sprintf("@%d %s %s", r.BCI, in.Op, in.Operands)
		}
		if r.Cold && r.BCI >= 0 {
			text = "slow path of " + text
		}
		return row{markGlyph(in.Breakpoint).add(plain, " "), styled(comment, text), sh}
	}
	standing, found := p.rowOf(p.standingBCI())
	here := found && standing == i && p.place.frame.Kind != debugger.Interpreted
	addressRole := muted
	if here {
		addressRole, sh = current, currentShade
	}
	op, operands, _ := strings.Cut(r.Text, " ")
	if target, err := strconv.ParseUint(operands, 0, 64); err == nil && target-uint64(l.region.Start) < uint64(l.region.Size) {
		operands = "→" + shortAddress(debugger.Address(target))
	}
	text := styled(mnemonicRole(op), op).add(plain, " ")
	if width >= roomy {
		text = text.padTo(7)
	}
	gutter := styled(plain, " ").join(pointer(here)).add(addressRole, shortAddress(r.Address)+" ")
	return row{gutter, text.join(machineOperands(strings.TrimSpace(operands))), sh}
}

func shortAddress(a debugger.Address) string { return fmt.Sprintf("%04x", uint64(a)&0xffff) }

func mnemonicRole(op string) role {
	switch {
	case strings.HasPrefix(op, "j") || op == "ret":
		return keyword
	case op == "call":
		return function
	}
	return plain
}

// machineOperands colours numbers and registers.
func machineOperands(text string) line {
	var l line
	for text != "" {
		end, r := strings.IndexAny(text, " ,[]+-*:"), typeName
		if end < 0 {
			end = len(text)
		}
		switch word := text[:end]; {
		case end == 0:
			end, r = 1, plain
		case word[0] >= '0' && word[0] <= '9':
			r = number
		case strings.HasPrefix(word, "→"):
			r = keyword
		case word == "ptr" || word == "byte" || strings.HasSuffix(word, "word"):
			r = muted
		}
		l, text = l.add(r, text[:end]), text[end:]
	}
	return l
}

// rowOf is rowFor, but gives the very instruction at which stepm has stopped for the frame's own bytecode.
func (p *machinePane) rowOf(bci int) (int, bool) {
	l := p.place.machine
	if pc := p.place.pc; pc != 0 && bci >= 0 && bci == p.standingBCI() {
		if i := sort.Search(len(l.rows), func(i int) bool { return l.rows[i].Address > pc }) - 1; i >= 0 && l.rows[i].Address == pc {
			return i, true
		}
	}
	return l.rowFor(bci)
}

func (p *machinePane) follow(bci int) {
	if p.place.machine != nil {
		if i, ok := p.rowOf(bci); ok {
			p.moveTo(i)
		}
	}
}

func (p *machinePane) moved() {
	if bci := p.cursorBCI(); bci >= 0 {
		p.bytecode.follow(bci)
		p.bytecode.followInSource()
	}
}

func (p *machinePane) press(a action) request {
	if code := p.place.code; a == open && code != nil && p.place.machine == nil {
		return func(m *model) { m.submit(compile(code.method)) }
	}
	return p.atBCI(a, p.cursorBCI())
}

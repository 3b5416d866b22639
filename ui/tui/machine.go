package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

// A machineListing is a region's instructions, with a heading wherever the bytecode changes. It is
// seen from one frame of the region, whose bytecode the other panes show.
type machineListing struct {
	region    debugger.Region
	cFunction string // of a native method
	rows      []machineRow
	calls     []debugger.InlinedCall
	bytecodes map[debugger.Method][]debugger.Instruction
	views     map[int]*machineListing // by frame, and shared between them

	frame  int         // the number of its inlined call, or 0 for the region's own method
	starts map[int]int // the row of the first instruction of each of its bytecodes
}

type machineRow struct {
	debugger.MachineInstruction
	heading bool
}

func newMachineListing(code debugger.MachineCode) *machineListing {
	l := &machineListing{
		region: code.Region, calls: code.InlinedCalls,
		bytecodes: map[debugger.Method][]debugger.Instruction{}, views: map[int]*machineListing{},
	}
	if code.Symbol != "" {
		l.cFunction = code.Symbol + " in " + filepath.Base(code.Library)
	}
	var last debugger.MachineInstruction
	for i, in := range code.Instructions {
		if i == 0 || in.BCI != last.BCI || in.Cold != last.Cold || in.InlinedCall != last.InlinedCall {
			l.rows = append(l.rows, machineRow{in, true})
		}
		l.rows = append(l.rows, machineRow{in, false})
		last = in
	}
	return l.view(0)
}

func (l *machineListing) view(frame int) *machineListing {
	if l.views[frame] == nil {
		view := *l
		view.frame = frame
		view.starts = map[int]int{}
		for i, r := range slices.Backward(l.rows) {
			if !r.heading && !r.Cold {
				view.starts[view.bciOf(r)] = i
			}
		}
		l.views[frame] = &view
	}
	return l.views[frame]
}

// chain lists an inlined call after those that it lies within, and the region's own 0 first.
func (l *machineListing) chain(call int) []int {
	if call == 0 {
		return []int{0}
	}
	return append(l.chain(l.calls[call-1].Within), call)
}

// seenFrom is the view of a frame. A method may be inlined in several places, so the one nearest to its position counts.
func (l *machineListing) seenFrom(m debugger.Method, at debugger.CodePosition) *machineListing {
	here := max(l.rowAt(at.Address), 0)
	for _, r := range slices.Concat(l.rows[here:], l.rows[:here]) {
		chain := l.chain(r.InlinedCall)
		if at.Depth > 0 && at.Depth < len(chain) && l.calls[chain[at.Depth]-1].Method == m {
			return l.view(chain[at.Depth])
		}
	}
	if at.Depth > 0 {
		return l.view(-1) // its bytecodes have no code
	}
	return l.view(0)
}

// bciOf is the bytecode of the view's frame that a row belongs to, if only as part of an inlined call, or -1.
func (l *machineListing) bciOf(r machineRow) int {
	bci, call := r.BCI, r.InlinedCall
	for ; call != l.frame; bci, call = l.calls[call-1].BCI, l.calls[call-1].Within {
		if call == 0 {
			return -1
		}
	}
	return bci
}

// rowAt is the row of the instruction that holds an address, or -1.
func (l *machineListing) rowAt(address debugger.Address) int {
	return sort.Search(len(l.rows), func(i int) bool { return l.rows[i].Address > address }) - 1
}

// heading names a row's bytecode, and its method unless that is the view's.
func (l *machineListing) heading(r machineRow) (string, debugger.Instruction) {
	if r.BCI < 0 {
		return cmp.Or(l.cFunction, "entry and exits"), debugger.Instruction{}
	}
	var in debugger.Instruction
	method := cmp.Or(r.Method, l.region.Method)
	if i, ok := indexOfBCI(l.bytecodes[method], r.BCI); ok {
		in = l.bytecodes[method][i]
	}
	text := fmt.Sprintf("@%d %s %s", r.BCI, in.Op, in.Operands)
	if r.InlinedCall != l.frame {
		text = method.Short() + " " + text
	}
	if r.Cold {
		text = "slow path of " + text
	}
	return strings.Repeat("› ", len(l.chain(r.InlinedCall))-1) + text, in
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
	return p.place.machine.bciOf(p.place.machine.rows[p.cursor])
}

func (p *machinePane) caption() caption {
	c := caption{title: "Machine code", empty: cmp.Or(p.absence(), "Not compiled. Enter compiles it now.")}
	if l := p.place.machine; l != nil {
		c.detail = fmt.Sprintf("%s–%s", l.region.Start, shortAddress(l.region.Start+debugger.Address(l.region.Size)))
		c.note = fmt.Sprintf("tier %d, %d bytes, %s", l.region.Tier, l.region.Size, l.region.Why)
		if l.frame != 0 {
			c.note = "inlined in " + l.region.Method.Short()
		}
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
	sh := shadeIf(l.bciOf(r) >= 0 && l.bciOf(r) == p.cursorBCI(), linkedShade)
	if r.heading {
		text, in := l.heading(r)
		return row{markGlyph(in.Breakpoint).add(plain, " "), styled(comment, text), sh}
	}
	standing, found := p.rowOf(p.standingBCI())
	here := found && standing == i && p.place.frame.Kind != debugger.Interpreted || p.standingInC() != nil && r.Address == p.place.pc
	addressRole := muted
	if here {
		addressRole = current
		sh = currentShade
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
		end := strings.IndexAny(text, " ,[]+-*:")
		r := typeName
		if end < 0 {
			end = len(text)
		}
		word := text[:end]
		switch {
		case end == 0:
			end = 1
			r = plain
		case word[0] >= '0' && word[0] <= '9':
			r = number
		case strings.HasPrefix(word, "→"):
			r = keyword
		case word == "ptr" || word == "byte" || strings.HasSuffix(word, "word"):
			r = muted
		}
		l = l.add(r, text[:end])
		text = text[end:]
	}
	return l
}

// rowOf is rowFor, but gives the very instruction at which the frame stands for the frame's own bytecode.
func (p *machinePane) rowOf(bci int) (int, bool) {
	l := p.place.machine
	pc := p.place.pc
	if pc != 0 && bci >= 0 && bci == p.standingBCI() {
		i := l.rowAt(pc)
		if i >= 0 && l.rows[i].Address == pc {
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
	code := p.place.code
	if a == open && code != nil && p.place.machine == nil {
		return func(m *model) { m.submit(compile(code.method)) }
	}
	return p.atBCI(a, p.cursorBCI())
}

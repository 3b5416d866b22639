// Package amd64 encodes the x86-64 instructions that the compiler uses. All of them belong to the
// architecture's baseline, so there is nothing to ask the processor.
//
// It is not offered as API.
package amd64

import (
	"encoding/binary"
	"slices"
)

// Section is a part of the output. Sections are written in any order and laid out in this one.
type Section uint8

// Keeping rare paths in Cold leaves the common ones dense, with their branches not taken.
const (
	Hot Section = iota
	Cold
	Data
	sectionCount
)

// Label names a place in the output. The zero Label names none.
type Label int32

type position struct {
	offset  int32
	section Section
	bound   bool
	outside bool // in other code, at a distance from the origin
}

// A reference is a 32-bit field that will hold the distance from a position to a label.
type reference struct {
	field, from int32
	section     Section
	to          Label
}

// Assembler builds one piece of code at a time, and keeps its buffers for the next. Call Reset first.
type Assembler struct {
	code       []byte // of the current section
	section    Section
	sections   [sectionCount][]byte
	origin     uintptr
	labels     []position
	references []reference
}

// Reset starts a piece of code that will run at origin.
func (a *Assembler) Reset(origin uintptr) {
	a.Switch(Hot)
	for i := range a.sections {
		a.sections[i] = a.sections[i][:0]
	}
	a.code = a.sections[Hot]
	a.origin = origin
	a.labels = append(a.labels[:0], position{})
	a.references = a.references[:0]
}

// MoveTo changes where the code will run. Both origins must be alike in their alignment.
func (a *Assembler) MoveTo(origin uintptr) {
	for i := range a.labels {
		if a.labels[i].outside {
			a.labels[i].offset -= int32(origin - a.origin)
		}
	}
	a.origin = origin
}

// Switch sends what follows to the end of a section.
func (a *Assembler) Switch(to Section) {
	a.sections[a.section] = a.code
	a.code = a.sections[to]
	a.section = to
}

// Len is the size of a section so far.
func (a *Assembler) Len(s Section) int {
	if s == a.section {
		return len(a.code)
	}
	return len(a.sections[s])
}

// Size is the size of all sections.
func (a *Assembler) Size() int { return a.Len(Hot) + a.Len(Cold) + a.Len(Data) }

// NewLabel makes a label that is not yet bound.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, position{})
	return Label(len(a.labels) - 1)
}

// NewLabels makes n consecutive labels and returns the first.
func (a *Assembler) NewLabels(n int) Label {
	first := len(a.labels)
	a.labels = slices.Grow(a.labels, n)[:first+n]
	clear(a.labels[first:])
	return Label(first)
}

// Bind places a label at the next instruction.
func (a *Assembler) Bind(l Label) {
	a.labels[l] = position{offset: int32(len(a.code)), section: a.section, bound: true}
}

// Here makes a label for the next instruction.
func (a *Assembler) Here() Label {
	l := a.NewLabel()
	a.Bind(l)
	return l
}

// External makes a label for other code, which must lie within 2 GiB of the origin.
func (a *Assembler) External(address uintptr) Label {
	a.labels = append(a.labels, position{offset: int32(address - a.origin), bound: true, outside: true})
	return Label(len(a.labels) - 1)
}

// TableEntry writes the 32-bit distance from table, which is bound in this section, to a label.
func (a *Assembler) TableEntry(table, to Label) { a.refer(a.labels[table].offset, to) }

// relative writes the distance to a label as the last field of an instruction.
func (a *Assembler) relative(to Label) { a.refer(int32(len(a.code)+4), to) }

func (a *Assembler) refer(from int32, to Label) {
	a.references = append(a.references, reference{int32(len(a.code)), from, a.section, to})
	a.dword(0)
}

// shortDistance returns the operand of a two-byte jump to l, if that is known to reach.
func (a *Assembler) shortDistance(l Label) (distance int32, ok bool) {
	p := a.labels[l]
	distance = p.offset - int32(len(a.code)+2)
	return distance, p.bound && !p.outside && p.section == a.section && fitsByte(distance)
}

// Link writes the finished code to out, which must hold Size bytes.
func (a *Assembler) Link(out []byte) {
	a.Switch(Hot)
	var starts [sectionCount]int32
	end := 0
	for i, section := range a.sections {
		starts[i] = int32(end)
		end += copy(out[end:], section)
	}
	for _, r := range a.references {
		to, start := a.labels[r.to], starts[r.section]
		if !to.bound {
			panic("amd64: a label is used but never bound")
		}
		binary.LittleEndian.PutUint32(out[start+r.field:], uint32(starts[to.section]+to.offset-start-r.from))
	}
}

var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0f\x1f\x00",
	4: "\x0f\x1f\x40\x00",
	5: "\x0f\x1f\x44\x00\x00",
	6: "\x66\x0f\x1f\x44\x00\x00",
	7: "\x0f\x1f\x80\x00\x00\x00\x00",
	8: "\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// Align pads the hot section with no-ops up to a multiple of boundary, a power of two.
func (a *Assembler) Align(boundary int) {
	for missing := -(int(a.origin) + len(a.code)) & (boundary - 1); missing > 0; {
		nop := nops[min(missing, len(nops)-1)]
		a.code = append(a.code, nop...)
		missing -= len(nop)
	}
}

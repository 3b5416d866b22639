package classfile

import (
	"iter"
	"slices"
)

// MaxCodeSize is the most bytes that a method's code may have.
const MaxCodeSize = 65535

// Code is a method's body. Its tables are decoded on each call and nothing is cached,
// so a Code may be shared between goroutines.
type Code struct {
	MaxStack, MaxLocals int
	Bytes               []byte
	Handlers            []Handler

	pool       *Pool
	attributes []byte // the undecoded table, with its count
}

// Handler catches exceptions thrown from bci Start up to but excluding End. CatchType 0 catches all.
type Handler struct {
	Start, End, Target int
	CatchType          Index
}

// Line says that a source line starts at a bci.
type Line struct{ BCI, Line int }

// Variable is a local variable, in scope for Length bytes from bci Start.
type Variable struct {
	Start, Length, Slot         int
	Name, Descriptor, Signature string
}

// tables yields the contents of each attribute of that name: the debug tables may come in pieces.
func (c *Code) tables(name string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		r := reader{data: c.attributes}
		for range r.u2() {
			found, body := c.pool.Utf8(r.index()), r.bytes(r.u4())
			if found == name && !yield(body) {
				return
			}
		}
	}
}

// StackMapTable returns the raw contents of that attribute, or nil.
func (c *Code) StackMapTable() []byte {
	for body := range c.tables("StackMapTable") {
		return body
	}
	return nil
}

func (c *Code) lines(yield func(Line) bool) {
	for body := range c.tables("LineNumberTable") {
		r := reader{data: body}
		for range r.count(4) {
			if !yield(Line{r.u2(), r.u2()}) {
				return
			}
		}
	}
}

// Lines returns the line table in the order of the file.
func (c *Code) Lines() []Line {
	var lines []Line
	for line := range c.lines {
		lines = append(lines, line)
	}
	return lines
}

// LineAt returns the source line of a bci, or -1. Like HotSpot, it takes the first entry for exactly
// that bci, or else the last of the nearest entries before it.
func (c *Code) LineAt(bci int) int {
	best := Line{0, -1}
	for line := range c.lines {
		if line.BCI == bci {
			return line.Line
		}
		if line.BCI < bci && line.BCI >= best.BCI {
			best = line
		}
	}
	return best.Line
}

func (c *Code) variables(table string) iter.Seq[Variable] {
	return func(yield func(Variable) bool) {
		for body := range c.tables(table) {
			r := reader{data: body}
			for range r.count(10) {
				if !yield(Variable{
					Start: r.u2(), Length: r.u2(),
					Name: c.pool.Utf8(r.index()), Descriptor: c.pool.Utf8(r.index()), Slot: r.u2(),
				}) {
					return
				}
			}
		}
	}
}

// Variables returns the local variables in the order of the file; nil without debug information.
func (c *Code) Variables() []Variable {
	all, generic := slices.Collect(c.variables("LocalVariableTable")), slices.Collect(c.variables("LocalVariableTypeTable"))
	if len(generic) == 0 {
		return all
	}
	signatures := make(map[[3]int]string, len(generic))
	for _, v := range generic {
		signatures[[3]int{v.Start, v.Length, v.Slot}] = v.Descriptor
	}
	for i, v := range all {
		all[i].Signature = signatures[[3]int{v.Start, v.Length, v.Slot}]
	}
	return all
}

// FirstLineBCI is where the code of the source begins. That is zero unless a tool such as JaCoCo has
// put code before it, which has neither a line nor a variable.
func (c *Code) FirstLineBCI() int {
	first := -1
	for line := range c.lines {
		if first < 0 || line.BCI < first {
			first = line.BCI
		}
	}
	for _, variable := range c.Variables() {
		first = min(first, variable.Start)
	}
	return max(first, 0)
}

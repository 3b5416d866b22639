package profile

import (
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"
	"time"

	"example.com/vmdbg/debugger"
)

//go:embed flame.html
var flamePage string

// A flameNode is all the samples whose stacks begin alike.
type flameNode struct {
	time     time.Duration
	kinds    map[string]time.Duration
	children map[string]*flameNode
}

// A flameBox is a node as it is drawn. Left and Width are percentages.
type flameBox struct {
	Name, Kind  string
	Time        time.Duration
	Depth       int
	Left, Width float64
}

func (n *flameNode) add(name, kind string, spent time.Duration) *flameNode {
	child := n.children[name]
	if child == nil {
		child = &flameNode{kinds: map[string]time.Duration{}, children: map[string]*flameNode{}}
		n.children[name] = child
	}
	child.time += spent
	child.kinds[kind] += spent
	return child
}

// WriteFlameGraph writes one HTML page that needs nothing else.
func (r *Report) WriteFlameGraph(out io.Writer) error {
	const narrowest = 0.02
	ground := &flameNode{children: map[string]*flameNode{}}
	for _, sample := range r.profile.Sample {
		node := ground.add("all", "vm", timeOf(sample))
		for _, location := range slices.Backward(sample.Location) {
			for _, line := range slices.Backward(location.Line) {
				node = node.add(line.Function.Name, r.places[location].kindName(), timeOf(sample))
			}
		}
	}
	var boxes []flameBox
	var place func(n *flameNode, depth int, left float64)
	rows := 0
	place = func(n *flameNode, depth int, left float64) {
		for _, name := range slices.Sorted(maps.Keys(n.children)) {
			child := n.children[name]
			width := r.percent(child.time)
			if width >= narrowest {
				boxes, rows = append(boxes, flameBox{debugger.Escape(name), mainKind(child.kinds), round(child.time), depth, left, width}), max(rows, depth+1)
				place(child, depth+1, left)
			}
			left += width
		}
	}
	place(ground, 0, 0)
	return template.Must(template.New("flame").Parse(flamePage)).Execute(out, struct {
		*Report
		Boxes []flameBox
		Rows  int
	}{r, boxes, rows})
}

package hang

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/coroutine"
	"example.com/vmdbg/vm"
)

// nameCoroutines adds to a finding whose thread waits in runBlocking, since the thread's own stack
// says nothing of what is stuck. The coroutines that wait for no other come first.
func (d *diagnosis) nameCoroutines(f *Finding, culprits []*node) {
	const mostListed = 8
	if !slices.ContainsFunc(culprits, (*node).runsCoroutines) {
		return
	}
	all := coroutine.List(d.Machine, d.options.Inspector)
	suspended := filter(all, func(c *coroutine.Coroutine) bool { return c.Thread == nil })
	stuck := filter(suspended, func(c *coroutine.Coroutine) bool { return c.Awaits == nil })
	joining := filter(suspended, func(c *coroutine.Coroutine) bool { return c.Awaits != nil })
	ordered := slices.Concat(stuck, joining)
	for i, c := range ordered[:min(len(ordered), mostListed)] {
		sentence := d.describeCoroutine(c)
		if i == 0 {
			f.Summary += " " + sentence
		} else {
			f.Notes = append(f.Notes, sentence)
		}
	}
	if len(ordered) > mostListed {
		f.Notes = append(f.Notes, fmt.Sprintf("%d more are suspended; the command coroutines lists them all.", len(ordered)-mostListed))
	}
}

func (n *node) runsCoroutines() bool {
	return slices.ContainsFunc(n.frames, func(f vm.Frame) bool {
		class := f.Method.Class.Name
		return strings.HasPrefix(class, "kotlinx/coroutines/Blocking") || class == "kotlin/coroutines/jvm/internal/RunSuspend"
	})
}

func (d *diagnosis) describeCoroutine(c *coroutine.Coroutine) string {
	own := slices.IndexFunc(c.Frames, func(f coroutine.Frame) bool { return d.IsOwn(f.Method) })
	f := c.Frames[max(own, 0)]
	at := NewPlace(f.Method, f.Method.Code.LineAt(f.BCI), 0, d.options.Source)
	switch {
	case c.Awaits != nil:
		return fmt.Sprintf("Coroutine %s waits for coroutine %s at %s.", c.Name, c.Awaits.Name, at)
	case f.Callee == "":
		return fmt.Sprintf("Coroutine %s has not begun %s.", c.Name, at)
	}
	return fmt.Sprintf("Coroutine %s is suspended in %s at %s.", c.Name, f.Callee, at)
}

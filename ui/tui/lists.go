package tui

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

type breakpointsPane struct {
	view
	breakpoints []debugger.Breakpoint
}

func (p *breakpointsPane) show(s *snapshot) { p.breakpoints = s.breakpoints }

func (p *breakpointsPane) len() int { return len(p.breakpoints) }

func (p *breakpointsPane) caption() caption {
	return caption{title: "Breakpoints", empty: "None. b sets one at the cursor."}
}

func (p *breakpointsPane) row(i, width int) row {
	b := p.breakpoints[i]
	gutter := markGlyph(debugger.Mark{ID: b.ID, Enabled: b.Enabled}).add(muted, fmt.Sprintf(" %d ", b.ID))
	text := styled(plain, b.Location)
	if b.Kind != debugger.AtLocation {
		text = styled(plain, command.Subject(b.BreakpointRequest))
	}
	trigger := command.TriggerText(b.Trigger)
	for _, tag := range []struct {
		holds bool
		role  role
		text  string
	}{
		{b.Exit, keyword, "on exit"},
		{trigger != "", keyword, trigger},
		{b.Temporary, keyword, "once"},
		{len(b.Sites) > 1, muted, fmt.Sprintf("%d places", len(b.Sites))},
		{b.Pending, warning, "pending"},
		{b.Warning != "", warning, b.Warning},
	} {
		if tag.holds {
			text = text.add(tag.role, "  "+tag.text)
		}
	}
	return row{gutter, spread(text, styled(muted, command.Plural(b.Hits, "hit")+" "), width-gutter.width()), unshaded}
}

func (p *breakpointsPane) press(a action) request {
	if p.cursor >= len(p.breakpoints) {
		return nil
	}
	b := p.breakpoints[p.cursor]
	if a == open && len(b.Sites) > 0 {
		return func(m *model) { m.submit(browse(b.Sites[0].Method, b.Sites[0].BCI)) }
	}
	return atLocation(a, b.Location, debugger.Mark{ID: b.ID, Enabled: b.Enabled})
}

func (p *breakpointsPane) hints() []hint {
	return []hint{{"Enter", "show"}, {"B", "on/off"}, {"x", "delete"}}
}

// A regionsPane lists compiled code: the hottest first, and then the newest.
type regionsPane struct {
	view
	regions []debugger.Region
	heat    map[debugger.Address]float64
}

func (p *regionsPane) show(s *snapshot) {
	p.regions = slices.Clone(s.regions)
	p.heat = s.heat
	if len(s.heat) > 0 {
		slices.SortStableFunc(p.regions, func(a, b debugger.Region) int { return cmp.Compare(s.heat[a.Start], s.heat[b.Start]) })
	}
}

func (p *regionsPane) len() int { return len(p.regions) }

func (p *regionsPane) at(i int) debugger.Region { return p.regions[len(p.regions)-1-i] }

func (p *regionsPane) text(i int) string {
	return p.at(i).Start.String() + " " + p.at(i).Method.String()
}

func (p *regionsPane) caption() caption {
	c := caption{title: "JIT", empty: "Nothing is compiled yet."}
	if len(p.regions) > 0 {
		c.detail = command.Plural(len(p.regions), "region")
	}
	return c
}

func (p *regionsPane) row(i, width int) row {
	r := p.at(i)
	nameWidth := min(36, width/3)
	text := methodName(r.Method, r.Dropped != "", nameWidth).padTo(nameWidth).
		add(muted, " "+r.Start.String()).add(number, fmt.Sprintf(" %5d B", r.Size)).add(good, fmt.Sprintf(" T%d ", r.Tier))
	if r.Dropped != "" {
		text = text.add(warning, "dropped: "+r.Dropped)
	} else {
		text = text.add(muted, r.Why)
	}
	for i, m := range r.Inlined {
		if i == 0 {
			text = text.add(muted, "; inlines")
		}
		text = text.add(typeName, " "+m.Short())
	}
	return row{p.heatOf(r), text, unshaded}
}

// heatOf is a region's share of the running time, as a bar and a number.
func (p *regionsPane) heatOf(r debugger.Region) line {
	share, sampled := p.heat[r.Start]
	bars := []rune("▁▂▃▄▅▆▇█")
	switch {
	case sampled:
		return styled(warning, fmt.Sprintf(" %c%3.0f%% ", bars[int(share*float64(len(bars)-1))], 100*share))
	case len(p.heat) > 0:
		return styled(plain, "       ")
	}
	return styled(plain, " ")
}

func (p *regionsPane) press(a action) request {
	if p.cursor >= len(p.regions) {
		return nil
	}
	method := p.at(p.cursor).Method
	switch a {
	case open:
		return func(m *model) { m.submit(browse(method, 0)) }
	case remove:
		return func(m *model) { m.submit(deoptimize(method)) }
	case toggleBreakpoint:
		return atLocation(a, method.String(), debugger.Mark{})
	}
	return nil
}

func (p *regionsPane) hints() []hint { return []hint{{"Enter", "show"}, {"x", "deoptimise"}} }

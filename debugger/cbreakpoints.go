package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/debugger/internal/ctarget"
	"example.com/vmdbg/debugger/internal/cvalue"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/trigger"
	"example.com/vmdbg/vm/trap"
)

// A cBreakpoint is the part of a breakpoint that is particular to C. Its methods allow for nil.
type cBreakpoint struct {
	location  ctarget.Location
	condition cvalue.Expression // nil for none
	armed     *ctarget.Breakpoint
}

// prepareC reports whether a breakpoint's location is one in C. A class's name is not, unless a library
// defines it too, and neither is main: whoever types those wants Java, and is told how to name a method.
func (s *Session) prepareC(b *breakpoint) (isC bool, err error) {
	location, ok := ctarget.ParseLocation(b.request.Location)
	if !ok {
		return false, nil
	}
	if location.Symbol != "" && !s.runtime.C.Defines(location.Symbol) {
		if class, _ := s.symbols.ClassNamed(location.Symbol); class.Classes != nil || location.Symbol == "main" {
			return false, nil
		}
		b.warning = fmt.Sprintf("no loaded library has a C function %s; a Java method is named as in Class.%[1]s", location.Symbol)
	}
	if b.request.Exit {
		return true, errors.New("a breakpoint on exit needs a Java method; in C, use stepout")
	}
	b.reason = ReasonBreakpoint
	b.inC = &cBreakpoint{location: location}
	return true, nil
}

// parseTrigger reads a trigger's expressions in the language of the breakpoint.
func (b *breakpoint) parseTrigger(t Trigger) (trigger.Trigger, error) {
	if b.inC == nil {
		return t.parse()
	}
	parsed, err := trigger.Parse("", t.HitCount, "")
	var condition cvalue.Expression
	if err == nil && t.Condition != "" {
		condition, err = cvalue.Parse(t.Condition)
	}
	if err == nil {
		b.inC.condition = condition
	}
	return parsed, err
}

func (s *Session) armInC(b *breakpoint) {
	b.inC.remove()
	accept := func(thread trap.ThreadID, f cstack.Frame) bool { return s.triggersInC(b, thread, f) }
	b.inC.armed = s.runtime.C.Add(&ctarget.Breakpoint{Location: b.inC.location, Accept: accept})
	b.inC.enable(b.enabled)
}

func (c *cBreakpoint) enable(enabled bool) {
	if c != nil {
		c.armed.Enable(enabled)
	}
}

func (c *cBreakpoint) remove() {
	if c != nil {
		c.armed.Remove()
		c.armed = nil
	}
}

func (c *cBreakpoint) sites() []Site {
	sites := []Site{}
	if c == nil || c.armed == nil {
		return sites
	}
	for _, site := range c.armed.Sites {
		at := describeCPlace(site.Image, site.Image.PlacesAt(site.Address)[0], Address(site.Address))
		sites = append(sites, Site{BCI: -1, Line: cmp.Or(at.Line, -1), C: at})
	}
	return sites
}

func (b *breakpoint) describeInC() Breakpoint {
	described := Breakpoint{ID: b.id, BreakpointRequest: b.request, Enabled: b.enabled, Hits: b.hits.Count, Sites: b.inC.sites(), InC: true}
	described.Pending = len(described.Sites) == 0
	if described.Pending && b.inC.armed != nil {
		described.Warning = cmp.Or(b.inC.armed.Warning, b.warning)
	}
	return described
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}`)

// triggersInC is triggers for C, which no replay passes twice.
func (s *Session) triggersInC(b *breakpoint, thread trap.ThreadID, f cstack.Frame) bool {
	id, t := s.threadOn(thread)
	name := b.request.Thread
	if name != "" && name != strconv.Itoa(int(id)) && (t == nil || name != inspect.ThreadName(t)) && (t != nil || name != ctarget.ThreadName(thread)) {
		return false
	}
	b.problem = ""
	holds, err := b.inC.holds(f)
	if err != nil {
		b.problem = fmt.Sprintf("the condition of breakpoint %d failed: %v", b.id, err)
		return true
	}
	if !holds {
		return false
	}
	b.hits.Count++
	picked := b.trigger.Picks == nil || b.trigger.Picks(b.hits.Count)
	if !picked || b.request.Log == "" {
		return picked
	}
	s.logInC(b.request.Log, f)
	if b.request.Temporary {
		s.breakpoints.delete(b)
	}
	return false
}

func (c *cBreakpoint) holds(f cstack.Frame) (bool, error) {
	if c.condition == nil {
		return true, nil
	}
	value, err := c.condition(f)
	if err != nil {
		return false, err
	}
	return value.IsTrue()
}

func (s *Session) logInC(template string, f cstack.Frame) {
	line := placeholder.ReplaceAllStringFunc(template, func(text string) string {
		if text == "{{" || text == "}}" {
			return text[:1]
		}
		value, err := s.evaluateInC(f, text[1:len(text)-1])
		if err != nil {
			return "<" + err.Error() + ">"
		}
		return value.Text
	})
	s.c.values = nil
	if s.options.Stdout != nil {
		fmt.Fprintln(s.options.Stdout, line)
	}
}

func (s *Session) reportHitsInC(hits []*ctarget.Breakpoint) {
	for _, b := range s.breakpoints.all {
		if b.inC != nil && slices.Contains(hits, b.inC.armed) {
			defer s.reportHit(b, nil) // It may change the list.
		}
	}
}

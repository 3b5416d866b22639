package profile

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/vm"
)

const (
	period = 2 * time.Millisecond
	// deepest is how many frames a sample has, so that deep recursion costs no more.
	deepest = 256
)

// The names of what is no method.
const (
	collector   = "[garbage collector]"
	olderFrames = "[older frames]"
)

// A place is what a location in the profile stands for: a bytecode in one tier, or a name alone.
type place struct {
	method *vm.Method
	index  int
	kind   vm.FrameKind
	name   string
	inC    vm.CPlace
}

// A sampler adds up the samples that have the same thread and stack.
type sampler struct {
	filter     *trace.Filter
	profile    *profile.Profile
	outOfScope time.Duration

	places    map[*profile.Location]place
	locations map[place]*profile.Location
	functions map[place]*profile.Function
	samples   map[string]*profile.Sample
	stack     []*profile.Location
	key       []byte

	// These are nil if nothing looks into C.
	observer  vm.CObserver
	latestInC func(*vm.Thread) []vm.CPlace
}

func newSampler(filter *trace.Filter) *sampler {
	running := &profile.ValueType{Type: "time", Unit: "nanoseconds"}
	return &sampler{
		filter: filter,
		profile: &profile.Profile{
			SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, running}, PeriodType: running, Period: int64(period),
			Mapping: []*profile.Mapping{{ID: 1, File: "java", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
		},
		places: map[*profile.Location]place{}, locations: map[place]*profile.Location{},
		functions: map[place]*profile.Function{}, samples: map[string]*profile.Sample{},
	}
}

func (s *sampler) take(t *vm.Thread, doing vm.Activity, elapsed time.Duration) {
	var inC []vm.CPlace
	if doing == vm.InNative && s.latestInC != nil {
		inC = s.latestInC(t)
	}
	s.walk(t, doing, inC)
	s.add(inspect.ThreadName(t), elapsed)
}

// takeInC is take for a thread that has yet to come back from C, or that only C knows.
func (s *sampler) takeInC(sample vm.CSample) {
	if sample.Thread == nil {
		s.stack = s.appendC(s.stack[:0], sample.Frames)
		s.add(sample.Name, sample.Elapsed)
		return
	}
	s.walk(sample.Thread, vm.InNative, sample.Frames)
	s.add(inspect.ThreadName(sample.Thread), sample.Elapsed)
}

func (s *sampler) appendC(stack []*profile.Location, frames []vm.CPlace) []*profile.Location {
	for _, f := range frames {
		stack = append(stack, s.location(place{inC: f}))
	}
	return stack
}

// add counts time for the stack that has just been walked.
func (s *sampler) add(thread string, elapsed time.Duration) {
	if len(s.stack) == 0 {
		s.outOfScope += elapsed
		return
	}
	s.key = binary.AppendUvarint(s.key[:0], uint64(len(s.stack)))
	for _, location := range s.stack {
		s.key = binary.AppendUvarint(s.key, location.ID)
	}
	s.key = append(s.key, thread...)
	sample := s.samples[string(s.key)]
	if sample == nil {
		sample = &profile.Sample{Location: slices.Clone(s.stack), Value: make([]int64, 2), Label: map[string][]string{"thread": {thread}}}
		s.samples[string(s.key)], s.profile.Sample = sample, append(s.profile.Sample, sample)
	}
	sample.Value[0]++
	sample.Value[1] += int64(elapsed)
}

// walk lists the thread's frames that are in scope, newest first. The time of those that are not
// falls to their caller. The top frame has made the C frames inC.
func (s *sampler) walk(t *vm.Thread, doing vm.Activity, inC []vm.CPlace) {
	s.stack = s.stack[:0]
	everything := s.filter.Reach == trace.All
	depth, linking := 0, t.Linking()
	forUser := 0 // how many of the frames so far have a frame of the program's own at or under them
	for f, level := range t.LinkingFrames() {
		depth++
		if depth > deepest && (everything || forUser > 0) {
			forUser = len(s.stack)
			if forUser > 0 {
				s.stack, forUser = append(s.stack, s.location(place{name: olderFrames})), forUser+1
			}
			break
		}
		if level != linking && !everything { // what lay above was the VM's own loading or linking
			s.stack, linking = s.stack[:forUser], level
		}
		waits := depth == 1 && doing == vm.InJava && f.Method.Code == nil
		if f.Method.Code == nil && s.observer != nil {
			if depth > 1 || inC == nil && !waits {
				inC = s.observer.Callers(t, f)
			}
			s.stack = s.appendC(s.stack, inC)
		}
		if !waits && len(s.stack) < deepest && s.filter.Includes(f.Method) {
			s.stack = append(s.stack, s.location(place{method: f.Method, index: max(f.Index, 0), kind: f.Kind()}))
		}
		if everything || trace.IsUser(f.Method.Class) {
			forUser = len(s.stack)
		}
	}
	s.stack = s.stack[:forUser]
	if doing == vm.InCollector && forUser > 0 {
		s.stack = slices.Insert(s.stack, 0, s.location(place{name: collector}))
	}
}

func (s *sampler) location(p place) *profile.Location {
	location := s.locations[p]
	if location == nil {
		location = &profile.Location{ID: uint64(len(s.locations) + 1), Mapping: s.profile.Mapping[0], Line: s.linesOf(p)}
		s.locations[p] = location
		s.places[location] = p
		s.profile.Location = append(s.profile.Location, location)
	}
	return location
}

// linesOf has a line for each function that Kotlin has inlined at a place, and then that of the method.
func (s *sampler) linesOf(p place) (lines []profile.Line) {
	if c := p.inC; c.Function != "" {
		whole := vm.CPlace{Function: c.Function, Library: c.Library, File: c.File}
		return []profile.Line{{Function: s.function(place{inC: whole}), Line: int64(c.Line)}}
	}
	own := s.function(place{method: p.method, name: p.name})
	m := p.method
	if m == nil || m.Code == nil {
		return []profile.Line{{Function: own}}
	}
	for _, frame := range linemap.Frames(m.File, m.Method, int(m.Instr(p.index).BCI)) {
		function := own
		if frame.Name != "" {
			function = s.function(place{name: strings.ReplaceAll(inspect.UTF8(frame.Class), "/", ".") + "." + frame.Name})
			function.Filename = frame.Path()
		}
		lines = append(lines, profile.Line{Function: function, Line: int64(max(frame.Line, 0))})
	}
	return lines
}

func (s *sampler) function(p place) *profile.Function {
	function := s.functions[p]
	if function == nil {
		function = &profile.Function{ID: uint64(len(s.functions) + 1), Name: p.name}
		if c := p.inC; c.Function != "" {
			function.Name = fmt.Sprintf("%s (%s)", c.Function, c.Library)
			function.Filename = c.File
		}
		if m := p.method; m != nil {
			function.Name, function.SystemName = inspect.UTF8(m.Class.JavaName()+"."+m.Name), inspect.UTF8(m.String())
			function.Filename, function.StartLine = linemap.Of(m.File).Own().Path(), int64(max(lineOf(m, 0), 0))
		}
		s.functions[p], s.profile.Function = function, append(s.profile.Function, function)
	}
	return function
}

// lineOf is -1 if the line is unknown.
func lineOf(m *vm.Method, index int) int {
	if m.Code == nil {
		return -1
	}
	return linemap.OwnLine(m.File, m.Method, int(m.Instr(index).BCI))
}

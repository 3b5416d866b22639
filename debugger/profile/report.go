package profile

import (
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"example.com/vmdbg/vm"
)

// A Report is what a profiler has found. In JSON its times are nanoseconds.
type Report struct {
	Program    string        `json:"-"`
	Elapsed    time.Duration `json:"elapsed"`
	Sampled    time.Duration `json:"sampled"` // in scope
	OutOfScope time.Duration `json:"outOfScope"`
	Samples    int64         `json:"samples"`
	Methods    []*Method     `json:"methods"` // hottest first
	Loops      []*Loop       `json:"loops"`
	Stats      *Stats        `json:"stats,omitempty"`
	Unmatched  []string      `json:"-"` // globs of the scope

	profile *profile.Profile
	places  map[*profile.Location]place
}

// Cost is the time spent in some code itself, and that with all that it calls.
type Cost struct {
	Self  time.Duration `json:"self"`
	Total time.Duration `json:"total"`

	counted *profile.Sample // the latest in Total, which has a recursive stack only once
}

func (c *Cost) add(sample *profile.Sample, isSelf bool) {
	if isSelf {
		c.Self += timeOf(sample)
	}
	if c.counted != sample {
		c.Total, c.counted = c.Total+timeOf(sample), sample
	}
}

func (c *Cost) compare(other *Cost) int {
	return cmp.Or(cmp.Compare(other.Self, c.Self), cmp.Compare(other.Total, c.Total))
}

// A Method is the cost of a method, or of a Go function.
type Method struct {
	Method string `json:"method"`
	Cost
	Kinds map[string]time.Duration `json:"kinds"` // Self, by the kind of frame

	function *profile.Function
}

// A Loop is the cost of the bytecodes from the target of backward jumps to the last of those jumps.
// Its Self leaves out the loops inside it.
type Loop struct {
	Method string `json:"method"`
	BCI    int    `json:"bci"`
	Line   int    `json:"line"`
	Cost

	function    *profile.Function
	first, last int // indexes
}

func timeOf(sample *profile.Sample) time.Duration { return time.Duration(sample.Value[1]) }

func (p place) kindName() string {
	switch {
	case p.inC.Function != "":
		return "native"
	case p.method == nil:
		return "vm"
	case p.kind == vm.InterpretedFrame:
		return "interpreted"
	case p.kind == vm.NativeFrame:
		return "native"
	case p.kind == vm.CompiledFrame:
		return "compiled"
	}
	return "inlined"
}

func newReport(samples *profile.Profile, places map[*profile.Location]place) *Report {
	r := &Report{profile: samples, places: places, Loops: []*Loop{}}
	methods, loops := map[*profile.Function]*Method{}, map[*vm.Method][]*Loop{}
	for _, sample := range samples.Sample {
		r.Samples, r.Sampled = r.Samples+sample.Value[0], r.Sampled+timeOf(sample)
		for depth, location := range sample.Location {
			at := places[location]
			for inlining, line := range location.Line {
				m := methods[line.Function]
				if m == nil {
					m = &Method{Method: fullName(line.Function), Kinds: map[string]time.Duration{}, function: line.Function}
					methods[line.Function] = m
				}
				m.add(sample, depth+inlining == 0)
				if depth+inlining == 0 {
					m.Kinds[at.kindName()] += timeOf(sample)
				}
			}
			if at.method == nil {
				continue
			}
			if _, known := loops[at.method]; !known {
				loops[at.method] = loopsOf(at.method, location.Line[len(location.Line)-1].Function)
				r.Loops = append(r.Loops, loops[at.method]...)
			}
			isSelf := depth == 0
			for _, loop := range loops[at.method] {
				if loop.first <= at.index && at.index <= loop.last {
					loop.add(sample, isSelf)
					isSelf = false
				}
			}
		}
	}
	r.Methods = slices.AppendSeq([]*Method{}, maps.Values(methods))
	slices.SortFunc(r.Methods, func(a, b *Method) int { return cmp.Or(a.compare(&b.Cost), cmp.Compare(a.Method, b.Method)) })
	r.Loops = slices.DeleteFunc(r.Loops, func(l *Loop) bool { return l.Total == 0 })
	slices.SortStableFunc(r.Loops, func(a, b *Loop) int { return cmp.Or(cmp.Compare(b.Total, a.Total), a.compare(&b.Cost)) })
	return r
}

func fullName(f *profile.Function) string { return cmp.Or(f.SystemName, f.Name) }

// loopsOf lists a method's loops, each before those around it.
func loopsOf(m *vm.Method, function *profile.Function) (loops []*Loop) {
	code, ends := m.Decoded(), map[int]int{}
	for index, in := range code.Instrs {
		code.Jumps(in, func(target int) {
			if target <= index {
				ends[target] = index
			}
		})
	}
	for _, first := range slices.Backward(slices.Sorted(maps.Keys(ends))) {
		loops = append(loops, &Loop{
			Method: fullName(function), BCI: int(code.Instrs[first].BCI), Line: lineOf(m, first),
			function: function, first: first, last: ends[first],
		})
	}
	return loops
}

// WritePprof writes the samples for `go tool pprof`.
func (r *Report) WritePprof(out io.Writer) error {
	// Profile.Write drops the error of its last write, which is where a full disk shows.
	compressed := gzip.NewWriter(out)
	return errors.Join(r.profile.WriteUncompressed(compressed), compressed.Close())
}

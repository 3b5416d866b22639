package profile

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"example.com/vmdbg/debugger"
)

// How many rows each table has.
const methodRows, loopRows, countRows = 20, 10, 15

// Text has the hottest rows of each table.
func (r *Report) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d samples cover %v of %v", r.Samples, round(r.Sampled), round(r.Elapsed))
	if r.OutOfScope > 0 {
		fmt.Fprintf(&b, "; %v were out of scope", round(r.OutOfScope))
	}
	b.WriteString(".\n")
	for i, m := range r.Methods[:min(len(r.Methods), methodRows)] {
		if i == 0 {
			b.WriteString("\n  self   total  kind         method\n")
		}
		fmt.Fprintf(&b, "%s  %-11s  %s\n", r.shares(m.Cost), mainKind(m.Kinds), describe(m.function, int(m.function.StartLine)))
	}
	for i, l := range r.Loops[:min(len(r.Loops), loopRows)] {
		if i == 0 {
			b.WriteString("\n  self   total  bytecode     loop in\n")
		}
		fmt.Fprintf(&b, "%s  @%-10d  %s\n", r.shares(l.Cost), l.BCI, describe(l.function, l.Line))
	}
	if s := r.Stats; s != nil {
		writeCounts(&b, "bytecodes", s.Opcodes)
		writeCounts(&b, "calls", s.Calls)
		writeCounts(&b, "objects allocated", s.Allocations)
		writeCounts(&b, "memory reads", s.Reads)
		writeCounts(&b, "memory writes", s.Writes)
		writeCounts(&b, fmt.Sprintf("regions compiled, in %d bytes", s.CodeBytes), s.Compiled)
		writeCounts(&b, "regions dropped", s.Dropped)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// WriteText writes Text as whole lines.
func (r *Report) WriteText(out io.Writer) error {
	_, err := fmt.Fprintln(out, r.Text())
	return err
}

func round(d time.Duration) time.Duration { return d.Round(time.Millisecond) }

func (r *Report) shares(c Cost) string {
	return fmt.Sprintf("%5.1f%%  %5.1f%%", r.percent(c.Self), r.percent(c.Total))
}

func (r *Report) percent(d time.Duration) float64 { return 100 * float64(d) / float64(r.Sampled) }

// mainKind is the kind of frame that has most of the time.
func mainKind(kinds map[string]time.Duration) (kind string) {
	for _, other := range slices.Sorted(maps.Keys(kinds)) {
		if kinds[other] > kinds[kind] {
			kind = other
		}
	}
	return kind
}

func describe(f *profile.Function, line int) string {
	if line <= 0 {
		return debugger.Escape(f.Name)
	}
	return debugger.Escape(fmt.Sprintf("%s  %s:%d", f.Name, f.Filename[strings.LastIndexByte(f.Filename, '/')+1:], line))
}

func writeCounts(b *strings.Builder, title string, counts Counts) {
	var total int64
	for _, n := range counts {
		total += n
	}
	fmt.Fprintf(b, "\n%12d  %s\n", total, title)
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(x, y string) int { return int(counts[y] - counts[x]) })
	for _, name := range names[:min(len(names), countRows)] {
		fmt.Fprintf(b, "%12d    %s\n", counts[name], debugger.Escape(name))
		total -= counts[name]
	}
	if len(names) > countRows {
		fmt.Fprintf(b, "%12d    in %d others\n", total, len(names)-countRows)
	}
}

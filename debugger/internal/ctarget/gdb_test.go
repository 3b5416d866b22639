//go:build long

package ctarget_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// gdbFrame matches a line of gdb's bt that is in the library.
var gdbFrame = regexp.MustCompile(`(?m)^#\d+ +(?:0x\w+ in )?(\S+) \(.*\) (?:at \S*layers\.c:(\d+)|from \S*liblayers\.so)$`)

// gdb debugs a run of vmdbg, which stands where the same C stands in a session.
func TestLongFramesAgreeWithGDB(t *testing.T) {
	inEveryBuild(t, func(l layers, _ string) {
		for which, stop := range map[string]string{"crash": "", "assert": "", "draw": "width"} {
			options := []string{"-q", "-batch", "-nx", "-iex", "set auto-load off", "-iex", "set debuginfod enabled off"}
			commands := []string{"handle all nostop noprint pass", "handle SIGSEGV SIGABRT stop print", "set breakpoint pending on"}
			ours := []string{"continue"}
			if stop != "" {
				commands = append(commands, "break "+stop)
				ours = []string{"break " + stop, "continue"}
			}
			for _, command := range append(commands, "run", "bt") {
				options = append(options, "-ex", command)
			}
			report := javatest.Run(l, "gdb", slices.Concat(options, []string{"--args", javatest.Binary(l), "run"}, l.args(which))...)
			var want, got []string
			for _, m := range gdbFrame.FindAllStringSubmatch(report.Stdout, -1) {
				want = append(want, strings.Trim(m[1], "?")+":"+cmp.Or(m[2], "0"))
			}
			events, _ := l.debug(which, ours...)
			for _, f := range events[len(ours)-1].Frame.C {
				if f.Library == l.library {
					got = append(got, fmt.Sprint(f.Symbol, ":", f.Line))
				}
			}
			if len(want) < 2 || !slices.Equal(got, want) {
				l.Errorf("%s: got %q, and gdb gives %q in\n%s", which, got, want, report.Stdout)
			}
		}
	})
}

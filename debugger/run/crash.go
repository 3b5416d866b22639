package run

import (
	"fmt"
	"strings"

	"example.com/vmdbg/debugger"
)

// reportCrash tells of a crash in C. The program then ends as it does under java.
func (r *run) reportCrash(report string) {
	lines := strings.Split(report, "\n\t")
	for i, line := range lines {
		lines[i] = debugger.Escape(line)
	}
	fmt.Fprintln(r.Stderr, "vmdbg:", strings.Join(lines, "\n\t"))
}

//go:build long

package main_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongBreakAndStepInsideFrameworks(t *testing.T) {
	// Each command is followed by a pattern for its answer.
	sessions := map[string][]string{
		"junit5": {
			"break LibraryTest.failsOnDivision", "pending",
			"continue", `breakpoint 1 in LibraryTest.failsOnDivision @0 \(LibraryTest.java:52`,
			"print stack", `ArrayDeque#\d+ \[\]`,
			"catch ArithmeticException", "Breakpoint 2",
			"next", `exception 2 in LibraryTest.failsOnDivision.*\n.*/ by zero`,
			"delete", "Deleted",
			"tbreak LibraryTest.failsOnComparison", "Breakpoint 3",
			"restart", "entry",
			"continue", "breakpoint 3",
			"step", `step in Assertions\.`,
		},
		"jetty": {
			`break Site.Square.doGet if request.getParameter("n").matches("\\d+")`, "Breakpoint 1",
			"continue", `\[qtp.*breakpoint 1 in Site\$Square.doGet`,
			"next", `step in Site\$Square.doGet.*Site.java:32`,
			`print ("" + n).equals(request.getParameter("n"))`, "true",
			"step", `step in Response.getWriter`,
			"stepout", `returned ResponseWriter#`,
		},
		"rhino": {
			"break *._c_queens*", "pending",
			"continue", `breakpoint 1 in job_js_\d+\._c_queens`,
			"delete", "Deleted",
			"next", `step in job_js_\d+\._c_queens.*\(line 1[67],`,
			"next", `step in job_js_\d+\._c_queens.*\(line 1[789],`,
			"stepi", `step in `,
		},
	}
	for _, workload := range javatest.Workloads(t) {
		session := sessions[workload.Name]
		delete(sessions, workload.Name)
		if session == nil {
			continue
		}
		t.Run(workload.Name, func(t *testing.T) {
			t.Parallel()
			dir, args := t.TempDir(), []string{"--batch"}
			workload.Prepare(t, dir)
			var answers []string
			for pair := range slices.Chunk(session, 2) {
				args, answers = append(args, "--ex", pair[0]), append(answers, pair[1])
			}
			got := javatest.RunIn(t, dir, javatest.Binary(t), append(args, workload.Args...)...)
			if want := strings.Join(answers, `(?s:.*)`); got.ExitCode != 0 || !regexp.MustCompile(want).MatchString(got.Stdout) {
				t.Errorf("exit code %d; want %s in\n%s\n%s", got.ExitCode, want, got.Stdout, got.Stderr)
			}
		})
	}
	if len(sessions) > 0 {
		t.Errorf("workloads are missing: %v", sessions)
	}
}

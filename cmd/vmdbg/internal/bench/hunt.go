package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/vm/javatest"
)

// hunt gives the time to each rare failure, and for the correct programs the speed of the search.
func (b *bench) hunt() {
	sources := javatest.Glob(b, "hunt/rare/*.java")
	sources = append(sources, javatest.Testdata(b, "hunt/OddOneOut.java"), javatest.Testdata(b, "hunt/TwoStages.java"))
	classes := javatest.Compile(b, sources...)
	header("Program", "Failure", "Runs", "Time", "Runs a second", "One run under `java`")
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".java")
		if !b.wants(name) {
			continue
		}
		began := time.Now()
		got := javatest.Run(b, b.vmdbg, "hunt", "--json", "--for", "3s", "-cp", classes, name)
		elapsed := time.Since(began).Seconds()
		lines := strings.Split(strings.TrimSpace(got.Stdout), "\n")
		var last command.Found // a summary has the runs too
		if err := json.Unmarshal([]byte(lines[len(lines)-1]), &last); err != nil {
			b.Fatalf("%s: %v in %+v", name, err, got)
		}
		outcome, speed, peer := last.Kind, "", ""
		if got.ExitCode == 0 {
			began = time.Now()
			javatest.Run(b, b.java, "-cp", classes, name)
			peer = figure("%.3f s", time.Since(began).Seconds())
			outcome = "none"
			speed = figure("%.0f", float64(last.Runs)/elapsed)
		}
		row(name, outcome, fmt.Sprint(last.Runs), figure("%.2f s", elapsed), speed, peer)
	}
}

package main

import (
	"strconv"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestSeedFixesTheRunInEveryMode(t *testing.T) {
	t.Parallel()
	vmdbg, classes := javatest.Binary(t), javatest.Compile(t, javatest.Testdata(t, "seeded/Racy.java"))
	debugged := []string{"debug", "--batch"}
	for _, command := range []string{
		"break Racy.checkpoint", "continue", "stepi 300", "continue", "next",
		"break Racy.bump@5", "continue", "framepop", "continue", "stepout", "delete", "framepop clear", "continue",
	} {
		debugged = append(debugged, "--ex", command)
	}
	const seeds = 12
	totals := map[string]bool{}
	for seed := range seeds {
		program := []string{"--seed", strconv.Itoa(seed), "-cp", classes, "Racy"}
		if seed == 0 {
			program = append(program, "with SecureRandom")
		}
		first := javatest.Run(t, vmdbg, append([]string{"run"}, program...)...)
		lines := strings.Split(first.Stdout, "\n")
		if first.ExitCode != 0 || len(lines) < 8 || lines[6] != "3600" {
			t.Fatalf("seed %d: want an hour's sleep on the virtual clock, got %+v", seed, first)
		}
		totals[lines[0]] = true
		for _, mode := range [][]string{{"run", "-Xint"}, {"run", "-Xcomp"}, debugged} {
			if again := javatest.Run(t, vmdbg, append(mode, program...)...); !strings.Contains(again.Stdout, first.Stdout) {
				t.Errorf("seed %d, %v: got\n%s%s\nwant\n%s", seed, mode[:2], again.Stdout, again.Stderr, first.Stdout)
			}
		}
	}
	if len(totals) < seeds*2/3 {
		t.Errorf("%d seeds gave only these totals of a racy counter: %v", seeds, totals)
	}
}

func TestSeedMustBeAWholeNumber(t *testing.T) {
	t.Parallel()
	for _, seed := range []string{"-1", "x", "9007199254740992"} {
		got := javatest.Run(t, javatest.Binary(t), "run", "--seed", seed, "Main")
		if got.ExitCode != exitUsage || !strings.Contains(got.Stderr, "a seed is a whole number") {
			t.Errorf("--seed %s: got %+v", seed, got)
		}
	}
}

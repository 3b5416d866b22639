package main_test

import (
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestBashCompletion(t *testing.T) {
	const script = `source <("$0" completion bash); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _vmdbg; echo "${COMPREPLY[*]}"`
	for typed, want := range map[string]string{
		"de": "debug demo", "--sour": "--sourcepath", "run --sour": "", "run --see": "--seed", "demo hot": "hotloop", "run -Xi": "-Xint",
	} {
		got := javatest.Run(t, "bash", append([]string{"-c", script, javatest.Binary(t)}, strings.Fields(typed)...)...)
		if strings.TrimSpace(got.Stdout) != want || got.Stderr != "" {
			t.Errorf("%s completes to %q, want %q\n%s", typed, got.Stdout, want, got.Stderr)
		}
	}
}

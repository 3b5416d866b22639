package main

import (
	"testing"

	"example.com/vmdbg/ui/termtest"
	"example.com/vmdbg/vm/javatest"
)

func TestOutputOfCGoesToTheConsolePane(t *testing.T) {
	t.Parallel()
	library := javatest.Library(t, t.TempDir(), javatest.Testdata(t, "jni/layers.c"))
	classes := javatest.Compile(t, javatest.Testdata(t, "jni/Layers.java"))
	term := startOnTerminal(t, onTerminal(t, "--ex", "continue", "-cp", classes, "Layers", library, "write"), termtest.Options{Width: 120, Height: 50})
	term.Expect(`│ +to 1 +[│┃]`, `│ +to 2 +[│┃]`, "■ exited")
	term.Type("q")
	expectExit(t, term, 0)
}

func TestTheScreenFollowsC(t *testing.T) {
	t.Parallel()
	term := startOnTerminal(t, onTerminal(t, "demo", "native", "--ex", "tbreak comes_before", "--ex", "continue"), termtest.Options{Width: 150, Height: 40})
	term.Expect(`▶0 C \.0 +comes_before:17`, `17 ▶ +return`, `a "pear"`, `▶[0-9a-f]{4} mov`)
	term.Type("u")
	term.Expect(`▶0 C \.1 +insert:22`, `22 ▶ +while`, `word +"Fig"`)
	term.Type("m")
	term.Expect("Registers", "rbp +0x")
	term.Type("s")
	term.Expect("■ step +in Sorter.compare")
	term.Type(":compare 0 1.1\r")
	term.Expect(`frame 1\.1, C: insert`, "frame 0, interpreted")
	term.Type("continue\r")
	term.Expect("■ crash +SIGSEGV in take_first")
	term.Type("quit\r")
	expectExit(t, term, 0)
}

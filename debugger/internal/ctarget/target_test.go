package ctarget_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestCrashIsAStop(t *testing.T) {
	inEveryBuild(t, func(l layers, name string) {
		events, _ := l.debug("crash", "continue", "continue", "restart", "continue")
		l.equal([]any{events[0].Reason, events[0].Signal, events[1], events[3].Reason}, "[crash SIGSEGV exit 134 crash]")
		l.equal(events[0].Frame.own(), map[string]string{
			"plain": "[fetch crash act Java_Layers_act]", "optimised": "[crash act Java_Layers_act]", "stripped": "[? ? Java_Layers_act]",
		}[name])
	})
}

func TestRunReportsACrash(t *testing.T) {
	t.Parallel()
	l := build(t, builds["plain"]...)
	for which, wanted := range map[string][]string{
		"crash":       {"SIGSEGV at address 0xa4", fmt.Sprintf("in crash (liblayers.so, layers.c:%d)", l.line("crash")), "at Layers.main(Layers.java:16)"},
		"assert":      {"local == 42", "SIGABRT", fmt.Sprintf("in act (liblayers.so, layers.c:%d)", l.line("assert"))},
		"crash alone": {"which C has started", "in crash_alone"},
		"null call":   {"in 0x0\n\tin act"},
		"overflow":    {"in descend", "more\n", "in Java_Layers_act"},
	} {
		got := l.run(which)
		for _, want := range wanted {
			if got.ExitCode != 134 || !strings.Contains(got.Stderr, want) || strings.Count(got.Stderr, "\n") > 30 {
				t.Errorf("%s gives %+v, want %q", which, got, want)
			}
		}
	}
}

func TestCFramesLieBetweenJavaFrames(t *testing.T) {
	inEveryBuild(t, func(l layers, name string) {
		events, _ := l.debug("draw", "break Layers.back", "continue", "bt")
		frames, want := events[2].Frames, "[call_back draw act Java_Layers_act]"
		if name == "stripped" {
			want = "[? ? ? Java_Layers_act]"
		}
		l.equal([]any{len(frames), frames[0].C, frames[1].own()}, "[3 [] "+want+"]")
	})
}

func TestValues(t *testing.T) {
	t.Parallel()
	l := build(t, builds["plain"]...)
	l.script("draw",
		"break width", `"pending":true`,
		"continue", l.at("breakpoint", "width", "width"),
		"print s->name", "= box",
		"print s->name[1]", "= o",
		"print (*s).corners[1]", "= {x: 11, y: 22}",
		"print s->next->corners", "= [{x: 0, y: 0}, {x: 1, y: 1}]",
		"print (s->corners + 1)->y * 2 - 1", "= 43",
		"print s->colour", "= GREEN",
		"print s->depth", "= -3",
		"print s->area / 2", "= 1.25",
		"print s->measure", "= width",
		"print s->filled && !s->next->next", "= true",
		"print ticks", "= 0",
		"print --depth 2 s", `{"name":"name","type":"const char *","value":"last"}`,
		"print s->next->next->area", "cannot read memory at 0x",
		"print s->colur", "did you mean colour?",
		"print width(s)", "no calls",
		"set across = 1", "cannot change C's variables",
		"up", `"cFrame":1`,
		"print argument", `"type":"int[]"`,
		"locals", `"name":"box","type":"shape"`,
		"compare 0.0 1", `"name":"across"`,
		"registers", `"name":"rbp"`,
		"list", "// measure",
		"frame 0.9", "the oldest C frame of frame 0 is 0.3",
		"frame 1", "",
		"print args.length", "= 2",
	)
}

func TestOptimisedValues(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		build(t, "-O2", version).script("crash",
			"continue", `"crash"`,
			"print index", "= 41",
			"up", "",
			"print which", "= crash",
			"print local", "= 41",
		)
	}
}

func TestCPlusPlus(t *testing.T) {
	t.Parallel()
	l := layers{t, javatest.Library(t, t.TempDir(), javatest.Testdata(t, "jni/shapes.cpp"), "-g")}
	l.script("any",
		"break Square::area", "",
		"continue", `"symbol":"geometry::Square<int>::area"`,
		"print *this", `= {name: "square", side: 3}`,
		"print side * scale", "= 6",
	)
}

func TestStepsGoFromJavaThroughCAndBack(t *testing.T) {
	t.Parallel()
	l := build(t, builds["plain"]...)
	l.script("draw",
		"break Layers.java:16", "",
		"continue", "breakpoint Layers.main:16",
		"step", l.at("step", "Java_Layers_act", "entry"),
		"next", l.at("step", "Java_Layers_act", "dispatch"),
		"tbreak layers.c:"+fmt.Sprint(l.line("measure")), `"pending":false`,
		"next", l.at("breakpoint", "draw", "measure"),
		"step", l.at("step", "width", "width"),
		"stepm", `"machine":`,
		"stepout", `"value":"10"`,
		"next", l.at("step", "draw", "draw"),
		"step 2", l.at("step", "call_back", "call back"),
		"step", "step Layers.back:8",
		"next", l.at("step", "call_back", "call back"),
		"next", l.at("step", "call_back", "after back"),
		"frame 0.2", "",
		"stepout", l.at("step", "Java_Layers_act", "dispatch"),
		"stepout", "step Layers.main:16",
		"continue", "exit 0",
	)
}

func TestBreakpointsMissNoThread(t *testing.T) {
	t.Parallel()
	l := build(t, builds["optimised"]...)
	events, output := l.debug("count", "break --log 'adds {i}' add if i >= 10", "break add if sum == 21", "continue", "print i", "continue", "print i", "continue")
	l.equal([]any{events[3], events[5], events[6], strings.Count(output, "adds")}, "[= 7 = 7 exit 0 20]")
	if events[2].Thread == events[4].Thread {
		t.Errorf("both hits are in %s", events[2].Thread)
	}
}

func TestStopHaltsCWithoutDisturbingIt(t *testing.T) {
	t.Parallel()
	l := build(t, builds["plain"]...)
	events, _ := l.debug("spin", "tbreak spin", "continue", "continue --for 50ms", "frame 0.0", "print ticks", "bt --all", "print ticks")
	l.equal(events[6], events[4].String())
	// The pause interrupts the poll, which must not fail. On a slow machine the first run may reach the exit.
	_, output := l.debug("poll", "tbreak act", "continue", "continue --for 100ms", "continue")
	l.equal(output, "result 0\n")
}

func TestOutputAndExitOfCStayInTheSession(t *testing.T) {
	t.Parallel()
	l := build(t, builds["stripped"]...)
	_, output := l.debug("write", "continue")
	l.equal([]bool{strings.Contains(output, "to 1\n"), strings.Contains(output, "to 2\n")}, "[true true]")
	_, output = l.debug("draw", "continue")
	l.equal(output, "drawn 31\nresult 32\n")
	l.equal(strings.Contains(l.run("draw", "--json").Stdout, `"text":"drawn 31\n"`), "true")
	l.script("exit", "continue", "exit 7", "restart", "", "continue", "exit 7")
}

func TestSeparateAndDamagedDebugInformation(t *testing.T) {
	t.Parallel()
	l := build(t, builds["plain"]...)
	objcopy := func(args ...string) {
		if result := javatest.Run(t, "objcopy", args...); result.ExitCode != 0 {
			t.Fatalf("objcopy: %+v", result)
		}
	}
	separate, rubbish := l.library+".debug", filepath.Join(t.TempDir(), "rubbish")
	objcopy("--only-keep-debug", l.library, separate)
	objcopy("--strip-all", "--add-gnu-debuglink", separate, l.library)
	l.script("crash", "continue", l.at("crash", "fetch", "fetch"), "print index", "= 41")

	if err := os.WriteFile(rubbish, []byte(strings.Repeat("\xfe\x01\x80", 500)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, section := range []string{".debug_info", ".debug_line", ".debug_abbrev"} {
		l := build(t, builds["plain"]...)
		objcopy("--update-section", section+"="+rubbish, l.library)
		l.script("crash", "break layers.c:1", "", "continue", `"symbol":"Java_Layers_act"`)
	}
}

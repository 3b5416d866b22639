package ctarget_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestHangsInCAreExplained(t *testing.T) {
	inEveryBuild(t, func(l layers, name string) {
		for which, want := range map[string]string{"lock": "deadlock: main waits for itself", "cycle": "deadlock: main and other wait for each other"} {
			got := l.run(which)
			if got.ExitCode != 124 || !strings.Contains(got.Stderr, want) || name != "stripped" && !strings.Contains(got.Stderr, "the mutex gate") {
				l.Errorf("%s gives %+v", which, got)
			}
		}
		where := fmt.Sprintf("spin (liblayers.so, layers.c:%d)", l.line("spin"))
		if name == "stripped" {
			where = "(liblayers.so)"
		}
		l.suspects("spin", "spin", where)
		l.suspects("keeper", "io-wait", "held by keeper")
	})
}

// suspects lets the program run for longer and longer, until it has come to its hang.
func (l layers) suspects(which, kind, summary string) {
	var pause event
	for milliseconds := 100; milliseconds < 30_000; milliseconds *= 3 {
		events, _ := l.debug(which, "tbreak Java_Layers_act", "continue", fmt.Sprintf("continue --for %dms", milliseconds))
		pause = events[2]
		if len(pause.Findings) == 1 && pause.Findings[0].Kind == kind && strings.Contains(pause.Findings[0].Summary, summary) {
			return
		}
	}
	l.Errorf("%s gives %s", which, pause.raw)
}

func TestProfileHasCFrames(t *testing.T) {
	t.Parallel()
	l := build(t, builds["optimised"]...)
	got := javatest.Run(t, javatest.Binary(t), append([]string{"profile", "--json"}, l.args("work")...)...)
	for _, method := range []string{"work (liblayers.so)", "Java_Layers_act (liblayers.so)", "Layers.act("} {
		if !strings.Contains(got.Stdout, `"method":"`+method) {
			t.Errorf("the profile lacks %s: %+v", method, got)
		}
	}
}

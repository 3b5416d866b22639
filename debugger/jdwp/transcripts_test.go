package jdwp

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

func scenarios() []string {
	return strings.Fields("types values invocations steps events exceptions threads monitors frames redefinition collection endings")
}

// compareTranscripts has JDI debug each scenario on vmdbg and on HotSpot. The client is the JDK's, unless
// the last arguments give the Bootstrap class and the jars of another.
func compareTranscripts(t *testing.T, jdk *classpath.JDK, mode string, scenarios []string, client ...string) {
	for _, scenario := range scenarios {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			driver := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classesFor(t), "Transcripts", scenario}
			if client != nil {
				driver[3] += ":" + strings.Join(client[1:], ":")
				driver = slices.Insert(driver, 0, "-Djdi="+client[0])
			}
			want := javatest.JavaWith(t, jdk, slices.Concat(driver, hotSpot(jdk))...)
			if want.ExitCode != 0 || !strings.Contains(want.Stdout, "output [") {
				t.Fatalf("the scenario fails on HotSpot: %+v", want)
			}
			got := javatest.Run(t, hotSpot(jdk)[0], slices.Concat(driver, vmdbg(t, jdk, mode))...)
			if got.Stdout != want.Stdout || got.ExitCode != 0 {
				t.Errorf("%s\n%s", javatest.FirstDifferingLine(got.Stdout, want.Stdout), got.Stderr)
			}
		})
	}
}

func TestJDISeesWhatItSeesOnHotSpot(t *testing.T) {
	t.Parallel()
	compareTranscripts(t, defaultJDK(t), "-Xmixed", scenarios())
}

// jdbSession attaches jdb to a launcher's run of Subject, and returns what it says.
func jdbSession(t *testing.T, launcher []string) string {
	d := serve(t, launcher, "", "values")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	jdb := exec.CommandContext(ctx, filepath.Join(defaultJDK(t).Home, "bin", "jdb"), "-J-XX:TieredStopAtLevel=1", "-attach", d.port())
	jdb.Env = javatest.Env(t)
	typed, err := jdb.StdinPipe()
	d.must(err)
	shown, err := jdb.StdoutPipe()
	d.must(err)
	d.must(jdb.Start())
	readThrough := func(pattern string) (text []byte) {
		for end := regexp.MustCompile(pattern); !end.Match(text); {
			next := make([]byte, 1)
			if _, err := io.ReadFull(shown, next); err != nil {
				t.Fatalf("jdb has ended before %s, after:\n%s", pattern, text)
			}
			text = append(text, next...)
		}
		return text
	}
	// jdb prints events from another thread. At the start each of the two prints a prompt, in any order.
	readThrough(`(?s)((> |main\[1\] ).*){2}`)
	var transcript []byte
	for _, command := range []string{
		"stop in Subject.mark", "cont", "where", "up", "locals", "print box.i + box.numbers[2]", "dump other", "print box.name()",
		"set big = 9", "watch all Subject$Box.j", "step up", "next", "unwatch all Subject$Box.j", "methods Subject$Shape",
		"classpath", "pop", "step", "clear Subject.mark",
	} {
		_, err := io.WriteString(typed, command+"\n")
		d.must(err)
		transcript = append(transcript, readThrough(`main\[\d+\] $`)...)
	}
	_, err = io.WriteString(typed, "cont\n")
	d.must(err)
	rest, err := io.ReadAll(shown)
	d.must(errors.Join(err, jdb.Wait()))
	// A running program's prompt can fall anywhere among an event's words.
	text := regexp.MustCompile(`> |id=\d+|\n`).ReplaceAllString(string(append(transcript, rest...)), "")
	return strings.ReplaceAll(text, "main[", "\nmain[")
}

func TestJdbSaysWhatItSaysOnHotSpot(t *testing.T) {
	t.Parallel()
	want := jdbSession(t, hotSpot(defaultJDK(t)))
	got := jdbSession(t, vmdbg(t, defaultJDK(t)))
	if got != want || !strings.Contains(got, `box.name() = "box 3"`) {
		t.Errorf("%s\n%s", javatest.FirstDifferingLine(got, want), got)
	}
}

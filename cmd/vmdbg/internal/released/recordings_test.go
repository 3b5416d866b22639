//go:build long

package released

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// A release is a released commit with its files and its binary.
type release struct{ source, binary string }

func eachRelease(t *testing.T, test func(*testing.T, release)) {
	for _, commit := range javatest.ReleasedCommits() {
		t.Run(commit, func(t *testing.T) {
			test(t, release{javatest.Checkout(t, commit), javatest.BinaryOf(t, commit)})
		})
	}
}

func (r release) glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(r.source, "testdata", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("the release has no testdata/%s: %v", pattern, err)
	}
	return paths
}

// classes compiles the release's own programs, since today's may need more than it could do.
func (r release) classes(t *testing.T, pattern string) string {
	return javatest.Compile(t, r.glob(t, pattern)...)
}

// recordedRuns are command lines without --record and the class path.
var recordedRuns = []struct {
	sources, command string
	jdks             []int
	end              string // the replay's last event has this
}{
	{"recordings/Everything.java", "run Everything .", []int{17, 21, 25}, `"code":3`},
	{"programs/*.java", "run -Xmx32m Garbage", []int{17, 25}, `"code":0`},
	{"programs/*.java", "run -Xmx32m References", []int{17, 21}, `"code":0`},
	{"programs/*.java", "run Compression", []int{17, 21}, `"code":0`},
	{"programs/*.java", "run TcpSockets", []int{17, 25}, `"code":0`},
	{"programs/*.java", "run Selectors", []int{17}, `"code":0`},
	{"programs/*.java", "run ChildProcesses", []int{17, 21}, `"code":0`},
	{"programs/*.java", "run NioFiles", []int{17, 25}, `"code":0`},
	{"programs/*.java", "run FileStreams", []int{17}, `"code":0`},
	{"programs/*.java", "run NamedPipes", []int{17}, `"code":0`},
	{"programs/*.java", "run Surroundings", []int{17, 21}, `"code":0`},
	{"programs/*.java", "run Management", []int{17, 25}, `"code":0`},
	{"programs/*.java", "run Loaders", []int{17}, `"code":0`},
	{"programs/*.java", "run Reflective", []int{21}, `"code":0`},
	{"programs/*.java", "run --seed 3 Concurrency", []int{17}, `"code":0`},
	{"seeded/Racy.java", "run --seed 1 Racy", []int{17, 21, 25}, `"code":0`},
	{"seeded/Racy.java", "run --seed 6 Racy with-SecureRandom", []int{17}, `"code":0`},
	{"hangs/*.java", "run --seed 5 StockImport", []int{17}, `"reason":"hang"`},
	{"hunt/rare/*.java", "hunt --runs 3000 --jobs 1 SeatSwap", []int{17, 25}, `"reason":"hang"`},
	{"hunt/rare/*.java", "hunt --runs 3000 --jobs 1 ParcelChute", []int{21}, `"reason":"hang"`},
}

// If this fails, a change has broken users' recordings: docs/recording-format.md says what to do.
func TestLongRecordingsReplay(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, run := range recordedRuns {
			for _, jdk := range run.jdks {
				t.Run(fmt.Sprint(jdk, "/", run.command), func(t *testing.T) {
					t.Parallel()
					file := filepath.Join(t.TempDir(), "run.rec")
					words := strings.Fields(run.command)
					options := []string{"--record", file, "--jdk", javatest.JDK(t, jdk).Home, "-cp", r.classes(t, run.sources)}
					shell := []string{"-c", `echo typed | "$@"`, "sh", r.binary}
					javatest.RunIn(t, t.TempDir(), "sh", slices.Concat(shell, words[:1], options, words[1:])...)
					replaysAsReleased(t, r, file, run.end)
				})
			}
		}
	})
}

// A replay checks each call on the outside world and all that is written, so reaching the end proves it the same run.
func replaysAsReleased(t *testing.T, r release, file, end string) {
	want := programOutput(t, javatest.Run(t, r.binary, "replay", "--show", "--json", file).Stdout)
	for _, mode := range [][]string{nil, {"-Xint"}, {"-Xcomp"}} {
		args := []string{"replay", file, "--batch", "--json", "--history", "off", "--ex", "events uncaught off", "--ex", "continue"}
		got := javatest.Run(t, javatest.Binary(t), append(args, mode...)...)
		if got.ExitCode != 0 || !strings.Contains(got.Stdout, end) {
			t.Fatalf("%v: the replay does not reach %s, and ends:\n%s%s", mode, end, got.Stdout[max(len(got.Stdout)-1000, 0):], got.Stderr)
		}
		output := programOutput(t, got.Stdout)
		if output != want {
			t.Errorf("%v: %s", mode, javatest.FirstDifferingLine(output, want))
		}
	}
}

func programOutput(t *testing.T, events string) string {
	var output strings.Builder
	for line := range strings.Lines(events) {
		var event struct{ Stream, Text string }
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatal(err, line)
		}
		if event.Stream == "stdout" {
			output.WriteString(event.Text)
		}
	}
	return output.String()
}

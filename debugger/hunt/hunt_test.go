package hunt

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

func parse(t *testing.T, args ...string) *launch.Program {
	t.Helper()
	program, err := launch.Parse(append([]string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home}, args...), nil, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func hunt(t *testing.T, runs int64, args ...string) Result {
	t.Helper()
	result, err := Program(t.Context(), parse(t, args...), Options{Seeds: Seeds{1, LastSeed, 1}, Runs: runs, Workers: 2, Env: javatest.Env(t)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// huntCorpus checks each program of a folder against its expected.tsv, and passes each failure on.
func huntCorpus(t *testing.T, folder string, healthyRuns int64, then func(t *testing.T, args []string, found *command.Found)) {
	const mostRuns = 3000
	classes := javatest.Compile(t, javatest.Glob(t, folder+"/*.java")...)
	table, err := os.ReadFile(javatest.Testdata(t, folder+"/expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		row := strings.Split(line, "\t")
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			args := []string{"-cp", classes, row[0]}
			if row[1] == "healthy" {
				if got := hunt(t, healthyRuns, args...); got.Found != nil || got.Summary.Runs != healthyRuns {
					t.Fatalf("got %+v after %d runs", got.Found, got.Summary.Runs)
				}
				return
			}
			found := hunt(t, mostRuns, args...).Found
			if found == nil || found.Kind != row[1] || !found.Repeats {
				t.Fatalf("got %+v, want a repeatable %s", found, row[1])
			}
			for thread := range strings.SplitSeq(row[2], ",") {
				if !slices.Contains(found.Threads, thread) {
					t.Errorf("%s is not among %v", thread, found.Threads)
				}
			}
			then(t, args, found)
		})
	}
}

func TestRareFailuresAreFoundWithTheirSwitches(t *testing.T) {
	t.Parallel()
	// The least number of preemptions that each needs, and the lines at which those can be.
	needs := map[string]struct {
		count int
		lines []int
	}{
		"SeatSwap": {1, []int{12, 13}}, "ConfigGate": {1, []int{9, 10, 16}}, "Heartbeat": {1, []int{16}},
		"WalletMonitor": {3, []int{8, 9, 10, 11, 16, 17}},
	}
	huntCorpus(t, "hunt/rare", 30, func(t *testing.T, args []string, found *command.Found) {
		need, known := needs[args[2]]
		isNeeded := func(s command.Switch) bool {
			return s.Why == command.Preempted && slices.Contains(need.lines, s.At.Line)
		}
		// The reduction is greedy, so it may keep one more.
		if spare := found.Preemptions - need.count; !found.Reduced || known && (spare < 0 || spare > 1 || !slices.ContainsFunc(found.Switches, isNeeded)) {
			t.Errorf("want %d preemptions, at lines %v, in\n%s", need.count, need.lines, found.Text())
		}
	})
}

func TestARunFromTheCheckpointIsOneFromAFreshBoot(t *testing.T) {
	t.Parallel()
	classes := javatest.Compile(t, javatest.Testdata(t, "seeded/Worldly.java"))
	input := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(input, []byte("first line\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	outputs := func(seeds []uint64, args ...string) map[uint64]string {
		w := &worker{search: &search{program: parse(t, args...), Options: Options{Input: input, Env: javatest.Env(t)}}}
		defer w.close()
		texts := map[uint64]string{}
		for _, seed := range seeds {
			o, err := w.run(t.Context(), plan{seed: seed})
			if err != nil || o.failure != nil {
				t.Fatalf("seed %d: %v, %+v", seed, err, o)
			}
			texts[seed] = string(o.output[0].Data)
		}
		return texts
	}
	forward := outputs([]uint64{1, 2, 3, 4, 5, 6}, "-cp", classes, "Worldly")
	backward := outputs([]uint64{6, 5, 4, 3, 2, 1}, "-Xint", "-cp", classes, "Worldly")
	rebooted := outputs([]uint64{3, 4}, "-cp", classes, "Worldly", "closing its input")
	for seed, want := range forward {
		if again, ok := rebooted[seed]; backward[seed] != want || ok && again != want || !strings.HasPrefix(want, "first line\n") {
			t.Errorf("seed %d gave\n%s\nand\n%s\nand\n%s", seed, want, backward[seed], again)
		}
	}
	for i, word := range strings.Fields(forward[1])[8:11] {
		if slices.Contains(strings.Fields(forward[2]), word) {
			t.Errorf("random number %d is %s under two seeds", i, word)
		}
	}
}

func TestOneOddThreadAmongAHundredIsFound(t *testing.T) {
	t.Parallel()
	classes := javatest.Compile(t, javatest.Testdata(t, "hunt/OddOneOut.java"))
	w := &worker{search: &search{program: parse(t, "-cp", classes, "OddOneOut"), Options: Options{Env: javatest.Env(t)}}}
	defer w.close()
	for seed := range uint64(200) {
		o, err := w.run(t.Context(), plan{seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		if o.failure != nil {
			return
		}
	}
	t.Error("no seed fails")
}

func TestRacesAreWarningsUnlessTheyAreAskedFor(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Flag.java", `public class Flag {
		static boolean stopped;
		public static void main(String[] args) {
			new Thread(() -> { while (!stopped) {} }).start();
			stopped = true;
		}
	}`)
	got := hunt(t, 5, "-cp", classes, "Flag")
	if got.Found != nil || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0].Message, "may never end under java") {
		t.Errorf("got %+v", got)
	}
	got, err := Program(t.Context(), parse(t, "-cp", classes, "Flag"), Options{Seeds: Seeds{1, 5, 1}, Workers: 1, Races: true, Env: javatest.Env(t)})
	if err != nil || got.Found == nil || got.Found.Kind != raceKind || !got.Found.Repeats || got.Race.Target != "Flag.stopped" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFromRunsWhatComesBeforeOnlyOnce(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Staged.java", `import java.nio.file.*;
	public class Staged {
		static int count;
		static void test() throws Exception {
			Thread other = new Thread(() -> count++);
			other.start();
			count++;
			other.join();
			System.exit(count == 2 ? 0 : 3);
		}
		public static void main(String[] args) throws Exception {
			Files.writeString(Path.of(args[0]), "x", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
			test();
		}
	}`)
	for _, location := range []string{"Staged.test", "Staged.java:5"} {
		log := filepath.Join(t.TempDir(), "boots")
		args := []string{"--from", location, "-cp", classes, "Staged", log}
		found := hunt(t, 500, args...).Found
		const mostBoots = 3 // two workers, and the confirmation
		if boots := len(javatest.ReadFile(t, log)); found == nil || !found.Repeats || found.Code != 3 || boots > mostBoots {
			t.Fatalf("from %s: got %+v after %d boots", location, found, boots)
		}
		again := javatest.Run(t, javatest.Binary(t), append([]string{"run", "--seed", strconv.FormatUint(found.Seed, 10)}, args...)...)
		if again.ExitCode != 3 {
			t.Errorf("from %s, seed %d gave %+v", location, found.Seed, again)
		}
	}
	_, err := Program(t.Context(), parse(t, "--from", "Staged.nowhere", "-cp", classes, "Staged", os.DevNull), Options{Seeds: Seeds{1, 1, 1}, Workers: 1})
	if err == nil || !strings.Contains(err.Error(), "before it came to Staged.nowhere") {
		t.Errorf("got %v", err)
	}
}

func TestOneSeedGivesOneReport(t *testing.T) {
	t.Parallel()
	classes := javatest.Compile(t, javatest.Testdata(t, "hunt/DumbWaiter.java"))
	report := func() string {
		got := hunt(t, 500, "-cp", classes, "DumbWaiter")
		return got.Hang.Text() + got.Found.Text()
	}
	first, second := report(), report()
	if first != second || !strings.Contains(first, "dining-room keeps going round a loop") {
		t.Errorf("got\n%s\nand\n%s", first, second)
	}
}

func TestAFailureThatDoesNotRepeatIsMarked(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Once.java", `public class Once {
		public static void main(String[] args) throws Exception { if (new java.io.File(args[0]).createNewFile()) System.exit(7); }
	}`)
	found := hunt(t, 1, "-cp", classes, "Once", filepath.Join(t.TempDir(), "flag")).Found
	if found == nil || found.Repeats || found.Code != 7 || !strings.Contains(found.Text(), "did not fail like this again") {
		t.Errorf("got %+v", found)
	}
}

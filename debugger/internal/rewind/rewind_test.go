package rewind_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// The sum depends on the clock, so only a replay can come to the same one twice.
const (
	rounds  = 12
	program = `
public class Rounds {
    static long sum;
    static void round() { System.out.println(sum); }
    public static void main(String[] args) {
        for (int r = 0; r < 12; r++) {
            for (int i = 0; i < 30_000; i++) sum += new long[] {i}[0];
            sum += System.nanoTime() % 1000;
            round();
        }
    }
}`
)

// A subject is that program under a history.
type subject struct {
	*rewind.History
	t       *testing.T
	machine *vm.Machine
	sum     *vm.Field
	output  bytes.Buffer
	// The first run came to each round at these moments, with these sums.
	moments []vm.Moment
	sums    []int64
}

// runRounds runs up to the program's last round, with a checkpoint at every third.
func runRounds(t *testing.T, budget int64) *subject {
	t.Parallel()
	args := []string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home, "-Xmx8m", "-cp", javatest.CompileText(t, "Rounds.java", program), "Rounds"}
	parsed, err := launch.Parse(args, nil, os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	s := &subject{t: t}
	runtime, err := boot.New(parsed, boot.Options{Journal: journal.New(), Host: host.Config{Stdout: &s.output}})
	s.must(err)
	t.Cleanup(func() { s.must(runtime.Close()) })
	s.machine = runtime.Machine
	s.History = rewind.New(s.machine, inspect.New(s.machine), budget)
	s.Follow()
	var atRounds *vm.Subscription
	atRounds = s.machine.Subscribe(vm.Listener{
		MainClass: func(c *vm.Class) {
			s.sum = c.FindField("sum", "J")
			atRounds.AddProbe(c.DeclaredMethod("round", "()V"), 0)
		},
		Instruction: func(*vm.Thread, bool, bool) {
			s.moments = append(s.moments, s.machine.Moment())
			s.sums = append(s.sums, s.read())
			s.machine.Stop()
		},
	})
	for len(s.moments) < rounds {
		s.must(s.Run())
		if len(s.moments)%3 == 0 {
			s.Checkpoint()
		}
	}
	atRounds.Cancel()
	return s
}

func (s *subject) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *subject) read() int64 { return s.sum.Get(heap.Null).Long() }

func (s *subject) add(n int64) { s.sum.Set(heap.Null, interp.Slot(s.read()+n)) }

func (s *subject) wantAt(round int, sum int64) {
	s.t.Helper()
	s.must(s.GoTo(s.t.Context(), s.moments[round]))
	s.CatchUp()
	if s.machine.Moment() != s.moments[round] || s.read() != sum {
		s.t.Fatalf("round %d: at %v with sum %d, want %v with %d", round, s.machine.Moment(), s.read(), s.moments[round], sum)
	}
}

// finish runs to the exit, and returns the last sum that was printed.
func (s *subject) finish() string {
	for {
		if _, exited := s.machine.Exited(); exited {
			lines := strings.Fields(s.output.String())
			return lines[len(lines)-1]
		}
		s.must(s.Run())
	}
}

func TestMomentsAreReachedInAnyOrderAndPrintNothingTwice(t *testing.T) {
	s := runRounds(t, rewind.DefaultBudget)
	for _, round := range rand.New(rand.NewPCG(1, 2)).Perm(rounds) {
		s.wantAt(round, s.sums[round])
		if s.InPast() != (round < rounds-1) {
			t.Errorf("in round %d, InPast is %v", round, s.InPast())
		}
	}
	s.finish()
	if got, want := fmt.Sprint(strings.Fields(s.output.String())), fmt.Sprint(s.sums); got != want {
		t.Errorf("the output is %s, want %s", got, want)
	}
}

func TestAChangeInThePresentIsMadeAgainInEachReplay(t *testing.T) {
	s := runRounds(t, rewind.DefaultBudget)
	last := rounds - 1
	if warning := s.Change("a test", func() { s.add(7) }); warning != "" {
		t.Errorf("the present has no future to drop, but: %s", warning)
	}
	s.add(7)
	s.wantAt(2, s.sums[2])
	s.wantAt(last, s.sums[last]+7)
	s.wantAt(5, s.sums[5])
	if got, want := s.finish(), fmt.Sprint(s.sums[last]+7); got != want {
		t.Errorf("the last sum is %s, want %s", got, want)
	}
}

func TestAChangeInThePastDropsTheFuture(t *testing.T) {
	s := runRounds(t, rewind.DefaultBudget)
	s.wantAt(4, s.sums[4])
	warning := s.Change("a test", func() { s.add(7) })
	s.add(7)
	if !strings.Contains(warning, "the future is dropped") || s.InPast() || s.Present() != s.moments[4] {
		t.Errorf("InPast is %v, the present is %v, and the warning is %q", s.InPast(), s.Present(), warning)
	}
	s.wantAt(1, s.sums[1])
	s.wantAt(4, s.sums[4]+7)
}

func TestADetourIsUndone(t *testing.T) {
	s := runRounds(t, rewind.DefaultBudget)
	s.wantAt(4, s.sums[4])
	s.Detour(func(changing func()) {
		changing()
		s.add(7)
	})
	s.must(s.RunTo(t.Context(), s.moments[6]))
	if s.read() != s.sums[6] {
		t.Errorf("the sum is %d, want %d", s.read(), s.sums[6])
	}
}

func TestHistoryBeginsAgainAfterSomethingUnrepeatable(t *testing.T) {
	s := runRounds(t, rewind.DefaultBudget)
	s.machine.Unrepeatable("C code ran")
	s.Stopped()
	start, origin, err := s.Start()
	if start != s.moments[rounds-1] || origin != "C code ran" || err != nil {
		t.Errorf("history starts at %v because %q (error: %v)", start, origin, err)
	}
}

func TestABudgetTooSmallForOneCheckpointIsExplained(t *testing.T) {
	s := runRounds(t, 1<<10)
	_, _, err := s.Start()
	if err == nil || !strings.Contains(err.Error(), "--history") {
		t.Errorf("got error %v", err)
	}
}

func TestTheMainThreadsLaneSpansTheTimeline(t *testing.T) {
	s := runRounds(t, rewind.DefaultBudget)
	lanes, now := s.Lanes(4)
	if fmt.Sprint(lanes[0]) != "{1 main [true true true true]}" || now != 3 {
		t.Errorf("the lanes are %v, and the machine is in column %d", lanes, now)
	}
	s.wantAt(0, s.sums[0])
	_, now = s.Lanes(4)
	if now != 0 {
		t.Errorf("in the first round the machine is in column %d", now)
	}
}

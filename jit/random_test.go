package jit

// Hand-written programs seldom run out of registers, or change a local while its old value is on the
// operand stack, or throw with much else there. Random ones do little else. Each is run by java, and
// under each kind of stress both compiled and interpreted. Results must be java's, and ticks the interpreter's.
//
// A program calls each of its methods with the same arguments again and again, for as long as the
// stress has places left to interrupt it, and itself checks that their results stay the same.

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/jit/internal/lower"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/memory"
)

var (
	randomPrograms = flag.Int("programs", 1, "how many random programs to compare with java")
	randomMethods  = flag.Int("methods", 3, "how many methods each has")
	firstProgram   = flag.Int("first", 0, "the seed of the first")
)

var stresses = []struct {
	name     string
	isSeeded bool // which makes each access a switch point, and ends turns there
	apply    func(*trial)
}{
	{"exits", false, func(r *trial) { r.trap(false) }},
	{"seeded exits", true, func(r *trial) { r.trap(false) }},
	{"allocations", true, (*trial).stressHeap},
	{"bytecodes", false, func(r *trial) { r.trap(true) }},
	{"false profiles", false, (*trial).falsifyProfiles},
	{"probes", false, (*trial).probe},
	{"machine steps", true, (*trial).stepMachineCode},
}

func TestRandomProgramsMatchJava(t *testing.T) {
	t.Parallel()
	for seed := *firstProgram; seed < *firstProgram+*randomPrograms; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			classes := javatest.CompileText(t, "Random.java", generator{rand.New(rand.NewPCG(uint64(seed), 0))}.program(*randomMethods))
			results := strings.Fields(javatest.Java(t, "-Xint", "-cp", classes, "Random").Stdout)
			for _, stress := range stresses {
				t.Run(stress.name, func(t *testing.T) {
					r := newTrial(t, "-Xcomp", classes, seed, stress.isSeeded)
					got := strings.Fields(r.run(stress.apply))
					if len(results) != *randomMethods || !slices.Equal(got[:len(results)], results) || r.places == 0 {
						t.Fatalf("in %s, interrupted in %d places: the results are\n%v, and with java\n%v", classes, r.places, got, results)
					}
					if want := strings.Fields(newTrial(t, "-Xint", classes, seed, stress.isSeeded).run(r.repeat)); !slices.Equal(got, want) {
						t.Errorf("in %s: the results and ticks are\n%v, and interpreted\n%v", classes, got, want)
					}
					t.Logf("%s: %d places, %d collections, %d vector loops, %d exits that rebuild objects",
						stress.name, r.places, r.collections, r.vectorLoops(), r.rebuildingExits())
				})
			}
		})
	}
}

// A trial is one run of a random program.
type trial struct {
	*subject
	probes       *vm.Subscription
	random       *rand.Rand
	main         *vm.Class
	thread       *vm.Thread
	ticks        int64 // of the main thread's finished turns
	places       int   // at which the program has been interrupted
	collections  int
	stressesHeap bool
	// again reports whether the method with a number needs another cycle through its arguments.
	again     func(method int) bool
	answers   []bool // that again has given
	probed    func(vm.Frame)
	turnEnded func()
	stopped   func()
}

func newTrial(t *testing.T, mode, classes string, seed int, isSeeded bool) *trial {
	r := &trial{random: rand.New(rand.NewPCG(uint64(seed), 1)), again: func(int) bool { return false }, turnEnded: func() {}}
	args := []string{mode, "-cp", classes, "Random", "ticks"}
	if isSeeded {
		args = append([]string{"--seed", fmt.Sprint(seed)}, args...)
	}
	r.subject = start(t, CacheSize, args...)
	return r
}

func (r *trial) run(apply func(*trial)) string {
	var hooks vm.Listener
	hooks.MainClass = func(main *vm.Class) {
		r.main, r.thread = main, r.machine.Current()
		r.probes.AddProbe(main.FindMethod("wantsAnother", "(I)Z"), 0)
		if r.machine.Program.Seed == nil { // a seeded clock counts ticks already
			r.machine.SetNative(r.machine.BootClass("java/lang/System").FindMethod("nanoTime", "()J"), func(c *vm.Call) error {
				return c.ReturnLong(r.ticks + r.machine.Moment().Tick)
			})
		}
	}
	hooks.TurnEnded = func(t *vm.Thread, ticks int64) {
		if t == r.thread {
			r.ticks += ticks
			r.turnEnded()
		}
	}
	hooks.Instruction = func(t *vm.Thread, probed, _ bool) {
		if f := slices.Collect(t.Frames())[0]; probed && f.Method.Name == "wantsAnother" {
			if r.answers == nil {
				r.machine.Collect(heap.ClearSoft) // so that later collections find no work for the JDK's threads
				apply(r)
			}
			r.answers = append(r.answers, r.again(int(f.Local(0).Int())))
			r.main.FindField("again", "Z").Set(heap.Null, interp.BoolSlot(r.answers[len(r.answers)-1]))
		} else if probed {
			r.probed(f)
		}
	}
	r.probes = r.machine.Subscribe(hooks)
	for {
		if err := r.machine.Run(); err != nil {
			r.t.Fatal(err)
		}
		if _, exited := r.machine.Exited(); exited {
			return r.finish()
		}
		r.stopped()
	}
}

// repeat has another trial go through the same cycles, with no interruption but those of the heap.
func (r *trial) repeat(other *trial) {
	if r.stressesHeap {
		other.stressHeap()
	}
	other.again = func(int) bool { return r.answers[len(other.answers)] }
}

func (r *trial) vectorLoops() (count int) {
	for _, region := range r.optimizedRegionsOf("Random.m") {
		for _, line := range region.Disassemble() {
			if strings.HasPrefix(line.Text, "mov rax, r14") { // each asks how many ticks are left
				count++
			}
		}
	}
	return count
}

func (r *trial) rebuildingExits() (count int) {
	for _, region := range r.optimizedRegionsOf("Random.m") {
		for _, exit := range region.Optimized.Exits {
			count += min(len(exit.Fields), 1)
		}
	}
	return count
}

func (r *trial) collect() {
	r.collections++
	r.machine.Collect(heap.Minor)
}

// stressHeap makes most allocations leave compiled code and collect. That may end a turn, so it changes ticks.
func (r *trial) stressHeap() {
	r.stressesHeap = true
	r.machine.Heap.Stress()
	r.machine.Subscribe(vm.Listener{Collected: func() { r.places, r.collections = r.places+1, r.collections+1 }})
}

// stopping stops the machine at each exit from optimised code.
type stopping struct{ *Compiler }

func (s stopping) TakeExit(exit interp.Exit) interp.Exit {
	exit = s.Compiler.TakeExit(exit)
	if s.leftOptimized != 0 {
		s.machine.Stop()
	}
	return exit
}

// trap makes optimised code take every exit that it can reach, and collects there.
func (r *trial) trap(atBytecodes bool) {
	r.traps = &lower.Traps{Space: r.machine.Space, AtBytecodes: atBytecodes}
	r.machine.SetCompiler(stopping{r.Compiler})
	hasSprung := func(counter memory.Offset) bool { return *memory.At[int64](r.machine.Space.Addr(counter)) != 0 }
	sprung := func() bool {
		before := len(r.traps.Counters)
		r.traps.Counters = slices.DeleteFunc(r.traps.Counters, hasSprung)
		r.places += before - len(r.traps.Counters)
		return before > len(r.traps.Counters)
	}
	seen := 0
	r.stopped = func() {
		if sprung() {
			r.collect()
		}
	}
	r.again = func(int) bool {
		isNew := r.places > seen
		seen = r.places
		return isNew
	}
}

// falsifyProfiles has the program's methods optimised again before each cycle, from profiles that
// are partly made up. So the paths that are left out, and the classes that are guessed, are needed after all.
func (r *trial) falsifyProfiles() {
	const cycles = 12
	r.machine.SetCompiler(stopping{r.Compiler})
	r.stopped = func() {
		r.places++
		if r.random.IntN(256) == 0 {
			r.collect()
		}
	}
	cycle := 0
	r.again = func(int) bool {
		for _, region := range r.regionsOf("Random") {
			if m := region.Method; region == r.RegionOf(m) && m.Name != "run" && m.Name != "wantsAnother" {
				r.machine.Deoptimize(m)
				r.machine.Compile(m)
				r.historyOf(m).attempts = 0
				r.recount(m, m.FirstIndex(), r.random.Int32N(8))
				r.falsify(m)
			}
		}
		cycle++
		return cycle%cycles != 0
	}
}

func (r *trial) falsify(m *vm.Method) {
	const often = 1000
	p := r.profileOf(m)
	for index, in := range m.Decoded().Instrs {
		if target := p.Target(index); target != nil {
			*target = profile.Target{Countdown: r.random.Int32N(50), Arrivals: often * r.random.Uint32N(2)}
		}
		switch {
		case p.SitePlace(index) == 0:
		case in.Op.IsBranch():
			notTaken := []uint32{0, often, 10, often - 10, 100, often - 100, 300, 500, 500, 700, often - 10, often - 50}
			*p.Branch(index) = profile.Branch{Executed: often, NotTaken: notTaken[r.random.IntN(len(notTaken))]}
		default:
			seen := p.Classes(index)
			rows := seen.Rows
			*seen = profile.Classes{}
			for _, row := range rows {
				if row.Class != 0 && r.random.IntN(3) != 0 {
					seen.Add(row.Class, often*(1+r.random.Uint32N(3)))
				}
			}
		}
	}
}

// probe makes both compilers leave before each bytecode of a method, a few of them in each cycle so
// that operands are still in registers, and collects there. It also collects under the method's calls.
func (r *trial) probe() {
	const stride = 8
	var current *vm.Method
	var cycle int
	hit := map[int]bool{}
	r.probes.AddProbe(r.main.FindMethod("elsewhere", ""), 0)
	r.probed = func(f vm.Frame) {
		if f.Method != current && r.random.IntN(stride) == 0 {
			r.collect()
		} else if f.Method == current && !hit[f.Index] {
			hit[f.Index] = true
			r.places++
			r.collect()
		}
	}
	r.again = func(number int) bool {
		if m := r.main.FindMethod(fmt.Sprint("m", number), ""); m != current {
			current, cycle = m, 0
			clear(hit)
		}
		r.machine.Deoptimize(current) // or each probe would have it compiled again
		for index := range current.Decoded().Instrs {
			r.probes.RemoveProbe(current, index)
			if index%stride == cycle%stride {
				r.probes.AddProbe(current, index)
			}
		}
		r.machine.Compile(current)
		cycle++
		return cycle <= stride
	}
}

// stepMachineCode steps for a while after some turns, as stepm does, with many stops and some collections.
func (r *trial) stepMachineCode() {
	stepper, _ := r.NewStepper("test")
	stepper.Optimized = true
	left := 0
	stepper.After = func(*Step) { left-- }
	stepper.Before = func(*Step, *Registers) bool {
		if r.random.IntN(8) == 0 {
			r.machine.Stop()
			return false
		}
		return true
	}
	r.turnEnded = func() {
		if left <= 0 && r.random.IntN(16) == 0 && r.thread.State() == vm.Runnable {
			left = 1000
			r.thread.StepMachineCode(stepper)
			r.thread.Step(vm.AnyHeight)
		}
	}
	r.stopped = func() {
		r.places++
		if r.random.IntN(64) == 0 {
			r.collect()
		}
		if left <= 0 {
			r.thread.StepMachineCode(nil)
			r.thread.Step(0)
			stepper.Release("the steps have ended")
		}
	}
}

package jit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/javatest"
)

func (s *subject) optimizedRegionsOf(prefix string) []*Region {
	return slices.DeleteFunc(s.regionsOf(prefix), func(r *Region) bool { return r.Tier() != 2 })
}

func (s *subject) matchesJava(args ...string) {
	s.t.Helper()
	if got, want := s.finish(), javatest.Java(s.t, args...).Stdout; got != want || want == "" {
		s.t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestStringLoopsUseVectors(t *testing.T) { stringLoopsUseVectors(t, javatest.DefaultRelease) }

func stringLoopsUseVectors(t *testing.T, releases ...int) {
	t.Parallel()
	for _, release := range releases {
		t.Run(fmt.Sprint(release), func(t *testing.T) {
			s := start(t, CacheSize, "--jdk", javatest.JDK(t, release).Home, "-Xcomp", "-cp", fixtures(t), "Texts")
			s.matchesJava("-cp", fixtures(t), "Texts")
			for method, instruction := range map[string]string{
				"java.lang.StringLatin1.equals": "pcmpeqb", "java.lang.StringLatin1.indexOfChar": "pcmpeqb", "java.lang.StringLatin1.inflate": "punpcklbw",
				"java.lang.StringUTF16.compress": "packuswb", "java.lang.StringCoding.": "pmovmskb", "java.util.Arrays.fill": "punpcklqdq", "": "pmaddwd",
			} {
				if !slices.ContainsFunc(s.optimizedRegionsOf(""), func(r *Region) bool {
					return slices.ContainsFunc(r.Disassemble(), func(l Line) bool {
						source, _ := r.SourceAt(l.Addr)
						return strings.HasPrefix(l.Text, instruction) && strings.HasPrefix(source.String(), method)
					})
				}) {
					t.Errorf("%s has no %s", method, instruction)
				}
			}
		})
	}
}

// inPhases has a probe come and go in weigh after each round of Phases, which ends all optimised code.
func (s *subject) inPhases(each func()) {
	var weigh *vm.Method
	var probes *vm.Subscription
	probes = s.machine.Subscribe(vm.Listener{
		MainClass: func(class *vm.Class) {
			weigh = class.FindMethod("weigh", "(I)I")
			probes.AddProbe(class.FindMethod("next", "()V"), 0)
		},
		Instruction: func(_ *vm.Thread, probed, _ bool) {
			if !probed {
				return
			}
			each()
			probes.AddProbe(weigh, 0)
			probes.RemoveProbe(weigh, 0)
		},
	})
}

func TestRetiredRegionsGiveUpTheirExits(t *testing.T) {
	t.Parallel()
	s := start(t, CacheSize, "-cp", fixtures(t), "Phases")
	s.inPhases(func() {})
	s.matchesJava("-cp", fixtures(t), "Phases")
	regions := s.optimizedRegionsOf("Phases.")
	kept := slices.DeleteFunc(slices.Clone(regions), func(r *Region) bool { return r.Optimized.Exits == nil })
	if len(regions) < 2*sweepAfter || len(kept) > sweepAfter+2 {
		t.Errorf("%d of %d regions still have exits", len(kept), len(regions))
	}
}

func TestCacheThatFillsUnderRunningCodeLeavesItToTheInterpreter(t *testing.T) {
	t.Parallel()
	for _, room := range []int{0, 300, 700, 2000} {
		s := start(t, CacheSize, "-cp", fixtures(t), "Phases")
		rounds := 0
		s.inPhases(func() {
			rounds++
			if rounds == 2 {
				s.cache.Capacity = s.cache.Span().Size + room
			}
		})
		s.matchesJava("-cp", fixtures(t), "Phases")
		if regions := s.regionsOf("Phases.weigh"); rounds != 40 || regions[len(regions)-1].Dropped == "" {
			t.Errorf("with room for %d bytes, weigh is still compiled after %d rounds", room, rounds)
		}
	}
}

func TestSteppingGoesOnInAFullCache(t *testing.T) {
	t.Parallel()
	s := start(t, CacheSize, "-cp", fixtures(t), "Phases")
	stepper, _ := s.NewStepper("test")
	steps := 0
	stepper.After = func(step *Step) {
		if step.Method.Name == "round" {
			s.cache.Capacity = s.cache.Span().Size
			steps++
		}
		if steps == 1000 {
			step.Thread.Step(0)
		}
	}
	s.inPhases(func() {
		if steps == 0 {
			s.machine.Current().StepMachineCode(stepper)
			s.machine.Current().Step(vm.AnyHeight)
		}
	})
	s.matchesJava("-cp", fixtures(t), "Phases")
	if steps < 1000 {
		t.Errorf("only %d steps were taken", steps)
	}
}

// Whether a job is done when it is asked for depends on timing here, which must not show.
func TestJobsThatAreLateLostOrOutdatedChangeNothing(t *testing.T) {
	t.Parallel()
	s := start(t, CacheSize, "-cp", fixtures(t), "Phases")
	s.Unhurried = true
	turns := 0
	s.machine.Subscribe(vm.Listener{TurnEnded: func(*vm.Thread, int64) {
		turns++
		if turns%3 == 0 {
			s.Rewound()
		}
	}})
	s.inPhases(func() {})
	s.matchesJava("-cp", fixtures(t), "Phases")
}

func TestAJobIsStartedAgainIfItIsLostOrOutdated(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*subject, *job){
		"lost":     func(s *subject, _ *job) { s.Rewound() },
		"outdated": func(s *subject, j *job) { s.Invalidate(j.method, "test") },
	} {
		s := start(t, CacheSize, "-cp", fixtures(t), "Phases")
		var spoilt *job
		s.Watcher = func(r *Region) {
			if spoilt != nil && r.Optimized != nil && r.Optimized == spoilt.result {
				t.Errorf("the %s job was installed", name)
			}
		}
		s.machine.SetCompiler(announcing{s.Compiler, func() {
			if i := slices.IndexFunc(s.jobs, func(j *job) bool { return j.method.Name == "round" }); i >= 0 && spoilt == nil {
				spoilt = s.jobs[i]
				<-spoilt.done
				spoil(s, spoilt)
			}
		}})
		s.finish()
		if spoilt == nil || len(s.optimizedRegionsOf("Phases.round")) == 0 {
			t.Errorf("round was not optimised after its job %v was %s", spoilt, name)
		}
	}
}

// announcing calls a function before each entry into machine code.
type announcing struct {
	*Compiler
	before func()
}

func (s announcing) EntryAt(m *vm.Method, index int, frame interp.Frame) (interp.Entry, bool) {
	s.before()
	return s.Compiler.EntryAt(m, index, frame)
}

// javac never stores a number in a boolean[], which keeps only its lowest bit.
func TestStoringNumbersInBooleansStaysOptimized(t *testing.T) {
	t.Parallel()
	class := classbuild.New("Bits")
	main := class.Method(classfile.Public|classfile.Static, "main", "([Ljava/lang/String;)V")
	main.Push(2).Op(bytecode.Newarray).Raw(4).Local(bytecode.Astore, 0).Push(0).Local(bytecode.Istore, 1).Push(0).Local(bytecode.Istore, 2)
	main.Label("again").Local(bytecode.Aload, 0).Push(1).Local(bytecode.Iload, 1).Op(bytecode.Bastore)
	main.Local(bytecode.Aload, 0).Push(1).Op(bytecode.Baload).Local(bytecode.Iload, 2).Op(bytecode.Iadd).Local(bytecode.Istore, 2)
	main.Op(bytecode.Iinc).Raw(1, 1).Local(bytecode.Iload, 1).Constant(bytecode.LdcW, class.Int(200_000)).Jump(bytecode.IfIcmplt, "again")
	main.Member(bytecode.Getstatic, "java/lang/System", "out", "Ljava/io/PrintStream;").Local(bytecode.Iload, 2)
	main.Member(bytecode.Invokevirtual, "java/io/PrintStream", "println", "(I)V").Op(bytecode.Return)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Bits.class"), class.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	s := start(t, CacheSize, "-cp", dir, "Bits")
	exits := 0
	s.machine.SetCompiler(announcing{s.Compiler, func() { exits += int(interp.BoolSlot(s.leftOptimized != 0)) }})
	s.matchesJava("-cp", dir, "Bits")
	if exits < patience || exits > 1000 {
		t.Errorf("optimised code was left %d times", exits)
	}
}

package jit

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/explore"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/natives"
)

// A subject is a machine with its compiler.
type subject struct {
	*Compiler
	t      testing.TB
	output bytes.Buffer
}

func fixtures(t testing.TB) string {
	return javatest.Compile(t, "testdata/Deep.java", "testdata/Loop.java", "testdata/Natives.java", "testdata/Phases.java", "testdata/Race.java", "testdata/Texts.java")
}

func start(t testing.TB, cacheSize int, args ...string) *subject {
	environment := map[string]string{"JAVA_HOME": javatest.JDK(t, 17).Home}
	program, err := launch.Parse(args, flag.NewFlagSet("", flag.ContinueOnError), func(name string) string { return environment[name] })
	if err != nil {
		t.Fatal(err)
	}
	s := &subject{t: t}
	outside := host.New(host.Config{Stdout: &s.output, Stderr: os.Stderr})
	machine, err := vm.New(vm.Config{Program: program, Host: outside, Natives: natives.All(), Strategy: explore.New, Rules: vm.CurrentRules()})
	if err != nil {
		t.Fatal(err)
	}
	s.Compiler, err = newCompiler(machine, cacheSize)
	if err != nil {
		t.Fatal(err)
	}
	machine.SetCompiler(s.Compiler)
	t.Cleanup(func() {
		outside.Close()
		if err, other := machine.Close(), s.Close(); err != nil || other != nil {
			t.Error(err, other)
		}
	})
	return s
}

// finish runs the program to its end, and returns what it has printed.
func (s *subject) finish() string {
	if err := s.machine.Run(); err != nil {
		s.t.Fatal(err)
	}
	if code, exited := s.machine.Exited(); code != 0 || !exited {
		s.t.Fatalf("exit code %d (exited: %v) after printing %s", code, exited, &s.output)
	}
	s.machine.Host().Close()
	return s.output.String()
}

func (s *subject) regionsOf(prefix string) []*Region {
	return slices.DeleteFunc(s.Regions(), func(r *Region) bool { return !strings.HasPrefix(r.Method.String(), prefix) })
}

func TestNativeBodiesMatchJava(t *testing.T) {
	t.Parallel()
	s := start(t, CacheSize, "-Xcomp", "-cp", fixtures(t), "Natives")
	if got, want := s.finish(), javatest.Java(t, "-cp", fixtures(t), "Natives").Stdout; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, name := range []string{"java.lang.System.arraycopy", "java.lang.Object.getClass", "jdk.internal.misc.Unsafe.compareAndSetReference"} {
		if len(s.regionsOf(name)) != 1 {
			t.Errorf("%s has no body", name)
		}
	}
}

func TestThreadsAreSwitchedAtTheSamePlacesInEveryTier(t *testing.T) {
	t.Parallel()
	want := start(t, CacheSize, "-Xint", "-cp", fixtures(t), "Race").finish()
	if strings.Count(want, "@") < 10 {
		t.Fatalf("the threads hardly take turns: %s", want)
	}
	for _, mode := range []string{"-Xmixed", "-Xcomp"} {
		if got := start(t, CacheSize, mode, "-cp", fixtures(t), "Race").finish(); got != want {
			t.Errorf("%s switches at\n%s-Xint at\n%s", mode, got, want)
		}
	}
}

func TestStackOverflowsAtTheSamePlaceInEveryTier(t *testing.T) {
	t.Parallel()
	want := start(t, CacheSize, "-Xint", "-cp", fixtures(t), "Deep").finish()
	for _, mode := range []string{"-Xmixed", "-Xcomp"} {
		if got := start(t, CacheSize, mode, "-cp", fixtures(t), "Deep").finish(); got != want {
			t.Errorf("%s overflows at\n%s-Xint at\n%s", mode, got, want)
		}
	}
}

func TestProgramOutlivesAFullCache(t *testing.T) {
	t.Parallel()
	s := start(t, 16<<10, "-Xcomp", "-cp", fixtures(t), "Loop")
	if got, want := s.finish(), javatest.Java(t, "-cp", fixtures(t), "Loop").Stdout; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(s.Regions()) == 0 || len(s.regionsOf("Loop.")) != 0 {
		t.Errorf("the cache should have filled while the JDK booted, but has %d regions", len(s.Regions()))
	}
}

func TestMethodIsCompiledAgainOnceANewPathIsHot(t *testing.T) {
	t.Parallel()
	s := start(t, CacheSize, "-cp", fixtures(t), "Loop")
	s.finish()
	regions := s.regionsOf("Loop.weigh")
	if len(regions) != 2 {
		t.Fatalf("weigh has %d regions, want 2", len(regions))
	}
	old, now := regions[0], regions[1]
	if old.Dropped == "" || now.Dropped != "" || s.RegionOf(now.Method) != now || now.Method.Record().Entry != now.Start {
		t.Errorf("%+v should have taken over from %+v", now, old)
	}
	if len(s.regionsOf("Loop.main")) == 0 {
		t.Error("the loop in main never entered machine code")
	}
}

func TestProbeHitsInCodeThatStaysCompiled(t *testing.T) {
	t.Parallel()
	s := start(t, CacheSize, "-Xcomp", "-cp", fixtures(t), "Loop")
	var probes *vm.Subscription
	addProbe := func(class *vm.Class) {
		weigh := class.FindMethod("weigh", "(I)I")
		probes.AddProbe(weigh, slices.IndexFunc(weigh.Decoded().Instrs, func(in bytecode.Instr) bool { return in.Op == bytecode.Idiv }))
	}
	hits := 0
	hit := func(thread *vm.Thread, _, _ bool) {
		frames := slices.Collect(thread.Frames())
		operands := frames[0].Operands()
		got := fmt.Sprint(frames[0].Kind(), frames[1].Kind(), frames[1].Method.Name, operands[0].Slot.Int(), operands[1].Slot.Int())
		if want := fmt.Sprint(vm.CompiledFrame, vm.CompiledFrame, "main", int32(100), int32(8*hits+1)); got != want {
			t.Fatalf("hit %d sees %s, want %s", hits, got, want)
		}
		hits++
	}
	probes = s.machine.Subscribe(vm.Listener{MainClass: addProbe, Instruction: hit})
	s.finish()
	if hits != 10_000/8 {
		t.Errorf("%d hits", hits)
	}
}

func TestListingsAgreeWithTheMaps(t *testing.T) {
	t.Parallel()
	s := start(t, CacheSize, "-Xcomp", "-cp", fixtures(t), "Loop")
	s.finish()
	regions := s.Regions()
	for _, r := range regions[len(regions)-300:] {
		if s.RegionAt(r.Start) != r || s.RegionAt(r.Start.Plus(int32(r.Size-1))) != r || s.RegionAt(r.Start.Plus(int32(r.Size))) == r {
			t.Fatalf("%v is not found at its own addresses alone", r.Method)
		}
		if r.Tier() > 1 {
			continue // its code is not in the order of the bytecode
		}
		previous := Line{BCI: NoBCI}
		for _, line := range r.Disassemble() {
			if address, _ := r.AddrOf(line.BCI); line.BCI != previous.BCI && line.BCI != NoBCI && !line.Cold && address != line.Addr {
				t.Fatalf("%v: bci %d starts at %+v, but maps to %#x", r.Method, line.BCI, line, address)
			}
			if line.Cold == previous.Cold && line.BCI < previous.BCI || previous.Cold && !line.Cold {
				t.Fatalf("%v: %+v follows %+v", r.Method, line, previous)
			}
			previous = line
		}
	}
	weigh := s.regionsOf("Loop.weigh")[0]
	lines := weigh.Disassemble()
	division := lines[slices.IndexFunc(lines, func(l Line) bool { return strings.HasPrefix(l.Text, "idiv") })]
	if op := bytecode.Op(weigh.Method.Code.Bytes[division.BCI]); op != bytecode.Idiv {
		t.Errorf("%+v is said to belong to %v", division, op)
	}
}

// BenchmarkTranslate compiles the methods that the JDK runs while it boots.
func BenchmarkTranslate(b *testing.B) {
	s := start(b, CacheSize, "-Xcomp", "-cp", fixtures(b), "Loop")
	s.finish()
	regions := slices.DeleteFunc(s.Regions(), func(r *Region) bool { return r.Method.IsNative() })
	bytecodes := 0
	for b.Loop() {
		for _, r := range regions {
			s.translator.Reset(uintptr(r.Start))
			bytecodes += len(s.translator.Translate(r.Method, s.profileOf(r.Method)).Places)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(bytecodes), "ns/bytecode")
}

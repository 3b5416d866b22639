package jit

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/javatest"
)

var (
	firstMutant = flag.Int("first-mutant", 0, "the seed of the first mutant")
	mutants     = flag.Int("mutants", 80, "how many mutated classes to run")
)

// mutantsPerMachine bounds memory, since classes are never unloaded.
const mutantsPerMachine = 500

// No class that passes verification may crash the machine, all tiers must agree on what it does, and
// none may pass that HotSpot's verifier refuses.
func TestMutatedClassesRunAlikeInEveryTier(t *testing.T) {
	t.Parallel()
	for first, end := *firstMutant, *firstMutant+*mutants; first < end; first += mutantsPerMachine {
		t.Run(fmt.Sprint(first), func(t *testing.T) { tryMutants(t, first, min(mutantsPerMachine, end-first)) })
	}
}

func tryMutants(t *testing.T, first, count int) {
	subjects, originals := mutationSubjects(t)
	names, folder := slices.Sorted(maps.Keys(originals)), t.TempDir()
	trial := javatest.Compile(t, "testdata/Trial.java")
	interpreted, compiled := startTrial(t, "-Xint", trial, subjects), startTrial(t, "-Xcomp", trial, subjects)
	var verdicts []string
	for seed := first; seed < first+count; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		// Those with much code come up more often.
		name := slices.MaxFunc([]string{oneOf(random, names...), oneOf(random, names...)}, func(a, b string) int { return len(originals[a]) - len(originals[b]) })
		data := mutate(random, originals[name])
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%09d-%s", seed, name)), data, 0o644); err != nil {
			t.Fatal(err)
		}
		want, err := interpreted.try(name, data)
		got, other := compiled.try(name, data)
		err = errors.Join(err, other)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("mutant %d, of %s: %v\ninterpreted: %q\n   compiled: %q\n%s", seed, name, err, want, got, listing(data))
		}
		verdicts = append(verdicts, want[0])
	}
	java := javatest.Run(t, javatest.JDK(t, 17).Tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xlog:disable", "-cp", trial, "Trial", subjects, folder)
	hotSpot, linked := strings.Split(java.Stdout, "\n"), 0
	if len(hotSpot) != count+1 {
		t.Fatalf("java gave %d verdicts: %+v", len(hotSpot)-1, java)
	}
	for i, verdict := range verdicts {
		if _, err := strconv.Atoi(verdict); err != nil {
			continue
		}
		linked++
		if strings.HasPrefix(hotSpot[i], "java.lang.VerifyError") {
			t.Errorf("mutant %d links, but java says %s", first+i, hotSpot[i])
		}
	}
	optimized := len(slices.DeleteFunc(compiled.Regions(), func(r *Region) bool { return r.Tier() < 2 || originals[r.Method.Class.Name] == nil }))
	t.Logf("%d of %d mutants linked, and %d methods were optimised", linked, count, optimized)
	if count >= 80 && min(linked, optimized) < count/3 {
		t.Error("that is too few to show anything")
	}
}

func mutationSubjects(t *testing.T) (folder string, files map[string][]byte) {
	folder, files = t.TempDir(), map[string][]byte{"Finally": subroutines()}
	classes := javatest.CompileWith(t, javatest.JDK(t, 17), []string{"-parameters"}, "testdata/Subjects.java")
	err := errors.Join(os.CopyFS(folder, os.DirFS(classes)), os.WriteFile(filepath.Join(folder, "Finally.class"), files["Finally"], 0o644))
	paths, _ := filepath.Glob(filepath.Join(classes, "*.class"))
	for i := 0; i < len(paths) && err == nil; i++ {
		files[strings.TrimSuffix(filepath.Base(paths[i]), ".class")], err = os.ReadFile(paths[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder, files
}

// subroutines is nested finally blocks in a loop, as compilers wrote them before Java 6.
func subroutines() []byte {
	class := classbuild.New("Finally")
	class.Attribute("Padding", make([]byte, 1000)...) // so that it is picked as often as the larger classes
	for i := range 3 {
		m := class.Method(classfile.Static, fmt.Sprint("m", i), "(ILjava/lang/Object;)I")
		m.Push(0).Op(bytecode.Istore2).Label("try").Push(int16(i)).Op(bytecode.Iload0, bytecode.Idiv, bytecode.Istore3)
		m.Jump(bytecode.Jsr, "outer").Label("end").Op(bytecode.Iload2, bytecode.Iconst5).Jump(bytecode.IfIcmplt, "try")
		m.Op(bytecode.Iload2, bytecode.Iload3, bytecode.Iadd, bytecode.Ireturn)
		m.Label("any").Op(bytecode.Astore3).Jump(bytecode.Jsr, "outer").Op(bytecode.Aload3, bytecode.Athrow)
		m.Label("outer").Local(bytecode.Astore, 4).Op(bytecode.Aload1).Jump(bytecode.Ifnull, "skip").Jump(bytecode.Jsr, "inner")
		m.Label("skip").Jump(bytecode.Jsr, "inner").Local(bytecode.Ret, 4)
		m.Label("inner").Member(bytecode.Invokestatic, "Heap", "collect", "()V").Local(bytecode.Astore, 5).Op(bytecode.Iload2, bytecode.Iconst1, bytecode.Iadd, bytecode.Istore2).Local(bytecode.Ret, 5)
		m.Catch("try", "end", "any", "")
	}
	return class.Bytes()
}

func listing(data []byte) string {
	class, err := classfile.Parse(data)
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for i := range class.Methods {
		if m := &class.Methods[i]; m.Code != nil {
			fmt.Fprintf(&text, "\n%s%s stack %d, locals %d, handlers %v:", m.Name, m.Descriptor, m.Code.MaxStack, m.Code.MaxLocals, m.Code.Handlers)
			for _, line := range bytecode.Disassemble(class, m) {
				fmt.Fprintf(&text, " %d %s %s;", line.BCI, line.Mnemonic, line.Operands)
			}
		}
	}
	return text.String()
}

// An examiner is a machine that has stopped at the end of Trial.main, and is called as by a debugger.
type examiner struct {
	*subject
	class       *vm.Class
	collections int // in the present call
}

func startTrial(t *testing.T, mode, classes, subjects string) *examiner {
	r := &examiner{subject: start(t, CacheSize, mode, "-Xmx16m", "-Xss128k", "-cp", classes, "Trial", subjects)}
	r.machine.BindNative = func(_ *vm.Thread, m *vm.Method) (body vm.Native, _ error) {
		if m.Class.Name == "Heap" && m.Descriptor == "()V" {
			body = func(c *vm.Call) error {
				r.collections++
				if r.collections < 200 { // a call costs no tick, so the budget does not bound them
					c.Collect(heap.Minor)
				}
				return nil
			}
		}
		return body, nil
	}
	stops := r.machine.Subscribe(vm.Listener{Instruction: func(*vm.Thread, bool, bool) { r.machine.Stop() }})
	r.machine.Subscribe(vm.Listener{MainClass: func(class *vm.Class) {
		r.class = class
		main := class.MainMethod()
		stops.AddProbe(main, slices.IndexFunc(main.Decoded().Instrs, func(in bytecode.Instr) bool { return in.Op == bytecode.Return }))
	}})
	if err := r.machine.Run(); err != nil {
		t.Fatal(err)
	}
	return r
}

// try returns whether a class links, what reflection says of it, and the outcome of each of its methods.
func (r *examiner) try(name string, data []byte) (outcomes []string, fault error) {
	m := r.machine
	call := func(method string, ticks int64, args func() []interp.Slot) {
		r.collections = 0
		result, err := m.Current().CallAside(context.Background(), ticks, r.class.DeclaredMethod(method, ""), false, args)
		switch {
		case errors.Is(err, vm.ErrHalted):
			fault = err
		case err != nil:
			outcomes = append(outcomes, err.Error())
		default:
			outcomes = append(outcomes, m.GoString(result.Ref()))
		}
	}
	const ample, perMethod = 5_000_000, 100_000
	call("link", ample, func() []interp.Slot {
		file := m.NewArray(m.PrimitiveClass('B'), len(data))
		copy(m.Bytes(file), data)
		return vm.Refs(m.NewString(name), file)
	})
	if fault != nil {
		return nil, fault
	}
	methods, err := strconv.Atoi(outcomes[0])
	if err == nil {
		call("reflect", ample, func() []interp.Slot { return nil })
	}
	for i := 0; i < methods && fault == nil; i++ {
		call("call", perMethod, func() []interp.Slot { return []interp.Slot{interp.IntSlot(int32(i))} })
	}
	return outcomes, fault
}

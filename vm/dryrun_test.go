package vm_test

import (
	"bytes"
	"errors"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
)

const dryProgram = `import java.util.*;
public class Dry {
	static int count;
	static final List<String> names = new ArrayList<>(List.of("a", "b"));
	static final Map<String, Integer> ages = new java.util.concurrent.ConcurrentHashMap<>(Map.of("a", 7));
	static final long[] longs = {1, 2, 3};
	static class Unloaded { static int one = 1; }

	static int reads() { return ages.get("a") + (names.contains("b") ? 10 : 0); }
	static int writes() { names.add(0, "never interned"); longs[1] = 40; return ++count + names.size() + (int) longs[1]; }
	static int builds() { StringBuilder b = new StringBuilder(); while (b.length() < 300000) b.append(b).append('x'); return b.length(); }
	static synchronized int locks() { synchronized (names) { return ++count; } }
	static int throwsLocked() { synchronized (names) { count++; return longs[count + 9] > 0 ? 1 : 0; } }
	static int loads() { count++; return Unloaded.one; }
	static int links() { return ("n" + ++count).length(); }
	static int prints() { System.out.println(count); return 0; }
	static int hashes() { return new Object().hashCode(); }
	static int spins() { for (;;) count++; }
	static int overflows() { return overflows() + 1; }
	static int fillsTheNursery() { for (;;) count += new byte[1 << 20].length; }

	static void stop() {}
	public static void main(String[] args) {
		ages.get(new StringBuilder().append(names.size()).toString().trim());
		ages.put("b", Integer.valueOf(count));
		stop();
		System.out.println(count + " " + names + Arrays.toString(longs) + Thread.holdsLock(names));
	}
}`

// heapImage is every object, every root and the number of classes.
func (s *subject) heapImage() (image []byte, roots, classes int) {
	for object := range s.Heap.Objects() {
		image = append(image, s.Heap.Addr(object).Bytes(int(s.Heap.SizeOf(object)))...)
	}
	return image, len(s.Heap.Handles()), len(s.Classes())
}

func TestADryRunGivesTheResultOrRefusesAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	const refused = -1
	results := map[string]int32{
		"reads": 17, "writes": 44, "builds": 524287, "locks": 1,
		"throwsLocked": refused, "loads": refused, "links": refused, "prints": refused, "hashes": refused,
		"spins": refused, "overflows": refused, "fillsTheNursery": refused,
	}
	s := boot(t, nil, "-cp", javatest.CompileText(t, "Dry.java", dryProgram), "Dry")
	tried := 0
	s.Subscribe(vm.Listener{Instruction: func(*vm.Thread, bool, bool) {
		image, roots, classes := s.heapImage()
		for name, want := range results {
			tried++
			run := s.NewDryRun()
			result, err := run.Call(s.main.DeclaredMethod(name, ""), false, nil)
			run.Undo()
			got := result.Int()
			if errors.Is(err, vm.ErrLastingEffect) {
				got = refused
			}
			if got != want {
				t.Errorf("%s gives %d, want %d", name, got, want)
			}
			if imageNow, rootsNow, classesNow := s.heapImage(); !bytes.Equal(image, imageNow) || roots != rootsNow || classes != classesNow {
				t.Fatalf("%s has left a trace", name)
			}
		}
	}}).AddProbe(s.main.DeclaredMethod("stop", ""), 0)
	if got, want := s.finish(), "0 [a, b][1, 2, 3]false\n"; got != want || tried != len(results) {
		t.Errorf("after %d calls the program prints %q, want %q", tried, got, want)
	}
}

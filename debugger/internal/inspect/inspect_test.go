package inspect_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

// A sample is a machine that has run one of the programs in testdata/values.
type sample struct {
	*inspect.Inspector
	machine *vm.Machine
	main    *vm.Class
}

func run(t *testing.T, jdk *classpath.JDK, name string, jars ...string) sample {
	options := []string{"-nowarn", "-cp", strings.Join(append(jars, "."), ":")}
	classes := javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), options, javatest.Testdata(t, "values/"+name+".java"))
	args := []string{"--jdk", jdk.Home, "-cp", strings.Join(append(jars, classes), ":"), name}
	program, err := launch.Parse(args, nil, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := boot.New(program, boot.Options{Host: host.Config{Stderr: t.Output()}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runtime.Close() })
	m := runtime.Machine
	if err := m.Run(); err != nil {
		t.Fatal(err)
	}
	if code, _ := m.Exited(); code != 0 {
		t.Fatalf("%s exited with %d", name, code)
	}
	i := slices.IndexFunc(m.Classes(), func(c *vm.Class) bool { return c.Name == name })
	return sample{inspect.New(m), m, m.Classes()[i]}
}

// list reads the list in a static field.
func (s sample) list(field string) (objects []heap.Ref) {
	for child := range s.Children(s.main.FindField(field, "").Get(heap.Null).Ref(), 0) {
		objects = append(objects, child.Object())
	}
	return objects
}

// compare holds what read makes of each of the program's values against the text that the program expects.
func (s sample) compare(t *testing.T, read func(heap.Ref) string) {
	values, expected := s.list("values"), s.list("expected")
	if len(values) == 0 || len(values) != len(expected) {
		t.Fatalf("%d values and %d texts", len(values), len(expected))
	}
	classes, used := len(s.machine.Classes()), s.machine.Heap.Stats().Used
	for i, value := range values {
		if got, want := read(value), s.machine.GoString(expected[i]); got != want {
			t.Errorf("%s reads %.200s, want %.200s", s.Name(value), got, want)
		}
	}
	if len(s.machine.Classes()) != classes || s.machine.Heap.Stats().Used != used {
		t.Error("looking has loaded a class or made an object")
	}
}

func TestValuesReadLikeTheirToString(t *testing.T) {
	t.Parallel()
	s := run(t, javatest.JDK(t, javatest.DefaultRelease), "Readable")
	s.compare(t, s.FullSummary)

	t.Run("a number follows its object when it moves", func(t *testing.T) {
		last := len(s.list("values")) - 1
		id := s.ID(s.list("values")[last])
		garbage := s.ID(s.machine.NewString("garbage"))
		s.machine.Collect(heap.Major)
		if object, err := s.Object(id); err != nil || object != s.list("values")[last] {
			t.Errorf("object %v, error %v", object, err)
		}
		if _, err := s.Object(garbage); err == nil || !strings.Contains(err.Error(), "has been collected") {
			t.Errorf("the garbage gave error %v", err)
		}
	})
	t.Run("a path leads from a root to an object", func(t *testing.T) {
		root, path := s.Reach().Path(s.list("values")[0])
		if root.Field == nil || root.Field.Name != "values" || len(path) != 3 || s.Link(path[1], path[2]) != "[0]" {
			t.Errorf("root %v, path %v", root.Field, path)
		}
	})
}

func TestFractionsAreSpeltAsInJava(t *testing.T) {
	for want, value := range map[string]float64{
		"100.0": 100, "1.0E7": 1e7, "0.001": 1e-3, "9.9E-4": 9.9e-4, "-0.0": math.Copysign(0, -1), "4.9E-324": 5e-324, "-Infinity": math.Inf(-1),
	} {
		if got := inspect.Primitive('D', interp.DoubleSlot(value)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

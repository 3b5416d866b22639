package trace_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/memory"
)

type machineRecord struct {
	Event, Method, Op, PC, Text string
	BCI                         int
	Writes                      []struct {
		Addr, Value string
		Size        int
	}
}

// traceMachine runs a program of testdata with some categories, which may be none, and returns what it printed too.
func traceMachine(t *testing.T, categories, source string, before func(*vm.Machine), args ...string) (*boot.Runtime, []machineRecord, string) {
	options := []string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home, "-cp", javatest.Compile(t, javatest.Testdata(t, source))}
	program, err := launch.Parse(append(options, args...), flag.NewFlagSet("", flag.ContinueOnError), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	var output, lines bytes.Buffer
	runtime, err := boot.New(program, boot.Options{Host: host.Config{Stdout: &output, Stderr: os.Stderr}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runtime.Close() })
	chosen, _ := trace.ParseCategories(categories)
	stream := trace.NewStream(&lines, trace.JSON)
	tracer := trace.Start(runtime.Machine, runtime.Compiler, trace.Config{Categories: chosen}, stream)
	if before != nil {
		before(runtime.Machine)
	}
	if err := runtime.Machine.Run(); err != nil {
		t.Fatal(err)
	}
	tracer.Stop()
	if err := stream.Close(); err != nil {
		t.Fatal(err)
	}
	var records []machineRecord
	for line := range bytes.Lines(lines.Bytes()) {
		records = append(records, machineRecord{})
		if err := json.Unmarshal(line, &records[len(records)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return runtime, records, output.String()
}

func TestMachineRecordsAreTheCodeAndWhatItWrote(t *testing.T) {
	t.Parallel()
	names := map[string]string{} // by address
	locate := func(m *vm.Machine) {
		m.Subscribe(vm.Listener{Called: func(_ *vm.Thread, f vm.Frame) bool {
			if f.Method.Name != "done" {
				return false
			}
			name := func(addr memory.Addr, text string) { names[fmt.Sprintf("%#x", uint64(addr))] = text }
			for _, c := range m.Classes() {
				for i := 0; trace.IsUser(c) && i < len(c.Fields); i++ {
					name(c.Fields[i].Addr(f.Local(0).Ref()), c.Fields[i].Name)
				}
			}
			for i, size := range []int{4, 2, 4} {
				array := f.Local(i + 1).Ref()
				for e := range m.Heap.Length(array) {
					name(m.Heap.Addr(array).Plus(int32(heap.ElementsOffset+e*size)), fmt.Sprintf("array%d[%d]", i, e))
				}
			}
			return false
		}})
	}
	runtime, records, output := traceMachine(t, "machine", "profiling/Writes.java", locate, "-Xms256m", "Writes")
	if output != "25 21 3.0 -142\n" {
		t.Errorf("the program printed %q", output)
	}
	written := map[string][]string{}
	for _, r := range records {
		pc, _ := strconv.ParseUint(r.PC, 0, 64)
		region := runtime.Compiler.RegionAt(memory.Addr(pc))
		if region == nil || region.Method.String() != r.Method {
			t.Fatalf("%+v is in no region of its method", r)
		}
		if !slices.ContainsFunc(region.Disassemble(), func(l jit.Line) bool {
			return l.Addr == memory.Addr(pc) && l.Text == r.Text && (l.BCI == r.BCI || l.BCI == jit.NoBCI)
		}) {
			t.Fatalf("the disassembler does not read %+v", r)
		}
		for _, w := range r.Writes {
			if name := names[w.Addr]; name != "" {
				written[name] = append(written[name], fmt.Sprint(w.Size, ":", w.Value))
			}
		}
	}
	want := map[string]string{
		"count": "4:0x0 4:0x1 4:0x3 4:0x6 4:0xa 4:0xf 4:0x15", "small": "1:0xfd", "ratio": "8:0x3ff8000000000000", "value": "4:0x5 4:0x9",
		"total": "8:0x3 8:0x6 8:0x9 8:0xc 8:0xf 8:0x12 8:0x10 8:0x19", "array1[1]": "2:0x78", "array0[6]": "4:0xffffff72",
	}
	for i := range 6 {
		want[fmt.Sprintf("array0[%d]", i)] = "4:0x2af8"
	}
	for _, reference := range []string{"next", "array2[0]"} {
		if len(written[reference]) != 1 {
			t.Errorf("%s was written %v, want once", reference, written[reference])
		}
		delete(written, reference)
	}
	got := map[string]string{}
	for name, values := range written {
		got[name] = strings.Join(values, " ")
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got writes\n%v\nwant\n%v", got, want)
	}
}

func TestMachineTraceLeavesTheScheduleAndTheBytecodes(t *testing.T) {
	t.Parallel()
	_, _, want := traceMachine(t, "", "profiling/Contest.java", nil, "--seed", "3", "Contest")
	if _, records, got := traceMachine(t, "machine", "profiling/Contest.java", nil, "--seed", "3", "Contest"); got != want || len(records) == 0 {
		t.Errorf("with %d records, got\n%s\nwant\n%s", len(records), got, want)
	}
	bytecodes := func(categories string) (path []string, others int) {
		_, records, _ := traceMachine(t, categories, "profiling/Writes.java", nil, "Writes")
		for _, r := range records {
			if r.Event == "bytecode" {
				path = append(path, fmt.Sprint(r.Method, r.BCI, r.Op, len(r.Writes)))
			}
		}
		return path, len(records) - len(path)
	}
	alone, _ := bytecodes("bytecodes")
	if together, others := bytecodes("bytecodes,machine"); !slices.Equal(alone, together) || others < len(alone) {
		t.Errorf("%d bytecodes alone, but %d beside %d machine instructions", len(alone), len(together), others)
	}
}

func TestMachineIsRefusedWithoutACompiler(t *testing.T) {
	categories, _ := trace.ParseCategories("calls,machine")
	if err := (trace.Config{Categories: categories}).Check(&launch.Program{Execution: launch.InterpretOnly}); err == nil || !strings.Contains(err.Error(), "-Xint") {
		t.Errorf("got %v", err)
	}
}

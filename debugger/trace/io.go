package trace

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// All input and output ends in a native method of the JDK's. Its name starts with a system call's.
var (
	ioPlaces     = []string{"java/io/", "java/net/", "sun/nio/ch/", "sun/nio/fs/", "java/lang/ProcessImpl"}
	ioOperations = []string{
		"open", "close", "readlink", "readdir", "read", "write", "pread", "pwrite", "transfer", "truncate", "force", "sync",
		"connect", "accept", "bind", "listen", "receive", "send", "shutdown", "lookup",
		"create", "delete", "unlink", "rename", "mkdir", "rmdir", "fork",
	}
	ioTransfers = []string{"read", "write", "pread", "pwrite", "transfer", "receive", "send"}
)

// ioOperation is what a method does to the outside world, or "".
func ioOperation(m *vm.Method) string {
	if !m.IsNative() || m.Name == "writevMax" || !slices.ContainsFunc(ioPlaces, func(p string) bool { return strings.HasPrefix(m.Class.Name, p) }) {
		return ""
	}
	if i := slices.IndexFunc(ioOperations, func(o string) bool { return strings.HasPrefix(m.Name, o) }); i >= 0 {
		return ioOperations[i]
	}
	return ""
}

func traceIO(tr *Tracer) {
	tr.EachMethod(func(m *vm.Method) {
		if ioOperation(m) != "" {
			tr.ObserveMethod(m, vm.Calls)
		}
	})
	targets := map[*vm.Thread]string{} // of calls under way: a descriptor has no name once it is closed
	tr.Subscribe(vm.Listener{
		Called: func(t *vm.Thread, f vm.Frame) bool {
			if ioOperation(f.Method) == "" {
				return false
			}
			targets[t] = tr.ioTarget(f)
			return true
		},
		Returned: func(t *vm.Thread, f vm.Frame, result interp.Slot, thrown heap.Ref) {
			if operation := ioOperation(f.Method); operation != "" {
				tr.atSite("io", t, func(r *Record) { tr.describeIO(r, f, operation, targets[t], result, thrown) })
				delete(targets, t)
			}
		},
	})
	tr.reportWaits(vm.WaitIO)
}

// ioTarget names the file, socket or host that a native method is about to work on, or is "".
func (tr *Tracer) ioTarget(f vm.Frame) string {
	m, machine := tr.method(f.Method), tr.machine
	describe := func(descriptor heap.Ref) string {
		if descriptor == heap.Null {
			return ""
		}
		return machine.Ledger().Describe(host.FD(machine.IntField(descriptor, "fd")))
	}
	for i, p := range m.params {
		arg := *f.Local(p.slot)
		switch {
		case p.descriptor == "Ljava/io/FileDescriptor;":
			return describe(arg.Ref())
		case p.descriptor == "Ljava/lang/String;" && arg.Ref() != heap.Null:
			return machine.GoString(arg.Ref())
		case p.descriptor == "Ljava/io/File;" && arg.Ref() != heap.Null:
			return machine.GoString(machine.RefField(arg.Ref(), "path"))
		case i > 0 || m.Class.Name != "sun/nio/fs/UnixNativeDispatcher":
		case p.descriptor == "J" && strings.HasSuffix(m.Name, "0") && !strings.HasPrefix(m.Name, "readdir"):
			return memory.Addr(arg).CString()
		case p.descriptor == "I":
			return machine.Ledger().Describe(host.FD(arg.Int()))
		}
	}
	switch {
	case m.IsStatic():
	case m.Class.Name == "java/io/FileDescriptor":
		return describe(f.Local(0).Ref())
	case m.Class.FindField("fd", "Ljava/io/FileDescriptor;") != nil:
		return describe(machine.RefField(f.Local(0).Ref(), "fd"))
	}
	return ""
}

func (tr *Tracer) describeIO(r *Record, f vm.Frame, operation, target string, result interp.Slot, thrown heap.Ref) {
	native := tr.method(f.Method)
	r.String("operation", operation)
	r.String("target", target)
	r.String("native", native.full.plain)
	r.SayName(strings.TrimSpace(operation + " " + target))
	if thrown != heap.Null {
		r.Value("exception", inspect.Reference(thrown))
		r.Say(" threw ")
		r.SayObject(thrown)
	} else if slices.Contains(ioTransfers, operation) {
		count := transferred(native, f, result)
		r.Int("bytes", count)
		r.Sayf(": %d B", count)
	}
}

// transferred is how many bytes a native method has moved. A negative result is the end of the
// input, or says that the call would block.
func transferred(native *method, f vm.Frame, result interp.Slot) int {
	switch {
	case strings.HasPrefix(native.Descriptor, "([BII") && native.result == "V":
		return int(f.Local(native.params[2].slot).Int())
	case native.result == "J":
		return int(max(result.Long(), 0))
	case native.result == "V", native.Descriptor == "()I" && result.Int() >= 0:
		return 1
	}
	return int(max(result.Int(), 0))
}

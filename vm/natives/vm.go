package natives

import (
	"encoding/binary"
	"strings"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

// registerVM answers the JDK's questions about the VM that it runs on.
func registerVM(table vm.Natives) {
	zero := func(c *vm.Call) error { return c.Return(0) }
	table.Define("jdk/internal/misc/VM", vm.Natives{
		"initialize":            vm.NoWork,
		"getNanoTimeAdjustment": nanoTimeAdjustment,
		"getRuntimeArguments":   runtimeArguments,
		"getuid":                func(c *vm.Call) error { return c.ReturnLong(int64(identity(c).User)) },
		"geteuid":               func(c *vm.Call) error { return c.ReturnLong(int64(identity(c).EffectiveUser)) },
		"getgid":                func(c *vm.Call) error { return c.ReturnLong(int64(identity(c).Group)) },
		"getegid":               func(c *vm.Call) error { return c.ReturnLong(int64(identity(c).EffectiveGroup)) },
	})
	// There is no class data archive, to read or to write.
	table.Define("jdk/internal/misc/CDS", vm.Natives{
		"isDumpingClassList0":     vm.BoolConstant(false),
		"isDumpingArchive0":       vm.BoolConstant(false),
		"isSharingEnabled0":       vm.BoolConstant(false),
		"needsClassInitBarrier0":  vm.BoolConstant(false),
		"getCDSConfigStatus":      zero,
		"getRandomSeedForDumping": zero,
		"initializeFromArchive":   vm.NoWork,
		"defineArchivedModules":   vm.NoWork,
		"logLambdaFormInvoker":    vm.NoWork,
		"dumpClassList":           refuse("class data sharing"),
		"dumpDynamicArchive":      refuse("class data sharing"),
	})
	table["jdk/internal/misc/PreviewFeatures.isPreviewEnabled"] = func(c *vm.Call) error { return c.ReturnBool(c.Program.Preview) }
	// Without continuations the JDK gives each virtual thread a thread of the VM, and those are green.
	table["jdk/internal/vm/ContinuationSupport.isSupported0"] = vm.BoolConstant(false)
	table["jdk/internal/vm/ForeignLinkerSupport.isSupported0"] = vm.BoolConstant(false)
	// As in HotSpot without its optimiser, there are no vector registers, and the Vector API's Java code runs.
	table["jdk/internal/vm/vector/VectorSupport.getMaxLaneCount"] = func(c *vm.Call) error { return c.ReturnInt(-1) }
	table["jdk/internal/vm/vector/VectorSupport.getCPUFeatures"] = func(c *vm.Call) error { return c.ReturnRef(c.NewString("")) }
	table["java/util/concurrent/atomic/AtomicLong.VMSupportsCS8"] = vm.BoolConstant(true)
	table["jdk/internal/vm/VMSupport.initAgentProperties"] = initAgentProperties
	table["jdk/internal/vm/VMSupport.getVMTemporaryDirectory"] = func(c *vm.Call) error { return c.ReturnRef(c.NewString("/tmp")) }

	table.Define("jdk/internal/perf/Perf", vm.Natives{
		"createLong": func(c *vm.Call) error {
			return returnCounter(c, binary.NativeEndian.AppendUint64(nil, uint64(c.Long(3))), 8)
		},
		"createByteArray": func(c *vm.Call) error {
			if c.Ref(3) == heap.Null {
				return c.ThrowNull()
			}
			return returnCounter(c, c.Bytes(c.Ref(3)), max(int(c.Int(4)), 0)+1)
		},
		"highResCounter":   func(c *vm.Call) error { return c.ReturnLong(c.Nanotime()) },
		"highResFrequency": func(c *vm.Call) error { return c.ReturnLong(int64(time.Second)) },
		"attach":           refuse("reading a VM's performance counters"),
		"attach0":          refuse("reading a VM's performance counters"),
		"detach":           vm.NoWork,
	})
}

func identity(c *vm.Call) host.Identity {
	if c.Rules().HostUserIDs {
		return c.Host().Identity()
	}
	return c.Host().UnloggedIdentity()
}

func runtimeArguments(c *vm.Call) error { return c.ReturnRef(stringArray(c, c.Program.VMArguments)) }

// initAgentProperties adds what monitoring tools show of the command line, and returns the properties.
func initAgentProperties(c *vm.Call) error {
	if !c.Rules().StartsManagementAgent {
		return c.Throwf("java/lang/UnsatisfiedLinkError", "'%s'", c.Callee.Signature())
	}
	command, _ := c.Program.Property("sun.java.command")
	return putProperties(c, "sun.java.command", command, "sun.jvm.flags", "", "sun.jvm.args", strings.Join(c.Program.VMArguments, " "))
}

// putProperties puts keys and values, given in turn, into the first parameter and returns that.
func putProperties(c *vm.Call, pairs ...string) error {
	if len(pairs) == 0 {
		return c.ReturnRef(c.Ref(0))
	}
	put := c.BootMethod("java/util/Properties", "setProperty", "")
	return invokeStep(c, put, vm.Refs(c.Ref(0), c.NewString(pairs[0]), c.NewString(pairs[1])), func(c *vm.Call, failure error) error {
		if failure != nil {
			return failure
		}
		return putProperties(c, pairs[2:]...)
	})
}

// nanoTimeAdjustment is the time since a given second, or -1 if that is too far off to say.
func nanoTimeAdjustment(c *vm.Call) error {
	const farthest = 1 << 32
	now := c.Now()
	seconds := now.Unix() - c.Long(0)
	if seconds >= farthest || seconds <= -farthest {
		return c.ReturnLong(-1)
	}
	return c.ReturnLong(seconds*int64(time.Second) + int64(now.Nanosecond()))
}

// returnCounter makes the buffer of a performance counter, which lasts as long as the machine.
func returnCounter(c *vm.Call, value []byte, size int) error {
	start := c.Space.OffHeap.Allocate(uint64(size))
	clear(start.Bytes(size))
	copy(start.Bytes(size), value)
	return returnBuffer(c, start, size)
}

package natives

import (
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A vmOption is one of HotSpot's -XX options that has a meaning here. None can be changed.
type vmOption struct {
	name     string
	isSwitch bool
	value    int64
	alias    string // another way to set it on the command line
}

func switchOption(name string, on bool) vmOption {
	option := vmOption{name: name, isSwitch: true}
	if on {
		option.value = 1
	}
	return option
}

// vmOptions lists the options that vmdbg obeys, and those from which libraries learn about the VM.
func vmOptions(c *vm.Call) []vmOption {
	if !c.Rules().WholeManagement {
		return nil
	}
	program := c.Program
	directMemory, _ := program.Property("sun.nio.MaxDirectMemorySize")
	directBytes, _ := strconv.ParseInt(directMemory, 10, 64) // zero stands for the default
	processors := int64(program.Processors)
	if processors == 0 {
		processors = undefinedAmount
	}
	return []vmOption{
		{name: "ActiveProcessorCount", value: processors},
		switchOption("CompactStrings", true),
		switchOption("DisableExplicitGC", false),
		switchOption("ExitOnOutOfMemoryError", program.ExitOnOutOfMemory),
		switchOption("HeapDumpOnOutOfMemoryError", false),
		{name: "MaxDirectMemorySize", value: directBytes},
		{name: "MaxHeapSize", value: int64(c.Heap.Size), alias: "-Xmx"},
		{name: "ObjectAlignmentInBytes", value: 1 << heap.RefShift},
		switchOption("ShowCodeDetailsInExceptionMessages", !program.PlainNullMessages),
		{name: "ThreadStackSize", value: program.StackSize >> 10, alias: "-Xss"},
		switchOption("UseCompressedClassPointers", true),
		switchOption("UseCompressedOops", true),
		switchOption("UseContainerSupport", program.HeedsContainer()),
		switchOption("UseG1GC", false),
		switchOption("UseParallelGC", false),
		switchOption("UseSerialGC", false),
		switchOption("UseShenandoahGC", false),
		switchOption("UseZGC", false),
	}
}

// String spells the option as on a command line.
func (o vmOption) String() string {
	switch {
	case !o.isSwitch:
		return "-XX:" + o.name + "=" + strconv.FormatInt(o.value, 10)
	case o.value != 0:
		return "-XX:+" + o.name
	}
	return "-XX:-" + o.name
}

// isGiven reports whether the option has its value from the command line.
func (o vmOption) isGiven(c *vm.Call) bool {
	return slices.ContainsFunc(c.Program.VMArguments, func(arg string) bool {
		return arg == o.String() || strings.HasPrefix(arg, "-XX:"+o.name+"=") || o.alias != "" && strings.HasPrefix(arg, o.alias)
	})
}

const (
	flagClass    = "com/sun/management/internal/Flag"
	optionOrigin = "com/sun/management/VMOption$Origin"
)

func registerVMOptions(table vm.Natives) {
	table.Define(flagClass, vm.Natives{
		"initialize":           vm.NoWork,
		"getInternalFlagCount": func(c *vm.Call) error { return c.ReturnInt(int32(len(vmOptions(c)))) },
		"getFlags":             describeOptions,
		"getAllFlagNames": func(c *vm.Call) error {
			return c.ReturnRef(vm.ArrayOf(c, "java/lang/String", vmOptions(c), func(o vmOption) heap.Ref { return c.NewString(o.name) }))
		},
	})
	table["com/sun/management/internal/HotSpotDiagnostic.dumpHeap0"] = refuse("heap dumps")
}

// describeOptions fills an array with a Flag for each option that is named, or for all, and counts them.
func describeOptions(c *vm.Call) error {
	options := vmOptions(c)
	if c.Ref(0) != heap.Null {
		options = slices.DeleteFunc(options, func(o vmOption) bool {
			return !slices.ContainsFunc(c.Elements(c.Ref(0)), func(name heap.Ref) bool { return c.GoString(name) == o.name })
		})
	}
	for i, option := range options {
		if err := c.Initialize(c.BootClass(optionOrigin)); err != nil {
			return err
		}
		origin := "DEFAULT"
		if option.isGiven(c) {
			origin = "VM_CREATION"
		}
		kind := byte('J')
		if option.isSwitch {
			kind = 'Z'
		}
		flag := c.NewObject(flagClass)
		c.SetRefField(flag, "name", c.NewString(option.name))
		c.SetRefField(flag, "value", c.Box(kind, interp.Slot(option.value)))
		c.SetRefField(flag, "origin", c.Static(optionOrigin, origin).Get(heap.Null).Ref())
		c.SetBoolField(flag, "external", true)
		c.SetElement(c.Ref(1), i, flag)
	}
	return c.ReturnInt(int32(len(options)))
}

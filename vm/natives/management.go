package natives

// The management beans of the runtime, class loading and memory.

import (
	"cmp"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	beanFactory = "sun/management/ManagementFactoryHelper"

	heapPool, recordPool           = "Heap", "Class Records"
	minorCollector, majorCollector = "Minor", "Major"
	undefinedAmount                = -1
)

func registerManagement(table vm.Natives) {
	table.Define("sun/management/VMManagementImpl", vm.Natives{
		"getVersion0":                                           func(c *vm.Call) error { return c.ReturnRef(c.NewString("4.0")) },
		"initOptionalSupportFields":                             declareSupport,
		"isThreadContentionMonitoringEnabled":                   func(c *vm.Call) error { return c.ReturnBool(c.Tally().TimesWaits) },
		"isThreadCpuTimeEnabled isThreadAllocatedMemoryEnabled": func(c *vm.Call) error { return c.ReturnBool(c.Rules().WholeManagement) },
		"getTotalCompileTime":                                   compileTime,
		"getVerboseClass":                                       vm.BoolConstant(false),
		"getVerboseGC":                                          vm.BoolConstant(false),

		"getProcessId":           func(c *vm.Call) error { return c.ReturnInt(int32(c.Host().PID())) },
		"getVmArguments0":        runtimeArguments,
		"getAvailableProcessors": availableProcessors,
		"getStartupTime":         func(c *vm.Call) error { return c.ReturnLong(c.Tally().Started.UnixMilli()) },
		"getUptime0":             func(c *vm.Call) error { return c.ReturnLong(c.Now().Sub(c.Tally().Started).Milliseconds()) },
		"getTotalClassCount":     func(c *vm.Call) error { return c.ReturnLong(int64(len(c.Classes()))) },
		"getUnloadedClassCount":  func(c *vm.Call) error { return c.ReturnLong(int64(c.UnloadedCount())) },
	})
	table["sun/management/ClassLoadingImpl.setVerboseClass"] = stayQuiet
	table.Define("sun/management/MemoryImpl", vm.Natives{
		"getMemoryPools0":    func(c *vm.Call) error { return returnPools(c, heapPool, recordPool) },
		"getMemoryManagers0": func(c *vm.Call) error { return returnCollectors(c, minorCollector, majorCollector) },
		"getMemoryUsage0": func(c *vm.Call) error {
			used, committed, most := poolUsage(c, c.Bool(0))
			return returnUsage(c, used, committed, most)
		},
		"setVerboseGC": stayQuiet,
	})
	table["sun/management/MemoryManagerImpl.getMemoryPools0"] = func(c *vm.Call) error { return returnPools(c, heapPool) }
	registerPools(table)
	table.Define("sun/management/GarbageCollectorImpl", vm.Natives{
		"getCollectionCount": func(c *vm.Call) error { return c.ReturnLong(collectionsOf(c, c.This()).Count) },
		"getCollectionTime": func(c *vm.Call) error {
			return c.ReturnLong(c.Host().Measured(collectionsOf(c, c.This()).Time.Milliseconds()))
		},
	})
}

func declareSupport(c *vm.Call) error {
	features := []string{"objectMonitorUsage", "synchronizerUsage"}
	if c.Rules().WholeManagement {
		features = append(features, "compTimeMonitoring", "threadContentionMonitoring", "currentThreadCpuTime", "otherThreadCpuTime",
			"threadAllocatedMemory", "gcNotification", "remoteDiagnosticCommands")
	}
	for _, feature := range features {
		c.Static(c.Callee.Class.Name, feature+"Support").Set(heap.Null, interp.BoolSlot(true))
	}
	return nil
}

// compileTime is zero under a seed, where the clock counts ticks and compiling takes none.
func compileTime(c *vm.Call) error {
	if c.Program.Seed != nil {
		return c.ReturnLong(0)
	}
	return c.ReturnLong(measuredTime(c, c.Tally().Compiling).Milliseconds())
}

func stayQuiet(c *vm.Call) error {
	if c.Bool(0) {
		return refuse("verbose output")(c)
	}
	return nil
}

func registerPools(table vm.Natives) {
	isHeap := func(c *vm.Call) bool { return c.BoolField(c.This(), "isHeap") }
	table.Define("sun/management/MemoryPoolImpl", vm.Natives{
		"getUsage0": func(c *vm.Call) error {
			used, committed, most := poolUsage(c, isHeap(c))
			return returnUsage(c, used, committed, most)
		},
		"getPeakUsage0": func(c *vm.Call) error {
			used, committed, most := poolUsage(c, isHeap(c))
			if isHeap(c) {
				used = max(used, int64(c.Tally().PeakHeap))
			}
			return returnUsage(c, used, max(used, committed), most)
		},
		"resetPeakUsage0": func(c *vm.Call) error {
			if isHeap(c) {
				c.Tally().PeakHeap = 0
			}
			return nil
		},
		"getCollectionUsage0": func(c *vm.Call) error {
			if !isHeap(c) {
				return c.ReturnRef(heap.Null)
			}
			after := c.Tally().AfterCollection
			return returnUsage(c, int64(after.Used), int64(after.Committed), int64(c.Heap.Size))
		},
		"getMemoryManagers0": func(c *vm.Call) error {
			if !isHeap(c) {
				return returnCollectors(c)
			}
			return returnCollectors(c, minorCollector, majorCollector)
		},
	})
}

func isMinorCollector(c *vm.Call, bean heap.Ref) bool {
	return c.GoString(c.RefField(bean, "name")) == minorCollector
}

func collectionsOf(c *vm.Call, bean heap.Ref) vm.Collections {
	if isMinorCollector(c, bean) {
		return c.Tally().Minor
	}
	return c.Tally().Major
}

func poolUsage(c *vm.Call, isHeap bool) (used, committed, most int64) {
	if !isHeap {
		used = c.Host().Measured(c.Space.RecordBytes())
		return used, used, undefinedAmount
	}
	stats := c.Heap.Stats()
	return int64(stats.Used), int64(stats.Committed), int64(stats.Size)
}

func returnUsage(c *vm.Call, used, committed, most int64) error {
	class := c.BootClass(memoryUsage)
	if err := c.Initialize(class); err != nil {
		return err
	}
	return returnNew(c, class.DeclaredMethod("<init>", "(JJJJ)V"), 0, interp.Slot(used), interp.Slot(committed), interp.Slot(most))
}

func returnPools(c *vm.Call, names ...string) error {
	factory := c.BootClass(beanFactory).DeclaredMethod("createMemoryPool", "")
	return returnBeans(c, "java/lang/management/MemoryPoolMXBean", factory, names, func(c *vm.Call, name string) []interp.Slot {
		threshold := int64(undefinedAmount) // the pool has none, whereas 0 is one that is not set
		if name == heapPool && c.Rules().WholeManagement {
			threshold = 0
		}
		return []interp.Slot{vm.RefSlot(c.NewString(name)), interp.BoolSlot(name == heapPool), interp.Slot(threshold), interp.Slot(threshold)}
	})
}

func returnCollectors(c *vm.Call, names ...string) error {
	class := c.BootClass(beanFactory)
	if c.Rules().WholeManagement {
		extended, err := c.FindInBootLoader(extendedCollector) // nil without the module jdk.management
		if err != nil {
			return err
		}
		class = cmp.Or(extended, class)
	}
	return returnBeans(c, "java/lang/management/MemoryManagerMXBean", class.DeclaredMethod("createGarbageCollector", ""), names, func(c *vm.Call, name string) []interp.Slot {
		return vm.Refs(c.NewString(name), heap.Null)
	})
}

// returnBeans returns an array with what one of the JDK's factory methods makes for each name.
func returnBeans(c *vm.Call, kind string, factory *vm.Method, names []string, args func(*vm.Call, string) []interp.Slot) error {
	if err := c.Initialize(factory.Class); err != nil {
		return err
	}
	return fillByCalls(c, c.NewArrayOf(kind, len(names)), func(c *vm.Call, i int, made func(*vm.Call, heap.Ref, heap.Ref) error) error {
		return c.Invoke(factory, args(c, names[i]), func(c *vm.Call, bean interp.Slot, thrown heap.Ref) error { return made(c, bean.Ref(), thrown) })
	})
}

// fillByCalls returns an array once Java code has made each of its elements.
func fillByCalls(c *vm.Call, array heap.Ref, element func(c *vm.Call, i int, made func(c *vm.Call, object, thrown heap.Ref) error) error) error {
	root := c.Heap.NewHandle(array)
	var from func(c *vm.Call, i int) error
	from = func(c *vm.Call, i int) error {
		array := c.Heap.Get(root)
		if i == c.Heap.Length(array) {
			c.Heap.FreeHandle(root)
			return c.ReturnRef(array)
		}
		return element(c, i, func(c *vm.Call, object, thrown heap.Ref) error {
			if thrown != heap.Null {
				c.Heap.FreeHandle(root)
				return vm.Thrown{Exception: thrown}
			}
			c.SetElement(c.Heap.Get(root), i, object)
			return from(c, i+1)
		})
	}
	return from(c, 0)
}

package natives

// What the beans tell of single collections. As in HotSpot, a thread of the VM's own calls the
// program's listeners. It is started when the first one is added or a threshold is set.

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	extendedCollector = "com/sun/management/internal/GarbageCollectorExtImpl"
	gcInfo            = "com/sun/management/GcInfo"
	memoryUsage       = "java/lang/management/MemoryUsage"
)

// reporting is what the program wants to hear about collections.
type reporting struct {
	started      bool
	minor, major heap.Handle // the beans that have listeners, or zero
	// usage watches the heap at its fullest, and remainder what a major collection leaves.
	usage, remainder threshold
}

type threshold struct {
	bytes    uint64 // zero for none
	sensor   heap.Handle
	exceeded bool
}

func registerCollectorBean(table vm.Natives) {
	table[extendedCollector+".setNotificationEnabled"] = setCollectorListening
	table.Define("com/sun/management/internal/GcInfoBuilder", vm.Natives{
		// The collectors have no attributes beyond those of every GcInfo.
		"getNumGcExtAttributes": vm.IntConstant(0),
		"fillGcAttributeInfo":   vm.NoWork,
		"getLastGcInfo0":        lastCollection,
	})
	for names, choose := range map[[2]string]func(*reporting) *threshold{
		{"setPoolUsageSensor", "setUsageThreshold0"}:           func(r *reporting) *threshold { return &r.usage },
		{"setPoolCollectionSensor", "setCollectionThreshold0"}: func(r *reporting) *threshold { return &r.remainder },
	} {
		table.Define("sun/management/MemoryPoolImpl", vm.Natives{
			names[0]: func(c *vm.Call) error {
				choose(vm.StateOf[reporting](c)).sensor = c.Heap.NewHandle(c.Ref(0))
				return nil
			},
			names[1]: func(c *vm.Call) error {
				choose(vm.StateOf[reporting](c)).bytes = uint64(c.Long(1))
				return startReporter(c)
			},
		})
	}
}

func setCollectorListening(c *vm.Call) error {
	if err := startReporter(c); err != nil {
		return err
	}
	bean := vm.StateOf[reporting](c).bean(!isMinorCollector(c, c.This()))
	if *bean != 0 {
		c.Heap.FreeHandle(*bean)
		*bean = 0
	}
	if c.Bool(1) {
		*bean = c.Heap.NewHandle(c.This())
	}
	return nil
}

func (r *reporting) bean(major bool) *heap.Handle {
	if major {
		return &r.major
	}
	return &r.minor
}

func startReporter(c *vm.Call) error {
	r := vm.StateOf[reporting](c)
	if r.started {
		return nil
	}
	file := classbuild.New("vmdbg/CollectionReporter")
	file.Method(classfile.Static|classfile.Native, "run", "()V")
	class, err := c.DefineClass(vm.Definition{Loader: c.Boot, Data: file.Bytes(), Hidden: true})
	if err != nil {
		return err
	}
	r.started = true
	c.StartReporter("Notification Thread", class.Methods[0], reportCollections)
	return nil
}

// reportCollections never returns. What a listener throws is dropped, so that later ones are still told.
func reportCollections(c *vm.Call) error {
	if err := c.Initialize(c.BootClass(memoryUsage)); err != nil {
		return err
	}
	if err := c.AwaitCollections(); err != nil {
		return err
	}
	r, tally := vm.StateOf[reporting](c), c.Tally()
	collection := tally.Unreported[0]
	tally.Unreported = tally.Unreported[1:]
	return notifyCollection(c, *r.bean(collection.Major), collection, func(c *vm.Call) error {
		return r.usage.check(c, collection.Before, false, func(c *vm.Call) error {
			if !collection.Major {
				return reportCollections(c)
			}
			return r.remainder.check(c, collection.After, true, reportCollections)
		})
	})
}

// invokeThen calls a method for its effect alone.
func invokeThen(c *vm.Call, method *vm.Method, args []interp.Slot, next vm.Native) error {
	return c.Invoke(method, args, func(c *vm.Call, _ interp.Slot, _ heap.Ref) error { return next(c) })
}

// check tells the sensor when the threshold is crossed or, if it repeats, each time that it is exceeded.
func (t *threshold) check(c *vm.Call, stats heap.Stats, repeats bool, next vm.Native) error {
	const sensor = "sun/management/Sensor"
	before := t.exceeded
	t.exceeded = t.bytes != 0 && stats.Used >= t.bytes
	switch {
	case t.exceeded && (repeats || !before):
		trigger := c.BootClass(sensor).DeclaredMethod("trigger", "(IL"+memoryUsage+";)V")
		return invokeThen(c, trigger, []interp.Slot{vm.RefSlot(c.Heap.Get(t.sensor)), 1, vm.RefSlot(newHeapUsage(c, stats))}, next)
	case before && !t.exceeded:
		return invokeThen(c, c.BootClass(sensor).DeclaredMethod("clear", "()V"), vm.Refs(c.Heap.Get(t.sensor)), next)
	}
	return next(c)
}

func notifyCollection(c *vm.Call, bean heap.Handle, collection vm.Collection, next vm.Native) error {
	if bean == 0 {
		return next(c)
	}
	class := c.BootClass(extendedCollector)
	return c.Invoke(class.DeclaredMethod("getGcInfoBuilder", ""), vm.Refs(c.Heap.Get(bean)), func(c *vm.Call, builder interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return next(c)
		}
		return describeCollection(c, builder.Ref(), collection, func(c *vm.Call, info, thrown heap.Ref) error {
			if thrown != heap.Null {
				return next(c)
			}
			collector := c.RefField(c.RefField(info, "builder"), "gc")
			action, cause := "end of minor GC", "Allocation Failure"
			if collection.Major {
				action = "end of major GC"
			}
			if collection.Requested {
				cause = "System.gc()"
			}
			args := []interp.Slot{vm.RefSlot(collector), interp.Slot(c.Now().UnixMilli())}
			args = append(args, vm.Refs(c.RefField(collector, "name"), c.NewString(action), c.NewString(cause), info)...)
			return invokeThen(c, class.DeclaredMethod("createGCNotification", ""), args, next)
		})
	})
}

func lastCollection(c *vm.Call) error {
	if err := c.Initialize(c.BootClass(memoryUsage)); err != nil {
		return err
	}
	collection := collectionsOf(c, c.Ref(0)).Latest
	if collection.Number == 0 {
		return c.ReturnRef(heap.Null)
	}
	return describeCollection(c, c.This(), collection, returnMade)
}

// describeCollection makes a GcInfo. Its class has no initialiser to wait for.
func describeCollection(c *vm.Call, builder heap.Ref, collection vm.Collection, then func(c *vm.Call, info, thrown heap.Ref) error) error {
	records, _, _ := poolUsage(c, false)
	pools := func(stats heap.Stats) heap.Ref {
		return c.NewRefArray(memoryUsage, newHeapUsage(c, stats), newUsage(c, records, records, undefinedAmount))
	}
	constructor := c.BootClass(gcInfo).DeclaredMethod("<init>",
		"(Lcom/sun/management/internal/GcInfoBuilder;JJJ[L"+memoryUsage+";[L"+memoryUsage+";[Ljava/lang/Object;)V")
	args := []interp.Slot{
		vm.RefSlot(builder), interp.Slot(collection.Number),
		interp.Slot(measuredTime(c, collection.Start).Milliseconds()), interp.Slot(measuredTime(c, collection.End).Milliseconds()),
	}
	args = append(args, vm.Refs(pools(collection.Before), pools(collection.After), c.NewArrayOf("java/lang/Object", 0))...)
	return construct(c, constructor, args, then)
}

func newHeapUsage(c *vm.Call, stats heap.Stats) heap.Ref {
	return newUsage(c, int64(stats.Used), int64(stats.Committed), int64(stats.Size))
}

func newUsage(c *vm.Call, used, committed, most int64) heap.Ref {
	usage := c.NewObject(memoryUsage)
	c.SetLongField(usage, "used", used)
	c.SetLongField(usage, "committed", committed)
	c.SetLongField(usage, "max", most)
	return usage
}

// collectOnRequest is System.gc.
func collectOnRequest(c *vm.Call) error {
	tally := c.Tally()
	reported := len(tally.Unreported)
	c.Collect(heap.Major)
	if len(tally.Unreported) > reported {
		tally.Unreported[reported].Requested = true
	}
	return nil
}

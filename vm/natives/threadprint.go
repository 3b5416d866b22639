package natives

// Thread.print is laid out as HotSpot's is, because tools parse it.

import (
	"fmt"
	"strings"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

type threadPrinter struct {
	*vm.Call
	text strings.Builder
}

func (p *threadPrinter) printf(format string, args ...any) { fmt.Fprintf(&p.text, format, args...) }

func printThreads(c *vm.Call, on map[string]bool) string {
	var owned map[heap.Ref][]heap.Ref
	if on["-l"] {
		owned = ownedSynchronizers(c)
	}
	c.ChargeThread()
	p := &threadPrinter{Call: c}
	now := c.Now().In(time.FixedZone("", c.Host().ZoneOffset()))
	p.printf("%s\nFull thread dump vmdbg (%s mixed mode):\n\n", now.Format(time.DateTime), c.Program.JDK.Version)
	for _, t := range platformThreads(c) {
		p.printHeading(t, on["-e"])
		p.printStack(t)
		p.printf("\n")
		if on["-l"] {
			p.printSynchronizers(owned[t.Object()])
		}
	}
	p.printDeadlocks()
	return p.text.String()
}

func (p *threadPrinter) printHeading(t *vm.Thread, withAllocation bool) {
	p.printf("\"%s\" #%d", t.Name(), p.LongField(t.Object(), "tid"))
	if t.Daemon {
		p.printf(" daemon")
	}
	p.printf(" prio=%d os_prio=0 cpu=%.2fms", p.IntField(p.ThreadFields(t.Object()), "priority"), processorTime(p.Call, t).Total.Seconds()*1000)
	if withAllocation {
		p.printf(" allocated=%dB", p.Host().Measured(int64(t.Usage.Bytes)))
	}
	activity, state := describeWait(t.Wait)
	p.printf(" tid=0x%016x nid=0x%[1]x %s\n   java.lang.Thread.State: %s\n", t.ID, activity, state)
}

func describeWait(wait vm.Wait) (activity, state string) {
	waiting := "WAITING"
	if wait.Timed {
		waiting = "TIMED_WAITING"
	}
	switch wait.Kind {
	case vm.WaitMonitor:
		return "waiting for monitor entry", "BLOCKED (on object monitor)"
	case vm.WaitNotify:
		return "in Object.wait()", waiting + " (on object monitor)"
	case vm.WaitPark:
		return "waiting on condition", waiting + " (parking)"
	case vm.WaitSleep:
		return "waiting on condition", waiting + " (sleeping)"
	}
	return "runnable", "RUNNABLE"
}

func (p *threadPrinter) printStack(t *vm.Thread) {
	awaited, _ := blocker(t)
	for frame := range t.Frames() {
		if frame.Method.Hidden {
			continue
		}
		p.printf("\tat %s.%s(%s)\n", frame.Method.Class.JavaName(), frame.Method.Name, sourcePlace(frame))
		if awaited != heap.Null {
			verbs := map[vm.WaitKind]string{vm.WaitMonitor: "waiting to lock", vm.WaitNotify: "waiting on", vm.WaitPark: "parking to wait for "}
			p.printf("\t- %s %s\n", verbs[t.Wait.Kind], p.object(awaited))
			awaited = heap.Null
		}
		for _, held := range monitorsHeld(t, frame) {
			p.printf("\t- locked %s\n", p.object(held))
		}
	}
}

func sourcePlace(frame vm.Frame) string {
	method, module := frame.Method, ""
	if method.Class.Module().Name != "" {
		module = moduleLabel(method.Class) + "/"
	}
	switch {
	case method.Code == nil:
		return module + "Native Method"
	case method.File.SourceFile == "":
		return module + "Unknown Source"
	case method.Code.LineAt(frame.BCI()) < 0:
		return module + method.File.SourceFile
	}
	return fmt.Sprintf("%s%s:%d", module, method.File.SourceFile, method.Code.LineAt(frame.BCI()))
}

func (p *threadPrinter) object(object heap.Ref) string {
	return fmt.Sprintf("<0x%016x> (a %s)", uint64(object)<<heap.RefShift, p.ClassOf(object).JavaName())
}

func (p *threadPrinter) printSynchronizers(owned []heap.Ref) {
	p.printf("   Locked ownable synchronizers:\n")
	if len(owned) == 0 {
		p.printf("\t- None\n")
	}
	for _, lock := range owned {
		p.printf("\t- %s\n", p.object(lock))
	}
	p.printf("\n")
}

func (p *threadPrinter) printDeadlocks() {
	cycles := deadlocks(p.Call, vm.WaitMonitor, vm.WaitPark)
	for _, cycle := range cycles {
		p.printf("Found one Java-level deadlock:\n=============================\n")
		for i, t := range cycle {
			lock, _ := blocker(t)
			verb := "waiting to lock monitor"
			if t.Wait.Kind == vm.WaitPark {
				verb = "waiting for ownable synchronizer"
			}
			p.printf("\"%s\":\n  %s %s,\n  which is held by \"%s\"\n\n", t.Name(), verb, p.object(lock), cycle[(i+1)%len(cycle)].Name())
		}
	}
	if len(cycles) == 1 {
		p.printf("Found 1 deadlock.\n\n")
	} else if len(cycles) > 1 {
		p.printf("Found %d deadlocks.\n\n", len(cycles))
	}
}

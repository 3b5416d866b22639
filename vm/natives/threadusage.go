package natives

// All threads share one of the system's, so a thread's processor time is its share of the process's:
// the time for which it has had the turn, less the part of that in which the process was not running.

import (
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

func registerThreadUsage(table vm.Natives) {
	for name, measure := range map[string]func(*vm.Call, *vm.Thread) int64{
		"getThreadTotalCpuTime":    func(c *vm.Call, t *vm.Thread) int64 { return int64(processorTime(c, t).Total) },
		"getThreadUserCpuTime":     func(c *vm.Call, t *vm.Thread) int64 { return int64(processorTime(c, t).User) },
		"getThreadAllocatedMemory": func(c *vm.Call, t *vm.Thread) int64 { return c.Host().Measured(int64(t.Usage.Bytes)) },
	} {
		table.Define("sun/management/ThreadImpl", vm.Natives{name + "0": measureThread(measure), name + "1": measureThreads(measure)})
	}
	table.Define("sun/management/ThreadImpl", vm.Natives{
		"getTotalThreadAllocatedMemory": func(c *vm.Call) error {
			c.ChargeThread()
			return c.ReturnLong(c.Host().Measured(int64(c.Tally().Usage.Bytes)))
		},
		// The machine always counts these. The bean itself stops asking.
		"setThreadCpuTimeEnabled0 setThreadAllocatedMemoryEnabled0": vm.NoWork,

		"resetContentionTimes0":                 vm.NoWork, // only ever just before the next
		"setThreadContentionMonitoringEnabled0": timeWaits,
	})
}

// measureThread makes a native that is given a thread's ID, or 0 for the caller's.
func measureThread(measure func(*vm.Call, *vm.Thread) int64) vm.Native {
	return func(c *vm.Call) error {
		c.ChargeThread()
		t := c.Thread()
		if c.Long(0) != 0 {
			t = threadsByID(c, []int64{c.Long(0)})[0]
		}
		if t == nil {
			return c.ReturnLong(undefinedAmount)
		}
		return c.ReturnLong(measure(c, t))
	}
}

// measureThreads makes a native that fills an array for the threads with some IDs.
func measureThreads(measure func(*vm.Call, *vm.Thread) int64) vm.Native {
	return func(c *vm.Call) error {
		c.ChargeThread()
		for i, t := range threadsByID(c, c.Longs(c.Ref(0))) {
			if t != nil {
				c.Longs(c.Ref(1))[i] = measure(c, t)
			}
		}
		return nil
	}
}

// A timeReading is a thread's processor time, and the meters from which it was last worked out.
type timeReading struct {
	result      host.ProcessorTime
	process     host.ProcessorTime
	own, anyone time.Duration // how long this thread and all threads had had the turn
}

type timeReadings struct{ byThread map[int]timeReading }

func processorTime(c *vm.Call, t *vm.Thread) host.ProcessorTime {
	if c.Program.Seed != nil { // the clock counts ticks
		ran := measuredTime(c, t.Usage.Time)
		return host.ProcessorTime{Total: ran, User: ran}
	}
	readings := vm.StateOf[timeReadings](c)
	if len(readings.byThread) >= 2*len(c.Threads()) || readings.byThread == nil {
		readings.dropEnded(c)
	}
	last := readings.byThread[t.ID]
	now := timeReading{
		result: last.result, process: c.Host().ProcessorTime(),
		own: measuredTime(c, t.Usage.Time), anyone: measuredTime(c, c.Tally().Usage.Time),
	}
	// The process may also have used more than the turns took, in compiling on another processor.
	used := now.process.Total - last.process.Total
	share := float64(max(now.own-last.own, 0)) / float64(max(now.anyone-last.anyone, used, 1))
	now.result.Total += time.Duration(share * float64(max(used, 0)))
	now.result.User += time.Duration(share * float64(max(now.process.User-last.process.User, 0)))
	readings.byThread[t.ID] = now
	return now.result
}

func (r *timeReadings) dropEnded(c *vm.Call) {
	kept := map[int]timeReading{}
	for _, t := range c.Threads() {
		if reading, ok := r.byThread[t.ID]; ok {
			kept[t.ID] = reading
		}
	}
	r.byThread = kept
}

func measuredTime(c *vm.Call, d time.Duration) time.Duration {
	return time.Duration(c.Host().Measured(int64(d)))
}

// timeWaits turns the timing of waits on or off, and starts every thread's from zero.
func timeWaits(c *vm.Call) error {
	c.Tally().TimesWaits = c.Bool(0)
	for _, t := range c.Threads() {
		t.TimeWait()
		t.Waits.BlockedTime = 0
		t.Waits.WaitedTime = 0
	}
	return nil
}

// waitMillis is how long a thread has been blocked and has waited, as ThreadInfo has it.
func waitMillis(c *vm.Call, t *vm.Thread) (blocked, waited int64) {
	if !c.Tally().TimesWaits {
		return undefinedAmount, undefinedAmount
	}
	t.TimeWait()
	return measuredTime(c, t.Waits.BlockedTime).Milliseconds(), measuredTime(c, t.Waits.WaitedTime).Milliseconds()
}

// threadsAskedFor is threadsByID for a long[], where null stands for all.
func threadsAskedFor(c *vm.Call, ids heap.Ref) []*vm.Thread {
	if ids == heap.Null {
		return platformThreads(c)
	}
	return threadsByID(c, c.Longs(ids))
}

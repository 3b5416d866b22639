package natives

import (
	"fmt"
	"strings"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

func registerSystemBean(table vm.Natives) {
	amount := func(of func(host.System) uint64) vm.Native {
		return func(c *vm.Call) error { return c.ReturnLong(int64(of(c.Host().System()))) }
	}
	table.Define("com/sun/management/internal/OperatingSystemImpl", vm.Natives{
		"initialize0":                    vm.NoWork,
		"getTotalMemorySize0":            amount(func(s host.System) uint64 { return s.Memory }),
		"getFreeMemorySize0":             amount(func(s host.System) uint64 { return s.FreeMemory }),
		"getTotalSwapSpaceSize0":         amount(func(s host.System) uint64 { return s.Swap }),
		"getFreeSwapSpaceSize0":          amount(func(s host.System) uint64 { return s.FreeSwap }),
		"getCommittedVirtualMemorySize0": measured(virtualMemory),
		"getProcessCpuTime0":             measured(processTime),
		"getOpenFileDescriptorCount0": measured(func(h *host.Host) (int64, error) {
			names, err := h.ReadDir("/proc/self/fd")
			return int64(len(names)), err
		}),
		"getMaxFileDescriptorCount0": measured(func(h *host.Host) (int64, error) {
			limit, err := h.DescriptorLimit()
			return int64(limit), err
		}),
		"getHostOnlineCpuCount0 getHostConfiguredCpuCount0": countProcessors,
		"getHostTotalCpuTicks0": measured(func(h *host.Host) (int64, error) {
			const tick = 10 * time.Millisecond
			_, all, err := processorTicks(h, allProcessors)
			return all * int64(tick), err
		}),
		"getCpuLoad0":        func(c *vm.Call) error { return recentLoad(c, allProcessors, processorTicks) },
		"getSingleCpuLoad0":  func(c *vm.Call) error { return recentLoad(c, fmt.Sprint(allProcessors, c.Int(0)), processorTicks) },
		"getProcessCpuLoad0": func(c *vm.Call) error { return recentLoad(c, "process", processShare) },
	})
	table.Define("jdk/internal/platform/CgroupMetrics", vm.Natives{
		// Under a seed the JDK would count ticks in parsing files that differ from one computer to the next.
		"isUseContainerSupport": func(c *vm.Call) error {
			return c.ReturnBool(c.Rules().WholeManagement && c.Program.HeedsContainer() && c.Program.Seed == nil)
		},
		"isContainerized0":    func(c *vm.Call) error { return c.ReturnBool(c.Host().IsLimited()) },
		"getTotalMemorySize0": amount(func(s host.System) uint64 { return s.Memory }),
		"getTotalSwapSize0":   amount(func(s host.System) uint64 { return s.Swap }),
	})
}

func measured(measure func(*host.Host) (int64, error)) vm.Native {
	return func(c *vm.Call) error {
		value, err := measure(c.Host())
		if err != nil {
			return c.Throwf("java/lang/InternalError", "%s: %v", c.Callee.Name, err)
		}
		return c.ReturnLong(value)
	}
}

func virtualMemory(h *host.Host) (int64, error) {
	text, err := h.ReadFile("/proc/self/statm")
	var pages int64
	if err == nil {
		_, err = fmt.Sscan(string(text), &pages)
	}
	return pages * int64(h.PageSize()), err
}

func processTime(h *host.Host) (int64, error) {
	status, err := h.ProcessStatus(h.PID())
	return int64(status.CPU / time.Nanosecond), err
}

func processShare(h *host.Host, _ string) (busy, all int64, err error) {
	busy, err = processTime(h)
	return busy, h.Nanotime() * int64(h.System().Processors), err
}

// allProcessors names the first line of /proc/stat. With a number after it, it names one processor's.
const allProcessors = "cpu"

func countProcessors(c *vm.Call) error {
	text, _ := c.Host().ReadFile("/proc/stat") // without it, there is the one that runs this
	return c.ReturnInt(int32(max(strings.Count(string(text), "\n"+allProcessors), 1)))
}

func processorTicks(h *host.Host, processor string) (busy, all int64, err error) {
	text, err := h.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0, err
	}
	_, line, _ := strings.Cut(string(text), processor+" ")
	var user, nice, system, idle, waiting, hard, soft, stolen int64
	_, err = fmt.Sscan(line, &user, &nice, &system, &idle, &waiting, &hard, &soft, &stolen)
	busy = user + nice + system + hard + soft
	return busy, busy + idle + waiting + stolen, err
}

type loadReading struct{ busy, all int64 }

// loadReadings holds the last reading of each load that has been asked for.
type loadReadings struct{ latest map[string]loadReading }

// recentLoad returns the share of the time that was busy since the last call, or -1 if that cannot be told.
func recentLoad(c *vm.Call, of string, read func(h *host.Host, of string) (busy, all int64, err error)) error {
	busy, all, err := read(c.Host(), of)
	if err != nil {
		return c.ReturnDouble(undefinedAmount)
	}
	readings := vm.StateOf[loadReadings](c)
	if readings.latest == nil {
		readings.latest = map[string]loadReading{}
	}
	last := readings.latest[of]
	readings.latest[of] = loadReading{busy, all}
	return c.ReturnDouble(min(float64(busy-last.busy)/float64(max(all-last.all, 1)), 1))
}

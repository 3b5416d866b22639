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
		"getCpuLoad0": recentLoad(0, systemTicks),
		"getProcessCpuLoad0": recentLoad(1, func(h *host.Host) (busy, all int64, err error) {
			busy, err = processTime(h)
			return busy, h.Nanotime() * int64(h.System().Processors), err
		}),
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

func systemTicks(h *host.Host) (busy, all int64, err error) {
	text, err := h.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0, err
	}
	var user, nice, system, idle, waiting, hard, soft, stolen int64
	_, err = fmt.Sscan(strings.TrimPrefix(string(text), "cpu"), &user, &nice, &system, &idle, &waiting, &hard, &soft, &stolen)
	busy = user + nice + system + hard + soft
	return busy, busy + idle + waiting + stolen, err
}

// loadReadings holds the last reading of the system's load and of the process's.
type loadReadings [2]struct{ busy, all int64 }

// recentLoad is the share of the time that was busy since the last call, or -1 if that cannot be told.
func recentLoad(which int, read func(*host.Host) (busy, all int64, err error)) vm.Native {
	return func(c *vm.Call) error {
		busy, all, err := read(c.Host())
		if err != nil {
			return c.ReturnDouble(undefinedAmount)
		}
		last := &vm.StateOf[loadReadings](c)[which]
		load := float64(busy-last.busy) / float64(max(all-last.all, 1))
		last.busy, last.all = busy, all
		return c.ReturnDouble(min(load, 1))
	}
}

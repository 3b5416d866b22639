package outside

import (
	"encoding/binary"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/memory"
)

func registerSelectors(table vm.Natives) {
	table.Define("sun/nio/ch/EPoll", vm.Natives{
		// The JDK asks for the layout of an event, so it can be that of host.EpollEvent.
		"eventSize":    vm.IntConstant(int32(memory.SizeOf[host.EpollEvent]())),
		"dataOffset":   vm.IntConstant(0),
		"eventsOffset": vm.IntConstant(int32(memory.SizeOf[host.FD]())),
		"create": func(c *vm.Call) error {
			fd, err := c.Host().EpollCreate()
			return returnInt(c, throwIO, fd, err)
		},
		"ctl": errnoCall(func(c *vm.Call) error {
			return c.Host().EpollControl(rawFD(c, 0), int(c.Int(1)), host.EpollEvent{FD: rawFD(c, 2), Events: uint32(c.Int(3))})
		}),
		"wait": epollWait,
	})
	table.Define("sun/nio/ch/EventFD", vm.Natives{
		"eventfd0": func(c *vm.Call) error {
			fd, err := c.Host().EventCounter()
			return returnInt(c, throwIO, fd, err)
		},
		"set0": func(c *vm.Call) error { return writeSignal(c, binary.NativeEndian.AppendUint64(nil, 1)) },
	})
	table.Define("sun/nio/ch/PollSelectorImpl", vm.Natives{"poll": pollMany})
}

// selectOrWait returns the count that collect finds now or, failing that, after
// a wait. If the events have gone again by then, the JDK is told to repeat the
// call, since it keeps track of the time that is left.
func selectOrWait(c *vm.Call, p wait, collect func(*vm.Call) (int, error)) error {
	n, err := collect(c)
	if n > 0 || err != nil || p.timeout == 0 {
		return returnInt(c, throwIO, n, err)
	}
	return await(c, p, func(c *vm.Call, outcome host.Outcome) error {
		n, err := collect(c)
		if n == 0 && outcome != host.TimedOut {
			n = statusInterrupted
		}
		return returnInt(c, throwIO, n, err)
	})
}

func epollWait(c *vm.Call) error {
	p := until("get events from", rawFD(c, 0), host.Readable).within(int64(c.Int(3)))
	return selectOrWait(c, p, func(c *vm.Call) (int, error) {
		events, err := c.Host().EpollEvents(rawFD(c, 0), int(c.Int(2)))
		return copy(memory.Slice[host.EpollEvent](addressArg(c, 1), len(events)), events), err
	})
}

// pollEntry is struct pollfd.
type pollEntry struct {
	fd            host.FD
	wanted, ready host.Events
}

func pollMany(c *vm.Call) error {
	entries := memory.Slice[pollEntry](addressArg(c, 0), int(c.Int(1))) // the first is the selector's own pipe
	p := until("get events from the selector woken by", entries[0].fd, entries[0].wanted).within(int64(c.Int(2)))
	for _, entry := range entries[1:] {
		p.others = append(p.others, host.Interest{FD: entry.fd, Events: entry.wanted})
	}
	return selectOrWait(c, p, func(c *vm.Call) (n int, _ error) {
		for i := range entries {
			entry := &entries[i]
			entry.ready = c.Host().Poll(host.Interest{FD: entry.fd, Events: entry.wanted})
			if entry.ready != 0 {
				n++
			}
		}
		return n, nil
	})
}

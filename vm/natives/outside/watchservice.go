package outside

import (
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

func registerWatchService(table vm.Natives) {
	table.Define("sun/nio/fs/LinuxWatchService", vm.Natives{
		"eventSize": vm.IntConstant(unix.SizeofInotifyEvent),
		// The offsets of wd, mask, cookie, len and name in struct inotify_event.
		"eventOffsets": func(c *vm.Call) error { return c.ReturnRef(c.NewInts([]int32{0, 4, 8, 12, 16})) },
		"inotifyInit": func(c *vm.Call) error {
			fd, err := c.Host().InotifyCreate()
			return returnInt(c, throwUnix, fd, err)
		},
		"inotifyAddWatch": countingCall(func(c *vm.Call) (int, error) {
			return c.Host().InotifyAdd(rawFD(c, 0), cString(c, 1), uint32(c.Int(2)))
		}),
		"inotifyRmWatch":    systemCall(func(c *vm.Call) error { return c.Host().InotifyRemove(rawFD(c, 0), int(c.Int(1))) }),
		"configureBlocking": systemCall(func(c *vm.Call) error { return c.Host().SetBlocking(rawFD(c, 0), c.Bool(1)) }),
		"socketpair": systemCall(func(c *vm.Call) error {
			first, second, err := c.Host().SocketPair()
			copy(c.Ints(c.Ref(0)), []int32{int32(first), int32(second)})
			return err
		}),
		"poll": awaitChanges,
	})
}

// awaitChanges waits for the file system or for a request, and returns how many of the two are ready.
func awaitChanges(c *vm.Call) error {
	both := []host.Interest{{FD: rawFD(c, 0), Events: host.Readable}, {FD: rawFD(c, 1), Events: host.Readable}}
	var ready int32
	for _, interest := range both {
		if c.Host().Poll(interest) != 0 {
			ready++
		}
	}
	if ready > 0 {
		return c.ReturnInt(ready)
	}
	p := toRead(both[0].FD)
	p.others = both[1:]
	return await(c, p, func(c *vm.Call, _ host.Outcome) error { return awaitChanges(c) })
}

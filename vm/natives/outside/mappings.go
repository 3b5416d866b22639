package outside

import (
	"errors"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

func registerMappings(table vm.Natives) {
	pageSize := func(c *vm.Call) error { return c.ReturnLong(int64(c.Host().PageSize())) }
	unmap := func(c *vm.Call) error { return returnInt(c, throwIO, 0, c.Host().Unmap(uintptr(c.Long(0)))) }
	table.Define("sun/nio/ch/FileChannelImpl", vm.Natives{
		"initIDs": pageSize,
		"map0":    func(c *vm.Call) error { return mapFile(c, ownFD(c), 0) },
		"unmap0":  unmap,
	})
	table.Define("sun/nio/ch/UnixFileDispatcherImpl", vm.Natives{
		"allocationGranularity0": pageSize,
		"map0":                   func(c *vm.Call) error { return mapFile(c, fdArg(c, 0), 1) },
		"unmap0":                 unmap,
	})
	table.Define("java/nio/MappedMemoryUtils", vm.Natives{
		"load0":   func(c *vm.Call) error { return throwIO(c, c.Host().AdviseMapped(pagesArg(c, 0), unix.MADV_WILLNEED)) },
		"unload0": func(c *vm.Call) error { return throwIO(c, c.Host().AdviseMapped(pagesArg(c, 0), unix.MADV_DONTNEED)) },
		"force0":  func(c *vm.Call) error { return throwIO(c, c.Host().SyncMapped(pagesArg(c, 1))) },
		"isLoaded0": func(c *vm.Call) error {
			resident, err := c.Host().IsResident(pagesArg(c, 0))
			if err != nil {
				return throwIO(c, err)
			}
			return c.ReturnBool(resident)
		},
	})
}

func pagesArg(c *vm.Call, i int) []byte { return addressArg(c, i).Bytes(int(c.Long(i + 1))) }

// mapModes is indexed by the JDK's numbers for read-only, read-write and private.
var mapModes = [...]struct{ protection, flags int }{
	{unix.PROT_READ, unix.MAP_SHARED},
	{unix.PROT_READ | unix.PROT_WRITE, unix.MAP_SHARED},
	{unix.PROT_READ | unix.PROT_WRITE, unix.MAP_PRIVATE},
}

// mapFile reads (mode, position, length, isSync) from parameter i on.
func mapFile(c *vm.Call, fd host.FD, i int) error {
	mode := mapModes[c.Int(i)]
	if c.Bool(i + 3) {
		mode.flags |= unix.MAP_SYNC | unix.MAP_SHARED_VALIDATE
	}
	address, err := c.Host().Map(fd, c.Long(i+1), int(c.Long(i+2)), mode.protection, mode.flags)
	if errors.Is(err, unix.ENOMEM) {
		return c.Throw("java/lang/OutOfMemoryError", "Map failed") // the JDK collects and tries again
	}
	return returnLong(c, throwIO, int64(address), err)
}

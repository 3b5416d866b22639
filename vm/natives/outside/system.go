package outside

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

// registerSystem adds the natives that read the computer's settings.
func registerSystem(table vm.Natives) {
	table.Define("java/util/TimeZone", vm.Natives{
		"getSystemTimeZoneID": systemTimeZone,
		"getSystemGMTOffsetID": func(c *vm.Call) error {
			return returnString(c, strings.TrimSuffix(time.Time{}.In(time.FixedZone("", c.Host().ZoneOffset())).Format("GMT-07:00"), "+00:00"))
		},
	})
	table.Define("java/util/prefs/FileSystemPreferences", vm.Natives{
		"chmod":       errnoCall(func(c *vm.Call) error { return c.Host().Chmod(host.At(stringArg(c, 0)), uint32(c.Int(1))) }),
		"lockFile0":   lockPreferences,
		"unlockFile0": errnoCall(func(c *vm.Call) error { return c.Host().CloseFD(rawFD(c, 0)) }),
	})
	table["com/sun/security/auth/module/UnixSystem.getUnixInfo"] = describeUser
	table.Define("sun/net/PortConfig", vm.Natives{"getLower0": ephemeralPort(0), "getUpper0": ephemeralPort(1)})
	table.Define("sun/net/dns/ResolverConfigurationImpl", vm.Natives{"fallbackDomain0": func(c *vm.Call) error {
		if _, domain, ok := strings.Cut(c.Host().System().HostName, "."); ok {
			return returnString(c, domain)
		}
		return c.ReturnRef(heap.Null)
	}})
	// A desktop's proxy settings are not applied, and this says so.
	table.Define("sun/net/spi/DefaultProxySelector", vm.Natives{"init": vm.BoolConstant(false)})
}

func describeUser(c *vm.Call) error {
	user, group, groups := c.Host().Credentials()
	array := c.NewArray(c.PrimitiveClass('J'), len(groups))
	for i, id := range groups {
		heap.Elements[int64](c.Heap, array)[i] = int64(id)
	}
	c.SetRefField(c.This(), "groups", array)
	c.SetLongField(c.This(), "uid", int64(user))
	c.SetLongField(c.This(), "gid", int64(group))
	if account, ok := c.Host().CurrentUser(); ok {
		c.SetRefField(c.This(), "username", c.NewString(account.Name))
	}
	return nil
}

// systemTimeZone returns the name of the zone, or null to have the JDK ask for the offset.
func systemTimeZone(c *vm.Call) error {
	zone, _ := c.Host().LookupEnv("TZ")
	if zone == "" {
		target, _ := c.Host().ReadLink("/etc/localtime")
		_, zone, _ = strings.Cut(target, "zoneinfo/")
	}
	if zone == "" {
		content, _ := c.Host().ReadFile("/etc/timezone")
		zone = strings.TrimSpace(string(content))
	}
	if zone == "" {
		return c.ReturnRef(heap.Null)
	}
	return returnString(c, strings.TrimPrefix(strings.TrimPrefix(zone, ":"), "posix/"))
}

// lockPreferences returns a descriptor, or 0, and an errno.
func lockPreferences(c *vm.Call) error {
	flags, kind := unix.O_WRONLY|unix.O_CREAT, host.ExclusiveLock
	if c.Bool(2) {
		flags, kind = unix.O_RDONLY, host.SharedLock
	}
	fd, err := c.Host().Open(host.At(stringArg(c, 0)), flags, uint32(c.Int(1)))
	if err == nil {
		err = c.Host().Lock(fd, kind, 0, 0)
		if err != nil {
			_ = c.Host().CloseFD(fd)
		}
	}
	if err != nil {
		fd = 0
	}
	return c.ReturnRef(c.NewInts([]int32{int32(fd), int32(errnoOf(err))}))
}

// ephemeralPort makes a native that returns one end of the range, or -1 if it is hidden.
func ephemeralPort(end int) vm.Native {
	return func(c *vm.Call) error {
		content, _ := c.Host().ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
		ends := [...]int32{-1, -1}
		_, _ = fmt.Sscan(string(content), &ends[0], &ends[1])
		return c.ReturnInt(ends[end])
	}
}

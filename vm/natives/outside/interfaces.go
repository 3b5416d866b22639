package outside

import (
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

const networkInterface = "java/net/NetworkInterface"

func registerInterfaces(table vm.Natives) {
	named := func(c *vm.Call, i host.Interface) bool { return i.Name == stringArg(c, 0) }
	table.Define(networkInterface, vm.Natives{
		"init":              initializing("java/net/InetAddress", "java/net/InterfaceAddress"),
		"getAll":            withInterfaces(allInterfaces),
		"getByName0":        interfaceWhere(named),
		"getByIndex0":       interfaceWhere(func(c *vm.Call, i host.Interface) bool { return i.Index == int(c.Int(0)) }),
		"getByInetAddress0": interfaceWhere(hasAddress),
		"boundInetAddress0": withInterfaces(func(c *vm.Call, all []host.Interface) error {
			return c.ReturnBool(slices.ContainsFunc(all, func(i host.Interface) bool { return hasAddress(c, i) }))
		}),
		"isUp0":              interfaceFlags(net.FlagUp | net.FlagRunning),
		"isLoopback0":        interfaceFlags(net.FlagLoopback),
		"isP2P0":             interfaceFlags(net.FlagPointToPoint),
		"supportsMulticast0": interfaceFlags(net.FlagMulticast),
		"getMTU0":            aboutInterface(0, func(c *vm.Call, i host.Interface) error { return c.ReturnInt(int32(i.MTU)) }),
		"getMacAddr0": aboutInterface(1, func(c *vm.Call, i host.Interface) error {
			if len(i.HardwareAddr) == 0 {
				return c.ReturnRef(heap.Null)
			}
			return c.ReturnRef(c.NewBytes(i.HardwareAddr))
		}),
	})
}

// withInterfaces gives use the interfaces as Java lists them: only those with a
// usable address, and both interfaces and addresses last first.
func withInterfaces(use func(*vm.Call, []host.Interface) error) vm.Native {
	return func(c *vm.Call) error {
		all, err := c.Host().Interfaces()
		if err != nil {
			return throwSocket(c, err)
		}
		for i := range all {
			all[i].Addresses = slices.DeleteFunc(all[i].Addresses, func(p netip.Prefix) bool { return p.Addr().Is6() && !worldOf(c).ipv6.available })
			slices.Reverse(all[i].Addresses)
		}
		slices.Reverse(all)
		return use(c, slices.DeleteFunc(all, func(i host.Interface) bool { return len(i.Addresses) == 0 }))
	}
}

func allInterfaces(c *vm.Call, all []host.Interface) error {
	if len(all) == 0 {
		return c.ReturnRef(heap.Null)
	}
	return c.ReturnRef(vm.ArrayOf(c, networkInterface, all, func(i host.Interface) heap.Ref { return newInterface(c, i) }))
}

func interfaceWhere(matches func(*vm.Call, host.Interface) bool) vm.Native {
	return withInterfaces(func(c *vm.Call, all []host.Interface) error {
		for _, i := range all {
			if matches(c, i) {
				return c.ReturnRef(newInterface(c, i))
			}
		}
		return c.ReturnRef(heap.Null)
	})
}

func hasAddress(c *vm.Call, i host.Interface) bool {
	ip := addressIn(c, c.Ref(0)).IP
	return slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return p.Addr() == ip })
}

// aboutInterface makes a native that answers for the interface named by a parameter.
func aboutInterface(name int, answer func(*vm.Call, host.Interface) error) vm.Native {
	return func(c *vm.Call) error {
		all, err := c.Host().Interfaces()
		if err != nil {
			return throwSocket(c, err)
		}
		for _, i := range all {
			if i.Name == stringArg(c, name) {
				return answer(c, i)
			}
		}
		return throwSocket(c, unix.ENODEV)
	}
}

func interfaceFlags(flags net.Flags) vm.Native {
	return aboutInterface(0, func(c *vm.Call, i host.Interface) error { return c.ReturnBool(i.Flags&flags == flags) })
}

func newInterface(c *vm.Call, i host.Interface) heap.Ref {
	object, name := c.NewObject(networkInterface), c.NewString(i.Name)
	var addresses []heap.Ref
	bindings := vm.ArrayOf(c, "java/net/InterfaceAddress", i.Addresses, func(prefix netip.Prefix) heap.Ref {
		address := newInetAddress(c, host.Address{IP: prefix.Addr(), Scope: uint32(i.Index)}, heap.Null)
		addresses = append(addresses, address)
		binding := c.NewObject("java/net/InterfaceAddress")
		c.SetRefField(binding, "address", address)
		c.SetShortField(binding, "maskLength", int16(prefix.Bits()))
		if prefix.Addr().Is6() {
			holder := c.RefField(address, "holder6")
			c.SetRefField(holder, "scope_ifname", object)
			c.SetBoolField(holder, "scope_ifname_set", true)
		} else if i.Flags&net.FlagBroadcast != 0 {
			broadcast := ipv4(ipv4Bits(prefix.Addr()) | int32(^uint32(0)>>prefix.Bits()))
			c.SetRefField(binding, "broadcast", newInetAddress(c, host.Address{IP: broadcast}, heap.Null))
		}
		return binding
	})
	c.SetRefField(object, "name", name)
	c.SetRefField(object, "displayName", name)
	c.SetIntField(object, "index", int32(i.Index))
	c.SetRefField(object, "bindings", bindings)
	c.SetRefField(object, "addrs", vm.ArrayOf(c, "java/net/InetAddress", addresses, func(r heap.Ref) heap.Ref { return r }))
	c.SetRefField(object, "childs", c.NewArrayOf(networkInterface, 0))
	return object
}

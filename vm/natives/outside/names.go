package outside

import (
	"errors"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

const unknownHost = "java/net/UnknownHostException"

// A lookupPolicy is a set of the bits of InetAddressResolver.LookupPolicy.
type lookupPolicy int32

const (
	wantIPv4 lookupPolicy = 1 << iota
	wantIPv6
	ipv4First
	ipv6First
)

func registerNames(table vm.Natives) {
	table.Define("java/net/InetAddress", vm.Natives{"init": initializing("java/net/Inet4Address", "java/net/Inet6Address")})
	table.Define("java/net/Inet4Address java/net/Inet6Address java/net/DatagramPacket", vm.Natives{"init": vm.NoWork})
	table.Define("java/net/InetAddress java/net/InetAddressImplFactory", vm.Natives{
		"isIPv6Supported": isIPv6Available,
		"isIPv4Available": func(c *vm.Call) error { return c.ReturnBool(supportsFamily(c.Host(), unix.AF_INET)) },
	})
	table.Define("java/net/Inet4AddressImpl java/net/Inet6AddressImpl", vm.Natives{
		"getLocalHostName": func(c *vm.Call) error { return returnString(c, c.Host().System().HostName) },
		"getHostByAddr":    lookupAddress,
	})
	table.Define("java/net/Inet4AddressImpl", vm.Natives{
		"lookupAllHostAddr": func(c *vm.Call) error { return lookupHost(c, wantIPv4) },
		"isReachable0":      func(c *vm.Call) error { return isReachable(c, host.Address{IP: ipArg(c, 0)}, 1) },
	})
	table.Define("java/net/Inet6AddressImpl", vm.Natives{
		"lookupAllHostAddr(Ljava/lang/String;I)[Ljava/net/InetAddress;": func(c *vm.Call) error { return lookupHost(c, lookupPolicy(c.Int(1))) },
		"lookupAllHostAddr(Ljava/lang/String;)[Ljava/net/InetAddress;": func(c *vm.Call) error {
			orders := [...]lookupPolicy{ipv4First, ipv6First, 0}
			return lookupHost(c, wantIPv4|wantIPv6|orders[c.StaticInt("java/net/InetAddress", "preferIPv6Address")])
		},
		"isReachable0": func(c *vm.Call) error {
			return isReachable(c, host.Address{IP: ipArg(c, 0), Scope: uint32(max(c.Int(1), 0))}, 2)
		},
	})
}

func supportsFamily(h *host.Host, family int) bool {
	fd, err := h.Socket(family, unix.SOCK_STREAM, 0)
	return err == nil && h.CloseFD(fd) == nil
}

// arrange keeps the addresses that the policy wants, once each, in its order.
func (p lookupPolicy) arrange(found []netip.Addr) []netip.Addr {
	var first, last []netip.Addr
	for i, ip := range found {
		wanted, deferred := wantIPv6, ipv4First
		if ip.Is4() {
			wanted, deferred = wantIPv4, ipv6First
		}
		switch {
		case p&wanted == 0 || slices.Contains(found[:i], ip):
		case p&deferred != 0:
			last = append(last, ip)
		default:
			first = append(first, ip)
		}
	}
	return append(first, last...)
}

func lookupHost(c *vm.Call, policy lookupPolicy) error {
	name := stringArg(c, 0)
	ticket, err := c.Host().LookupHost(name)
	if err != nil {
		return c.Throw(unknownHost, name+": "+strerror(err))
	}
	return c.AwaitAnswer(vm.IOWait{Description: "look up the host " + name}, ticket, func(c *vm.Call, answer host.Answer) error {
		if answer.Outcome == host.TimedOut {
			return c.Throw(unknownHost, name+": Temporary failure in name resolution")
		}
		addresses := policy.arrange(answer.Addresses)
		if len(addresses) == 0 {
			return c.Throw(unknownHost, name+": Name or service not known")
		}
		return c.ReturnRef(vm.ArrayOf(c, "java/net/InetAddress", addresses, func(ip netip.Addr) heap.Ref {
			return newInetAddress(c, host.Address{IP: ip}, c.Ref(0))
		}))
	})
}

func lookupAddress(c *vm.Call) error {
	ip := ipArg(c, 0)
	ticket, err := c.Host().LookupAddress(ip)
	if err != nil {
		return c.Throw(unknownHost, strerror(err))
	}
	return c.AwaitAnswer(vm.IOWait{Description: "look up the name of " + ip.String()}, ticket, func(c *vm.Call, answer host.Answer) error {
		if len(answer.Names) == 0 {
			return c.Throw(unknownHost, "")
		}
		return returnString(c, answer.Names[0])
	})
}

// isReachable tries the TCP echo port, as the JDK does without the privilege to
// ping: a refusal is an answer too. It reads (timeout, interface, ttl) from parameter i on.
func isReachable(c *vm.Call, target host.Address, i int) error {
	const echoPort = 7
	h, family, hops := c.Host(), unix.AF_INET, host.SocketOption{Level: unix.IPPROTO_IP, Name: unix.IP_TTL}
	target.Port = echoPort
	if target.IP.Is6() {
		family, hops = unix.AF_INET6, host.SocketOption{Level: unix.IPPROTO_IPV6, Name: unix.IPV6_UNICAST_HOPS}
	}
	fd, err := h.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return throwSocket(c, err)
	}
	ttl := int(c.Int(i + 2))
	if ttl > 0 {
		err = h.SetIntOption(fd, hops, ttl)
	}
	if err == nil && c.Ref(i+1) != heap.Null {
		err = h.Bind(fd, host.Address{IP: ipArg(c, i+1), Scope: target.Scope})
	}
	if err == nil {
		err = h.Connect(fd, target)
	}
	answer := func(c *vm.Call, err error) error {
		_ = h.CloseFD(fd)
		return c.ReturnBool(err == nil || errors.Is(err, unix.ECONNREFUSED))
	}
	if !wouldBlock(err) {
		return answer(c, err)
	}
	return await(c, toConnect(fd).within(int64(c.Int(i))), func(c *vm.Call, _ host.Outcome) error {
		return answer(c, h.Connect(fd, target))
	})
}

package outside

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/memory"
)

// The layout of struct sockaddr_in and sockaddr_in6, which both start with the family.
const (
	portOffset     = 2
	ipv4Offset     = 4
	flowInfoOffset = 4
	ipv6Offset     = 8
	scopeOffset    = 24
)

func registerDatagrams(table vm.Natives) {
	table.Define("sun/nio/ch/NativeSocketAddress", vm.Natives{
		"AFINET":                        vm.IntConstant(unix.AF_INET),
		"AFINET6":                       vm.IntConstant(unix.AF_INET6),
		"sizeofSockAddr4":               vm.IntConstant(unix.SizeofSockaddrInet4),
		"sizeofSockAddr6":               vm.IntConstant(unix.SizeofSockaddrInet6),
		"sizeofFamily":                  vm.IntConstant(portOffset),
		"offsetFamily":                  vm.IntConstant(0),
		"offsetSin4Port offsetSin6Port": vm.IntConstant(portOffset),
		"offsetSin4Addr":                vm.IntConstant(ipv4Offset),
		"offsetSin6FlowInfo":            vm.IntConstant(flowInfoOffset),
		"offsetSin6Addr":                vm.IntConstant(ipv6Offset),
		"offsetSin6ScopeId":             vm.IntConstant(scopeOffset),
	})
	table.Define("sun/nio/ch/DatagramChannelImpl", vm.Natives{
		"disconnect0": func(c *vm.Call) error { return throwSocket(c, c.Host().Disconnect(fdArg(c, 0))) },
		"receive0":    transferring(toRead, throwDatagram, receive),
		"send0": writing(throwDatagram, func(c *vm.Call, fd host.FD) (int, error) {
			return int(c.Int(2)), c.Host().Send(fd, bufferArg(c, 1), 0, loadSockaddr(addressArg(c, 3)))
		}),
	})
	table.Define(netClass, vm.Natives{
		"joinOrDrop4":     membership4(unix.IP_ADD_SOURCE_MEMBERSHIP, unix.IP_DROP_SOURCE_MEMBERSHIP),
		"blockOrUnblock4": membership4(unix.IP_BLOCK_SOURCE, unix.IP_UNBLOCK_SOURCE),
		"joinOrDrop6":     membership6(unix.MCAST_JOIN_SOURCE_GROUP, unix.MCAST_LEAVE_SOURCE_GROUP),
		"blockOrUnblock6": membership6(unix.MCAST_BLOCK_SOURCE, unix.MCAST_UNBLOCK_SOURCE),
		"setInterface4": func(c *vm.Call) error {
			return throwSocket(c, setStruct(c, fdArg(c, 0), multicastInterface4, ipv4(c.Int(1)).As4()))
		},
		"getInterface4": func(c *vm.Call) error {
			ip, err := getStruct[[4]byte](c, fdArg(c, 0), multicastInterface4)
			return returnInt(c, throwSocket, ipv4Bits(netip.AddrFrom4(ip)), err)
		},
		"setInterface6": func(c *vm.Call) error {
			return throwSocket(c, c.Host().SetIntOption(fdArg(c, 0), multicastInterface6, int(c.Int(1))))
		},
		"getInterface6": func(c *vm.Call) error {
			index, err := c.Host().IntOption(fdArg(c, 0), multicastInterface6)
			return returnInt(c, throwSocket, index, err)
		},
	})
}

var (
	multicastInterface4 = option(unix.IPPROTO_IP, unix.IP_MULTICAST_IF)
	multicastInterface6 = option(unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_IF)
)

func throwDatagram(c *vm.Call, err error) error {
	if errors.Is(err, unix.ECONNREFUSED) {
		return c.Throw("java/net/PortUnreachableException", "")
	}
	return throwSocket(c, err)
}

func receive(c *vm.Call, fd host.FD) (int, error) {
	for {
		n, sender, err := c.Host().Receive(fd, bufferArg(c, 1), 0)
		connected := c.Bool(4)
		if errors.Is(err, unix.ECONNREFUSED) && !connected {
			continue // about an earlier datagram, to somebody who is no longer the peer
		}
		if err == nil {
			storeSockaddr(addressArg(c, 3).Bytes(unix.SizeofSockaddrInet6), sender)
		}
		return n, err
	}
}

func loadSockaddr(at memory.Addr) host.Address {
	raw := at.Bytes(unix.SizeofSockaddrInet6) // the JDK's buffers all have room for the larger form
	port := binary.BigEndian.Uint16(raw[portOffset:])
	if binary.NativeEndian.Uint16(raw) == unix.AF_INET {
		return host.Address{IP: netip.AddrFrom4([4]byte(raw[ipv4Offset:])), Port: port}
	}
	return host.Address{IP: netip.AddrFrom16([16]byte(raw[ipv6Offset:])), Port: port, Scope: binary.NativeEndian.Uint32(raw[scopeOffset:])}
}

func storeSockaddr(raw []byte, address host.Address) {
	clear(raw)
	binary.BigEndian.PutUint16(raw[portOffset:], address.Port)
	if address.IP.Is4() {
		binary.NativeEndian.PutUint16(raw, unix.AF_INET)
		copy(raw[ipv4Offset:], address.IP.AsSlice())
		return
	}
	binary.NativeEndian.PutUint16(raw, unix.AF_INET6)
	copy(raw[ipv6Offset:], address.IP.AsSlice())
	binary.NativeEndian.PutUint32(raw[scopeOffset:], address.Scope)
}

// changeMembership sets one of two opposite options, as the call's first parameter says.
func changeMembership[T any](c *vm.Call, level, on, off int, request T) error {
	if !c.Bool(0) {
		on = off
	}
	return returnInt(c, throwSocket, 0, setStruct(c, fdArg(c, 1), option(level, on), request))
}

// membership4 makes a native (on, fd, group, interface, source) from its options for one source.
func membership4(on, off int) vm.Native {
	return func(c *vm.Call) error {
		group, local, source := ipv4(c.Int(2)).As4(), ipv4(c.Int(3)).As4(), ipv4(c.Int(4))
		if source.IsUnspecified() {
			return changeMembership(c, unix.IPPROTO_IP, unix.IP_ADD_MEMBERSHIP, unix.IP_DROP_MEMBERSHIP, unix.IPMreqn{Multiaddr: group, Address: local})
		}
		return changeMembership(c, unix.IPPROTO_IP, on, off, [...][4]byte{group, local, source.As4()})
	}
}

// membership6 is membership4 for IPv6, where an index names the interface.
func membership6(on, off int) vm.Native {
	return func(c *vm.Call) error {
		group, index := ipArg(c, 2), uint32(c.Int(3))
		if c.Ref(4) == heap.Null {
			return changeMembership(c, unix.IPPROTO_IPV6, unix.IPV6_JOIN_GROUP, unix.IPV6_LEAVE_GROUP, unix.IPv6Mreq{Multiaddr: group.As16(), Interface: index})
		}
		request := struct { // struct group_source_req
			Interface, _  uint32
			Group, Source [128]byte
		}{Interface: index}
		storeSockaddr(request.Group[:], host.Address{IP: group})
		storeSockaddr(request.Source[:], host.Address{IP: ipArg(c, 4)})
		return changeMembership(c, unix.IPPROTO_IPV6, on, off, request)
	}
}

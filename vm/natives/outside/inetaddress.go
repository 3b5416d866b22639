package outside

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

// InetAddress's numbers for the two families.
const familyIPv4, familyIPv6 = 1, 2

var errFamilyUnavailable = errors.New("protocol family unavailable")

func ipv4(bits int32) netip.Addr {
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(bits))))
}

func ipv4Bits(ip netip.Addr) int32 { return int32(binary.BigEndian.Uint32(ip.AsSlice())) }

// ipArg reads an address passed as 4 or 16 bytes.
func ipArg(c *vm.Call, i int) netip.Addr {
	ip, _ := netip.AddrFromSlice(c.Bytes(c.Ref(i)))
	return ip
}

// addressIn reads an InetAddress.
func addressIn(c *vm.Call, inetAddress heap.Ref) host.Address {
	holder := c.RefField(inetAddress, "holder")
	if c.IntField(holder, "family") == familyIPv4 {
		return host.Address{IP: ipv4(c.IntField(holder, "address"))}
	}
	holder = c.RefField(inetAddress, "holder6")
	return host.Address{IP: netip.AddrFrom16([16]byte(c.Bytes(c.RefField(holder, "ipaddress")))), Scope: uint32(c.IntField(holder, "scope_id"))}
}

// socketAddress reads an InetAddress and a port, in the form for an IPv4 or an IPv6 socket.
func socketAddress(c *vm.Call, inetAddress heap.Ref, port int32, forIPv6 bool) (host.Address, error) {
	address := addressIn(c, inetAddress)
	address.Port = uint16(port)
	switch {
	case !forIPv6 && address.IP.Is6():
		return address, errFamilyUnavailable
	case forIPv6 && address.IP.IsUnspecified():
		address.IP = netip.IPv6Unspecified()
	case forIPv6:
		address.IP = netip.AddrFrom16(address.IP.As16())
	}
	return address, nil
}

// newInetAddress makes an Inet4Address or Inet6Address; name may be Null.
func newInetAddress(c *vm.Call, address host.Address, name heap.Ref) heap.Ref {
	holder := c.NewObject("java/net/InetAddress$InetAddressHolder")
	c.SetRefField(holder, "hostName", name)
	c.SetRefField(holder, "originalHostName", name)
	var object heap.Ref
	ip := address.IP.Unmap()
	if ip.Is4() {
		object = c.NewObject("java/net/Inet4Address")
		c.SetIntField(holder, "family", familyIPv4)
		c.SetIntField(holder, "address", ipv4Bits(ip))
	} else {
		object = c.NewObject("java/net/Inet6Address")
		c.SetIntField(holder, "family", familyIPv6)
		holder6 := c.NewObject("java/net/Inet6Address$Inet6AddressHolder")
		c.SetRefField(holder6, "ipaddress", c.NewBytes(ip.AsSlice()))
		c.SetIntField(holder6, "scope_id", int32(address.Scope))
		c.SetBoolField(holder6, "scope_id_set", address.Scope != 0)
		c.SetRefField(object, "holder6", holder6)
	}
	c.SetRefField(object, "holder", holder)
	return object
}

func newSocketAddress(c *vm.Call, address host.Address) heap.Ref {
	holder := c.NewObject("java/net/InetSocketAddress$InetSocketAddressHolder")
	c.SetRefField(holder, "addr", newInetAddress(c, address, heap.Null))
	c.SetIntField(holder, "port", int32(address.Port))
	object := c.NewObject("java/net/InetSocketAddress")
	c.SetRefField(object, "holder", holder)
	return object
}

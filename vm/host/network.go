package host

import (
	"net"
	"net/netip"
	"strings"
)

// LookupHost returns the addresses of a host name. It blocks.
func (h *direct) LookupHost(name string) ([]netip.Addr, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(h.life, "ip", name)
	for i, address := range addresses {
		addresses[i] = address.Unmap()
	}
	return addresses, err
}

// LookupAddress returns the host names of an address, the canonical one first. It blocks.
func (h *direct) LookupAddress(address string) ([]string, error) {
	names, err := net.DefaultResolver.LookupAddr(h.life, address)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".")
	}
	return names, err
}

// Interface is a network interface and its addresses.
type Interface struct {
	Index, MTU   int
	Name         string
	HardwareAddr []byte
	Flags        net.Flags
	Addresses    []netip.Prefix
}

func (h *direct) Interfaces() ([]Interface, error) {
	found, err := net.Interfaces()
	if err != nil {
		return nil, bareErrno(err)
	}
	interfaces := make([]Interface, len(found))
	for i, each := range found {
		addresses, err := each.Addrs()
		if err != nil {
			return nil, bareErrno(err)
		}
		interfaces[i] = Interface{Index: each.Index, MTU: each.MTU, Name: each.Name, HardwareAddr: each.HardwareAddr, Flags: each.Flags}
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				interfaces[i].Addresses = append(interfaces[i].Addresses, prefix)
			}
		}
	}
	return interfaces, nil
}

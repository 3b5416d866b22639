package host

import (
	"net"
	"net/netip"
	"strings"
)

// LookupHost returns the addresses of a host name. It blocks.
func (h *Host) LookupHost(name string) ([]netip.Addr, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(h.life, "ip", name)
	for i, address := range addresses {
		addresses[i] = address.Unmap()
	}
	return addresses, err
}

// LookupAddress returns the host names of an address, the canonical one first. It blocks.
func (h *Host) LookupAddress(address netip.Addr) ([]string, error) {
	names, err := net.DefaultResolver.LookupAddr(h.life, address.String())
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".")
	}
	return names, err
}

// Interface is a network interface and its addresses.
type Interface struct {
	net.Interface
	Addresses []netip.Prefix
}

// Interfaces returns the network interfaces in the order of their indexes.
func (h *Host) Interfaces() ([]Interface, error) {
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
		interfaces[i].Interface = each
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				interfaces[i].Addresses = append(interfaces[i].Addresses, prefix)
			}
		}
	}
	return interfaces, nil
}

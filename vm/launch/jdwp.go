package launch

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// JDWP is what -agentlib:jdwp and -Xrunjdwp ask for.
type JDWP struct {
	// Server says to listen for a debugger, rather than connect to one.
	Server bool
	// Suspend says that the program waits for the debugger's word to begin.
	Suspend bool
	// Host is "" for the loopback interface, and "*" for all. With Port zero, the system chooses.
	Host string
	Port int
	// Timeout limits the wait for a connection, unless it is zero.
	Timeout time.Duration
	Quiet   bool
	// Allow, unless nil, lists the networks from which a debugger may connect.
	Allow                 []netip.Prefix
	IncludeVirtualThreads bool
}

// IsJDWP reports whether an argument is one of those two options.
func IsJDWP(arg string) bool {
	return matches(arg, "-agentlib:jdwp", "-agentlib:jdwp=*", "-Xrunjdwp", "-Xrunjdwp:*")
}

// ParseJDWP reads such an argument.
func ParseJDWP(arg string) (*JDWP, error) {
	list := strings.TrimPrefix(strings.TrimPrefix(arg, "-agentlib:jdwp"), "-Xrunjdwp")
	options := &JDWP{Suspend: true}
	given := map[string]bool{}
	for option := range strings.SplitSeq(strings.TrimLeft(list, "=:"), ",") {
		if option == "" {
			continue
		}
		name, value, _ := strings.Cut(option, "=")
		given[name] = true
		if err := options.set(name, value); err != nil {
			return nil, fmt.Errorf("in %s, %s is invalid: %w", arg, option, err)
		}
	}
	switch {
	case !given["transport"]:
		return nil, fmt.Errorf("%s names no transport: write -agentlib:jdwp=transport=dt_socket,server=y,address=5005", arg)
	case !options.Server && !given["address"]:
		return nil, fmt.Errorf("%s needs the address of a debugger to connect to, or server=y to wait for one", arg)
	}
	return options, nil
}

func (j *JDWP) set(name, value string) (err error) {
	switch name {
	case "transport":
		if value != "dt_socket" {
			return errors.New("the only transport is dt_socket")
		}
	case "server":
		j.Server, err = parseYesNo(value)
	case "suspend":
		j.Suspend, err = parseYesNo(value)
	case "quiet":
		j.Quiet, err = parseYesNo(value)
	case "includevirtualthreads":
		j.IncludeVirtualThreads, err = parseYesNo(value)
	case "address":
		return j.setAddress(value)
	case "allow":
		return j.setAllowed(value)
	case "timeout":
		millis, err := strconv.ParseUint(value, 10, 32)
		if err != nil {
			return errors.New("it must be a number of milliseconds")
		}
		j.Timeout = time.Duration(millis) * time.Millisecond
	case "strict", "stdalloc": // These change nothing that a debugger relies on.
		_, err = parseYesNo(value)
	default:
		return errors.New("the options are transport, server, suspend, address, timeout, quiet, allow and includevirtualthreads")
	}
	return err
}

func parseYesNo(value string) (bool, error) {
	if value != "y" && value != "n" {
		return false, errors.New("it must be y or n")
	}
	return value == "y", nil
}

func (j *JDWP) setAddress(address string) error {
	colon := strings.LastIndexByte(address, ':')
	port, err := strconv.ParseUint(address[colon+1:], 10, 16)
	if err != nil {
		return errors.New("it must be PORT or HOST:PORT, with a port up to 65535")
	}
	j.Host = strings.Trim(address[:max(colon, 0)], "[]")
	j.Port = int(port)
	return nil
}

func (j *JDWP) setAllowed(list string) error {
	if list == "*" {
		return nil
	}
	for entry := range strings.SplitSeq(list, "+") {
		if address, err := netip.ParseAddr(entry); err == nil {
			entry += "/" + strconv.Itoa(address.BitLen())
		}
		network, err := netip.ParsePrefix(entry)
		if err != nil {
			return errors.New("it must be *, or addresses and networks such as 10.0.0.0/8 with + between them")
		}
		j.Allow = append(j.Allow, network)
	}
	return nil
}

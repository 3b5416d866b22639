package launch

import (
	"slices"
	"strings"
)

// WantsManagementAgent reports whether an option such as -Dcom.sun.management.jmxremote asks for a JMX server.
func (p *Program) WantsManagementAgent() bool {
	return slices.ContainsFunc(p.VMArguments, func(arg string) bool { return strings.HasPrefix(arg, "-Dcom.sun.management") })
}

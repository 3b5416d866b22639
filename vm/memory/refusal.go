package memory

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// explainRefusal names the setting for which the kernel has refused the mapping, if it can be found.
func explainRefusal(err error) error {
	for _, limit := range []struct {
		resource int
		flag     string
	}{{unix.RLIMIT_AS, "-v"}, {unix.RLIMIT_DATA, "-d"}} {
		var set unix.Rlimit
		if unix.Getrlimit(limit.resource, &set) == nil && set.Cur < 2*Size { // Go's runtime takes its share
			return fmt.Errorf("`ulimit %s` allows %d MiB; lift it, and bound the heap with -Xmx instead", limit.flag, set.Cur>>20)
		}
	}
	if policy, _ := os.ReadFile("/proc/sys/vm/overcommit_memory"); strings.TrimSpace(string(policy)) == "2" {
		return errors.New("vm.overcommit_memory is 2, which counts all of it as memory in use; vmdbg needs 0 or 1")
	}
	return err
}

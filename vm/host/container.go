package host

// A container's limits are those of the process's control groups, in either version (cgroups(7)).

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Resources are the memory and the processors that a process may use.
type Resources struct {
	Memory     int64
	Processors int
}

// ReadResources returns what the computer has, and what a container leaves this process of that.
func ReadResources() (computer, container Resources) {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only for a bad pointer
	computer = Resources{int64(info.Totalram) * int64(info.Unit), runtime.NumCPU()}
	return computer, computer.limitedBy(os.DirFS("/"))
}

// IsLimited reports whether a container leaves the program less than the computer has.
func (h *Host) IsLimited() bool {
	return Learn(h, func() bool {
		computer, container := ReadResources()
		return container != computer
	})
}

func (r Resources) limitedBy(root fs.FS) Resources {
	// Where a file is missing or says "max" or -1, there is no limit.
	numbersIn := func(group string, files ...string) (numbers []int64) {
		for _, file := range files {
			for word := range strings.FieldsSeq(readText(root, path.Join(group, file))) {
				n, _ := strconv.ParseInt(word, 10, 64)
				numbers = append(numbers, n)
			}
		}
		return numbers
	}
	for _, group := range controlGroups(root) {
		for _, limit := range numbersIn(group, "memory.max", "memory.limit_in_bytes") {
			if limit > 0 {
				r.Memory = min(r.Memory, limit)
			}
		}
		share := numbersIn(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
		if len(share) == 2 && share[0] > 0 && share[1] > 0 {
			r.Processors = min(r.Processors, int(math.Ceil(float64(share[0])/float64(share[1]))))
		}
	}
	return r
}

// controlGroups lists the folders of the process's groups for memory and processors, and of those above them.
func controlGroups(root fs.FS) (folders []string) {
	groups := map[string]string{} // by controller, which is empty for version 2
	for line := range strings.Lines(readText(root, "proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		for controller := range strings.SplitSeq(controllers, ",") {
			groups[controller] = group
		}
	}
	for line := range strings.Lines(readText(root, "proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		mount, system := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(system) < 3 || !strings.HasPrefix(system[0], "cgroup") {
			continue
		}
		mounted, mountPoint, options := mount[3], mount[4], strings.Split(system[2], ",")
		for _, controller := range []string{"", "memory", "cpu"} {
			if system[0] == "cgroup2" && controller == "" || slices.Contains(options, controller) {
				folders = append(folders, foldersUpTo(mountPoint, strings.TrimPrefix(groups[controller], mounted))...)
			}
		}
	}
	return folders
}

func foldersUpTo(mountPoint, group string) []string {
	folders := []string{mountPoint[1:]}
	for group = path.Join("/", group); group != "/"; group = path.Dir(group) {
		folders = append(folders, path.Join(mountPoint[1:], group))
	}
	return folders
}

func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name) // a missing file says nothing
	return string(text)
}

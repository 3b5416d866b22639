package host

import (
	"testing"
	"testing/fstest"
)

func TestAContainersLimitsAreRead(t *testing.T) {
	const unified = "30 20 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
	computer := Resources{Memory: 16 << 30, Processors: 8}
	for name, test := range map[string]struct {
		files map[string]string
		want  Resources
	}{
		"no control groups": {nil, computer},
		"no limits": {map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": unified,
			"sys/fs/cgroup/memory.max": "max\n", "sys/fs/cgroup/cpu.max": "max 100000\n",
		}, computer},
		"version 2, with a limit further up": {map[string]string{
			"proc/self/cgroup": "0::/pods/one\n", "proc/self/mountinfo": unified,
			"sys/fs/cgroup/pods/memory.max": "536870912\n", "sys/fs/cgroup/pods/one/memory.max": "max\n",
			"sys/fs/cgroup/pods/one/cpu.max": "150000 100000\n",
		}, Resources{512 << 20, 2}},
		"version 1, with the group mounted as the root": {map[string]string{
			"proc/self/cgroup": "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n",
			"proc/self/mountinfo": "31 20 0:27 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n" +
				"32 20 0:28 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":  "1073741824\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "50000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, Resources{1 << 30, 1}},
	} {
		root := fstest.MapFS{}
		for file, text := range test.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		got := computer.limitedBy(root)
		if got != test.want {
			t.Errorf("%s: %+v, want %+v", name, got, test.want)
		}
	}
}

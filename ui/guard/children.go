package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// grace is how long the processes that are left have between SIGTERM and SIGKILL.
const grace = time.Second

// endChildren ends this process's children, but for the spared, and then theirs, which it inherits.
func endChildren(spared []int) {
	warned := map[int]bool{}
	// One that is stuck in the kernel, or is another user's, is given up.
	for began := time.Now(); time.Since(began) < patience; time.Sleep(5 * time.Millisecond) {
		left := slices.DeleteFunc(children(), func(pid int) bool { return slices.Contains(spared, pid) })
		if len(left) == 0 {
			return
		}
		for _, pid := range left {
			var err error
			if time.Since(began) > grace {
				err = unix.Kill(pid, unix.SIGKILL)
			} else if !warned[pid] {
				warned[pid] = true
				err = unix.Kill(pid, unix.SIGTERM)
			}
			if err != nil {
				spared = append(spared, pid)
			}
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
		}
	}
}

func children() (pids []int) {
	lists, _ := filepath.Glob("/proc/self/task/*/children") // the pattern is well formed
	for _, list := range lists {
		text, _ := os.ReadFile(list) // its thread may have ended
		for word := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(word); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func stopped(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status") // it may have ended
	return strings.Contains(string(status), "\nState:\tT")
}

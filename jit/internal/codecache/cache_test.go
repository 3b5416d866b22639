package codecache

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/memory"
)

func TestCodeIsNeverWritableWhereItIsExecutable(t *testing.T) {
	space, err := memory.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	defer space.Close()
	cache, err := New(space, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer cache.Close()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	var permissions []string
	for line := range strings.Lines(string(maps)) {
		if start, _, _ := strings.Cut(line, "-"); start == fmt.Sprintf("%x", &cache.writable[0]) || start == fmt.Sprintf("%x", &cache.executable[0]) {
			permissions = append(permissions, strings.Fields(line)[1])
		}
	}
	slices.Sort(permissions)
	if !slices.Equal(permissions, []string{"r-xs", "rw-s"}) {
		t.Errorf("the code cache is mapped as %v", permissions)
	}
}

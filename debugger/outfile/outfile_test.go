package outfile

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

func TestWhatCameBeforeTheLaunchIsWrittenAtIt(t *testing.T) {
	for _, size := range []int{1, 3 * spoolMemory} {
		dir := t.TempDir()
		javatest.Files{"out": "old contents"}.Write(t, dir)
		f, err := Open(filepath.Join(dir, "out"), Shared, &launch.Program{})
		if err != nil {
			t.Fatal(err)
		}
		var want strings.Builder
		for letter := 'a'; want.Len() < size; letter++ {
			piece := strings.Repeat(string(letter), min(size, 1<<20))
			want.WriteString(piece)
			if _, err := f.Write([]byte(piece)); err != nil {
				t.Fatal(err)
			}
		}
		if javatest.ReadFile(t, dir, "out") != "old contents" {
			t.Error("the file has changed before the launch")
		}
		f.launch()
		if javatest.ReadFile(t, dir, "out") != want.String() {
			t.Errorf("the file does not hold the %d bytes that were written", size)
		}
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	}
}

package command

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestManualNamesEveryJSONField(t *testing.T) {
	root := javatest.Root(t)
	manual, err := os.ReadFile(filepath.Join(root, "docs", "json.md"))
	if err != nil {
		t.Fatal(err)
	}
	session, _ := filepath.Glob(filepath.Join(root, "debugger", "*.go"))
	own, _ := filepath.Glob("*.go")
	tag, seen := regexp.MustCompile("`json:\"(\\w+)"), 0
	for _, path := range append(session, own...) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range tag.FindAllStringSubmatch(string(source), -1) {
			seen++
			if !strings.Contains(string(manual), "`"+match[1]+"`") {
				t.Errorf("docs/json.md lacks the field %s of %s", match[1], filepath.Base(path))
			}
		}
	}
	if seen == 0 {
		t.Error("found no fields")
	}
}

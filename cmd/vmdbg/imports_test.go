package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// layers are the top folders. Each may import those before it.
var layers = []string{"vm", "jit", "debugger", "ui", "cmd"}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	layerOf := func(pkg string) int {
		inside, ours := strings.CutPrefix(pkg, "example.com/vmdbg/")
		if top, _, _ := strings.Cut(inside, "/"); ours {
			return slices.Index(layers, top)
		}
		return -1
	}
	listing := javatest.RunIn(t, javatest.Root(t), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	if listing.ExitCode != 0 || !strings.Contains(listing.Stdout, "vmdbg/jit ") {
		t.Fatalf("go list: %+v", listing)
	}
	for line := range strings.Lines(listing.Stdout) {
		packages := strings.Fields(line)
		if layerOf(packages[0]) < 0 {
			t.Errorf("%s is in none of %v", packages[0], layers)
		}
		for _, imported := range packages[1:] {
			if layerOf(imported) > layerOf(packages[0]) {
				t.Errorf("%s imports %s", packages[0], imported)
			}
		}
	}
}

// productFiles parses the head of each Go file that is not a test, by its path from the root.
func productFiles(t *testing.T) map[string]*ast.File {
	t.Helper()
	root, files := javatest.Root(t), map[string]*ast.File{}
	for _, layer := range layers {
		err := fs.WalkDir(os.DirFS(root), layer, func(name string, _ fs.DirEntry, err error) error {
			if err == nil && path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
				files[name], err = parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly|parser.ParseComments)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestOnlyDebuggerIsOfferedAsAPI(t *testing.T) {
	t.Parallel()
	docs := map[string]string{}
	for name, file := range productFiles(t) {
		docs[path.Dir(name)] += strings.Join(strings.Fields(file.Doc.Text()), " ")
	}
	for pkg, doc := range docs {
		offered := pkg == "debugger" || pkg == "cmd/vmdbg"
		if doc == "" {
			t.Errorf("%s has no doc comment", pkg)
		} else if !offered && !strings.Contains(doc, "not offered as API") {
			t.Errorf("the doc comment of %s does not say that it is not offered as API", pkg)
		}
	}
}

func TestUnsafeStaysWithTheOwnersOfRawMemory(t *testing.T) {
	t.Parallel()
	owners := []string{
		"jit/internal/codecache/cache.go", "jit/internal/masm/layout.go", "jit/internal/stepper/registers.go",
		"vm/classfile/parse.go", "vm/host/mapping.go", "vm/host/socket.go",
		"vm/interp/loop.go", "vm/interp/pointers.go", "vm/interp/records.go",
		"vm/memory/addr.go", "vm/memory/space.go", "vm/snapshot/graph.go", "vm/snapshot/writes.go",
	}
	var users []string
	for name, file := range productFiles(t) {
		if slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"unsafe"` }) {
			users = append(users, name)
		}
	}
	slices.Sort(users)
	if !slices.Equal(users, owners) {
		t.Errorf("unsafe is imported by %v, want %v", users, owners)
	}
}

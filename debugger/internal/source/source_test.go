package source

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const text = "\ufeffone\r\ntwo\rthree\n"

// place writes the text to a file, or to archive!/name.
func place(t *testing.T, where string) {
	t.Helper()
	data := []byte(text)
	where, name, archived := strings.Cut(where, "!/")
	if archived {
		var b bytes.Buffer
		w := zip.NewWriter(&b)
		if w.AddFS(fstest.MapFS{name: {Data: data}}) != nil || w.Close() != nil {
			t.Fatal("cannot make an archive")
		}
		data = b.Bytes()
	}
	if err := os.MkdirAll(filepath.Dir(where), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(where, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ name, origin, module, want string }{
		{"beside the classes", "out", "", "out/com/acme/A.java"},
		{"Maven", "my app/target/classes", "", "my app/src/main/java/com/acme/A.java"},
		{"Maven tests", "app/target/test-classes", "", "app/src/test/java/com/acme/A.java"},
		{"Gradle", "app/build/classes/java/main", "", "app/src/main/java/com/acme/A.java"},
		{"sources jar", "lib/a-1.jar", "", "lib/a-1-sources.jar!/com/acme/A.java"},
		{"Gradle cache", "a/1/0f3a/a-1.jar", "", "a/1/77c2/a-1-sources.jar!/com/acme/A.java"},
		{"given, without folders", "out", "", "given/A.java"},
		{"JDK", "", "acme.base", "jdk/lib/src.zip!/acme.base/com/acme/A.java"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			want := filepath.Join(dir, c.want)
			place(t, want)
			f := NewFinder([]string{filepath.Join(dir, "given")}, filepath.Join(dir, "jdk"), "")
			defer f.Close()
			class := Class{Name: "com/acme/A$B", SourceFile: "A.java", Module: c.module, Origin: filepath.Join(dir, c.origin)}
			if file := f.Find(class); file == nil || file.Path != want || !slices.Equal(file.Lines, []string{"one", "two", "three"}) {
				t.Errorf("found %+v, want three lines from %s", file, want)
			}
		})
	}
}

func TestSourceFileCannotLeaveItsRoot(t *testing.T) {
	dir := t.TempDir()
	place(t, filepath.Join(dir, "other", "notes.txt"))
	f := NewFinder([]string{filepath.Join(dir, "given")}, "", "")
	if file := f.Find(Class{Name: "A", SourceFile: "../other/notes.txt"}); file != nil {
		t.Errorf("read %s", file.Path)
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct{ encoding, data string }{
		{"", "caf\xc3\xa9"}, {"", "\xff\xfec\x00a\x00f\x00\xe9\x00"}, {"", "\xfe\xff\x00c\x00a\x00f\x00\xe9"},
		{"ISO-8859-1", "caf\xe9"}, {"Cp1252", "caf\xe9"}, {"Cp1252", "\xef\xbb\xbfcaf\xc3\xa9"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "A.java"), []byte(c.data), 0o644); err != nil {
			t.Fatal(err)
		}
		file := NewFinder([]string{dir}, "", c.encoding).Find(Class{Name: "A", SourceFile: "A.java"})
		if file == nil || !slices.Equal(file.Lines, []string{"café"}) {
			t.Errorf("%q in %q reads %+v", c.data, c.encoding, file)
		}
	}
}

func TestKotlinImportsNeedNoSemicolons(t *testing.T) {
	file := File{Path: "A.kt", Lines: []string{`@file:JvmName("B")`, "package p", "import a.B as C // why", "import d.*", "val s = 1", "import not.This"}}
	if got, want := file.Imports(), []Import{{"a", "B", "C", true}, {"d", "*", "*", true}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

package javatest

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Files maps the relative paths of files to their contents.
type Files map[string]string

// FilesIn reads all the files below a folder.
func FilesIn(t T, dir string) Files {
	t.Helper()
	found := Files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[name] = ReadFile(t, dir, name)
		}
		return err
	}))
	return found
}

// Write puts the files below a folder.
func (f Files) Write(t T, dir string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// Jar returns the contents of a jar that holds the files, and a manifest with the given lines.
func (f Files) Jar(t T, manifest ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	add := func(name, content string) {
		entry, err := w.Create(name)
		check(t, err)
		_, err = io.WriteString(entry, content)
		check(t, err)
	}
	add("META-INF/MANIFEST.MF", strings.Join(append(manifest, ""), "\r\n"))
	for name, content := range f {
		add(name, content)
	}
	check(t, w.Close())
	return out.String()
}

// ReadFile returns the contents of the file whose path is given in parts.
func ReadFile(t T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

package source

import (
	"path/filepath"
	"strings"
)

// FindCompiled looks for a file that a compiler has read at a path: there, or else by ever shorter
// ends of that path under the given folders and under near.
func (f *Finder) FindCompiled(path, near string) *File {
	key := Class{SourceFile: path, Origin: near}
	file, known := f.files[key]
	if known {
		return file
	}
	var ends []string
	for end, more := strings.TrimPrefix(filepath.Clean(path), "/"), true; more; _, end, more = strings.Cut(end, "/") {
		ends = append(ends, end)
	}
	file = f.first(f.charset, f.given, ends...)
	if file == nil && filepath.IsAbs(path) {
		file = f.first(f.charset, []string{"/"}, ends[0])
	}
	if file == nil {
		file = f.first(f.charset, []string{near, "."}, ends...)
	}
	f.files[key] = file
	return file
}

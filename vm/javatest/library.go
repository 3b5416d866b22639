package javatest

import (
	"path/filepath"
	"strings"
)

// Library builds a JNI library from a C file with gcc, and returns its path, which is in dir.
func Library(t T, dir, source string, options ...string) string {
	t.Helper()
	include := filepath.Join(JDK(t, DefaultRelease).Home, "include")
	library := filepath.Join(dir, "lib"+strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))+".so")
	args := []string{"-shared", "-fPIC", "-pthread", "-I", include, "-I", filepath.Join(include, "linux"), "-o", library, source}
	result := Run(t, "gcc", append(args, options...)...)
	if result.ExitCode != 0 {
		t.Fatalf("gcc failed on %s:\n%s", source, result.Stderr)
	}
	return library
}

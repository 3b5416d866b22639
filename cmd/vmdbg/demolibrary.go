package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"example.com/vmdbg/vm/classpath"
)

// buildDemoLibrary compiles the C file of an example, and returns the library's path.
func buildDemoLibrary(file string) (string, error) {
	source, err := saveDemoFile(file)
	if err != nil {
		return "", err
	}
	compiler, err := exec.LookPath(cmp.Or(os.Getenv("CC"), "cc"))
	if err != nil {
		return "", fmt.Errorf("this example needs a C compiler: %w", err)
	}
	jdk, err := classpath.FindJDK("", os.Getenv)
	if err != nil {
		return "", err
	}
	include := filepath.Join(jdk.Home, "include")
	library := filepath.Join(filepath.Dir(source), "lib"+strings.TrimSuffix(file, ".c")+".so")
	draft := fmt.Sprint(library, ".", os.Getpid()) // Another session may be running the library.
	output, err := exec.Command(compiler, "-g", "-shared", "-fPIC", "-I", include, "-I", filepath.Join(include, "linux"), "-o", draft, source).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", compiler, err, output)
	}
	return library, os.Rename(draft, library)
}

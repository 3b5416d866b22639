// Package jdkhome makes folders that pass for a JDK, and whose java is vmdbg. All else in such a folder
// is a link into the real JDK. The package is not offered as API.
package jdkhome

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"example.com/vmdbg/vm/classpath"
)

// signature is the start of bin/java, by which such a folder is known.
const signature = "#!/bin/sh\n# Made by vmdbg home.\n"

// script is the rest. Tools ask a JDK about itself, with options that run no program, and parse the answer.
const script = `is_value=
for word; do
	[ -z "$is_value" ] || { is_value=; continue; }
	case $word in
	-version | --version | -fullversion | --full-version | -Xinternalversion | -Xshare:dump | -h | -help | --help | -X | --help-extra | \
		--list-modules | -d | --describe-module* | --validate-modules | --dry-run)
		exec %s "$@" ;;
	-cp | -classpath | --class-path | -p | --module-path | --add-modules | --add-opens | --add-exports) is_value=yes ;;
	-m | --module | --module=* | [!-@]*) break ;;
	esac
done
exec %s "$@"
`

// Make fills a folder, which must be new, empty or of its own making. Its java is this program's run
// with the given flags. Programs find the folder as java.home, so those that start a java get the same.
func Make(dir string, jdk *classpath.JDK, runFlags []string) error {
	real := Real(jdk)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := empty(dir); err != nil {
		return err
	}
	bin := filepath.Join(dir, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	// The script comes first, so that a folder that is left half made can be made again.
	command := slices.Concat([]string{self, "run"}, runFlags, []string{"--jdk", dir})
	text := signature + fmt.Sprintf(script, shellescape.Quote(real.Tool("java")), shellescape.QuoteCommand(command))
	if err := os.WriteFile(filepath.Join(bin, "java"), []byte(text), 0o755); err != nil {
		return err
	}
	return errors.Join(linkAll(real.Home, dir, "bin"), linkAll(filepath.Join(real.Home, "bin"), bin, "java"))
}

// Real returns the JDK behind one that Make has made, and any other as it is.
func Real(jdk *classpath.JDK) *classpath.JDK {
	lib, err := os.Readlink(filepath.Join(jdk.Home, "lib"))
	if err != nil || !isMade(jdk.Home) {
		return jdk
	}
	real := *jdk
	real.Home = filepath.Dir(lib)
	return &real
}

func isMade(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "bin", "java")) // Without one, it is not.
	return strings.HasPrefix(string(text), signature)
}

// empty removes the links of an earlier Make, and nothing else.
func empty(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || len(entries) == 0:
		return err
	case !isMade(dir):
		return fmt.Errorf("%s is not empty, and vmdbg home has not made it: name a new folder", dir)
	}
	return errors.Join(removeLinks(dir), removeLinks(filepath.Join(dir, "bin")))
}

func removeLinks(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func linkAll(from, to, except string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if entry.Name() != except {
			err = errors.Join(err, os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
	}
	return err
}

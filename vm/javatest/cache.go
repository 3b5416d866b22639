package javatest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/classpath"
)

// Compile compiles source files together with the default JDK's javac -g, and
// returns the folder of their classes. The folder is shared: do not write to it.
func Compile(t T, sources ...string) (classDir string) {
	t.Helper()
	return CompileWith(t, JDK(t, DefaultRelease), nil, sources...)
}

// CompileWith is Compile for any JDK, with more options for javac, such as -cp or -g:none.
func CompileWith(t T, jdk *classpath.JDK, options []string, sources ...string) (classDir string) {
	t.Helper()
	key := append([]string{"javac", jdk.Version}, withContents(t, options)...)
	for _, source := range sources {
		key = append(key, filepath.Base(source), contents(t, source))
	}
	defer func() { touchClasses(t, classDir) }()
	return cached(t, key, func(dir string) {
		t.Helper()
		args := []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8", "-d", dir}
		if !slices.ContainsFunc(options, func(o string) bool { return strings.HasPrefix(o, "-g:") }) {
			args = append(args, "-g")
		}
		r := Run(t, jdk.Tool("javac"), slices.Concat(args, options, sources)...)
		if r.ExitCode != 0 {
			t.Fatalf("javac failed:\n%s%s", r.Stdout, r.Stderr)
		}
	})
}

// touchClasses makes kept classes as new as fresh ones, since the debugger warns of a source that is newer than its class.
func touchClasses(t T, dir string) {
	if dir == "" { // the compiler has failed
		return
	}
	now := time.Now()
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".class" {
			return err
		}
		return os.Chtimes(path, now, now)
	}))
}

// CompileText is Compile for one source file, such as "Main.java", given as text.
func CompileText(t T, fileName, text string) (classDir string) {
	t.Helper()
	dir := cached(t, []string{"source", fileName, text}, func(dir string) {
		check(t, os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o644))
	})
	return Compile(t, filepath.Join(dir, fileName))
}

// Java runs the default JDK's HotSpot. The result is kept for as long as the
// current folder, the arguments and the files that they name stay the same, so
// the program must be deterministic; for any other, use Run.
func Java(t T, args ...string) Result {
	t.Helper()
	return JavaWith(t, JDK(t, DefaultRelease), args...)
}

// JavaWith is Java for any JDK.
func JavaWith(t T, jdk *classpath.JDK, args ...string) Result {
	t.Helper()
	folder, err := os.Getwd()
	check(t, err)
	dir := cached(t, append([]string{"java", jdk.Home, jdk.Version, folder}, withContents(t, args)...), func(dir string) {
		t.Helper()
		result := Run(t, jdk.Tool("java"), args...)
		if result.ExitCode < 0 {
			t.Fatalf("java was killed:\n%s", result.Stderr)
		}
		data, err := json.Marshal(result)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, "result.json"), data, 0o644))
	})
	data, err := os.ReadFile(filepath.Join(dir, "result.json"))
	check(t, err)
	var result Result
	check(t, json.Unmarshal(data, &result))
	return result
}

// binaries holds a build function for each project root, so that a process builds once.
var binaries sync.Map

// Binary builds cmd/vmdbg, once for each process, and returns its path.
func Binary(t T) string {
	t.Helper()
	root := Root(t)
	path := filepath.Join(root, "bin", "test", "vmdbg")
	build, _ := binaries.LoadOrStore(root, sync.OnceValue(func() error { return buildBinary(root, path) }))
	check(t, build.(func() error)())
	return path
}

func buildBinary(root, path string) error {
	// Walking the sources tells go test's result cache that the test depends on them.
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == ".git" || name == "bin" {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return err
	}
	unlock, err := lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	return goBuild(root, path)
}

func goBuild(root, path string) error {
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/vmdbg")
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building vmdbg: %w\n%s", err, output)
	}
	return nil
}

func cacheRoot(t T) string {
	t.Helper()
	dir, err := os.UserCacheDir()
	check(t, err)
	return filepath.Join(dir, "vmdbg")
}

// cached returns the folder for key, which fill makes if no process has yet.
func cached(t T, key []string, fill func(dir string)) string {
	t.Helper()
	sum := sha256.Sum256([]byte(strings.Join(key, "\x00")))
	dir := filepath.Join(cacheRoot(t), "test", fmt.Sprintf("%x", sum[:12]))
	unlock, err := lock(dir)
	check(t, err)
	defer unlock()
	if _, err := os.Stat(dir); err != nil {
		scratch := dir + ".partial"
		check(t, os.RemoveAll(scratch))
		check(t, os.Mkdir(scratch, 0o755))
		fill(scratch)
		check(t, os.Rename(scratch, dir))
	}
	return dir
}

// lock makes other goroutines and processes wait for path, rather than make it too.
func lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f, err := os.Create(path + ".lock")
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX); err != nil {
		f.Close()
		return nil, err
	}
	return func() { f.Close() }, nil
}

// withContents adds to args a hash of each file or folder that they name, alone or in a path.
func withContents(t T, args []string) []string {
	t.Helper()
	key := slices.Clone(args)
	for _, arg := range args {
		for _, path := range filepath.SplitList(classpath.ExpandWildcards(strings.TrimPrefix(arg, "@"))) {
			if _, err := os.Stat(path); err == nil {
				key = append(key, contents(t, path))
			}
		}
	}
	return key
}

func contents(t T, root string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(root)
	check(t, err)
	hash := sha256.New()
	check(t, filepath.WalkDir(root, func(path string, file fs.DirEntry, err error) error {
		if err != nil || !file.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		fmt.Fprintf(hash, "%s\x00%d\x00%s", strings.TrimPrefix(path, root), len(data), data)
		return err
	}))
	return string(hash.Sum(nil))
}

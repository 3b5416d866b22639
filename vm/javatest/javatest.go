// Package javatest gives tests and benchmarks a JDK, compiled Java programs,
// HotSpot's output for them, and the vmdbg binary. What is slow to make is kept
// in the user's cache folder under a hash of its inputs, and shared safely
// between processes. The package is not offered as API.
package javatest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/vmdbg/vm/classpath"
)

// DefaultRelease is the JDK that tests use. Only those with the build tag long may ask for another.
const DefaultRelease = 17

// runLimit ends a process that hangs, with its output, before go test gives up without it.
const runLimit = 3 * time.Minute

// T is the part of testing.TB that the package needs. Fatalf must not return.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// longOnly fails a quick test that asks for something that only the slow tasks install. Otherwise the
// test would pass wherever that happens to be installed, and fail for a newcomer.
func longOnly(t T, what string) {
	t.Helper()
	if !longTests {
		t.Fatalf("%s is only for code with the build tag long, because ./task test does not install it", what)
	}
}

// JDK returns a whole JDK of the given release: the one in JAVA_HOME or on
// PATH, one under /usr/lib/jvm, or one that .ci/setup put in the cache folder.
func JDK(t T, release int) *classpath.JDK {
	t.Helper()
	if release != DefaultRelease {
		longOnly(t, fmt.Sprint("JDK ", release))
	}
	installed, _ := filepath.Glob("/usr/lib/jvm/*")
	homes := append([]string{""}, installed...)
	homes = append(homes, filepath.Join(cacheRoot(t), fmt.Sprint("jdk-", release), "lib", "jvm"))
	for _, home := range homes {
		jdk, err := classpath.FindJDK(home, os.Getenv)
		if err != nil || jdk.Release != release {
			continue
		}
		if _, err := os.Stat(jdk.Tool("javac")); err == nil {
			return jdk
		}
	}
	t.Fatalf("JDK %d is not installed: run .ci/setup jdk%d", release, release)
	return nil
}

// PinnedJDK returns the build on which the kept recordings were made.
func PinnedJDK(t T) *classpath.JDK {
	t.Helper()
	longOnly(t, "the pinned JDK")
	jdk, err := classpath.FindJDK(filepath.Join(cacheRoot(t), "jdk-pinned", "lib", "jvm"), os.Getenv)
	if err != nil {
		t.Fatalf("the pinned JDK is not installed: run .ci/setup pinned")
	}
	return jdk
}

// Tool returns the path of a program that .ci/setup has put in the cache folder, under its own name.
func Tool(t T, name string) string {
	t.Helper()
	longOnly(t, name)
	path := filepath.Join(cacheRoot(t), name, "bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s is not installed: run .ci/setup %s", name, name)
	}
	return path
}

// Root is the project's top folder.
func Root(t T) string {
	t.Helper()
	dir, err := os.Getwd()
	check(t, err)
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("the current folder is outside the project")
	return ""
}

// Testdata is the absolute path of a file in the project's top-level testdata folder.
func Testdata(t T, path string) string {
	t.Helper()
	path = filepath.Join(Root(t), "testdata", path)
	_, err := os.Stat(path)
	check(t, err)
	return path
}

// Glob returns the files in the top-level testdata folder that match pattern. There must be some.
func Glob(t T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(Testdata(t, "."), pattern))
	check(t, err)
	if len(paths) == 0 {
		t.Fatalf("nothing matches testdata/%s", pattern)
	}
	return paths
}

// A Result is what a process printed, and how it ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs a command in the current folder. See RunIn.
func Run(t T, program string, args ...string) Result {
	t.Helper()
	return RunIn(t, "", program, args...)
}

// RunIn runs a command in dir with Env and no input. It is fatal if the command
// cannot start or hangs, but not if it exits with an error.
func RunIn(t T, dir, program string, args ...string) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), runLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = Env(t)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if ctx.Err() != nil {
		t.Fatalf("%s did not end within %v; it printed:\n%s%s", cmd, runLimit, &stdout, &stderr)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Env is this process's environment without the user's Java settings, with the
// default JDK as JAVA_HOME and a UTF-8 locale.
func Env(t T) []string {
	t.Helper()
	var env []string
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		switch name {
		case "CLASSPATH", "JAVA_HOME", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "LC_ALL":
		default:
			env = append(env, setting)
		}
	}
	return append(env, "JAVA_HOME="+JDK(t, DefaultRelease).Home, "LC_ALL=C.UTF-8")
}

package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"example.com/vmdbg/vm/classpath"
)

// Javac compiles sources into a folder, with all debug information. They are in UTF-8 unless the options say otherwise.
func Javac(ctx context.Context, jdk *classpath.JDK, out string, options []string, sources ...string) error {
	if !isFile(jdk.Tool("javac")) {
		return fmt.Errorf("%s has no javac: install a whole JDK, or give vmdbg compiled classes", jdk.Home)
	}
	cmd := exec.CommandContext(ctx, jdk.Tool("javac"), slices.Concat(
		[]string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"}, // a quicker start
		[]string{"-g", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", out},
		options, sources)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8") // in the C locale javac cannot open non-ASCII paths
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread() // javac is to end with the process, and Pdeathsig follows the thread
	defer runtime.UnlockOSThread()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w\n%s", err, strings.TrimSpace(string(output)))
	}
	return nil
}

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"example.com/vmdbg/vm/javatest"
)

func (b *bench) startup() {
	classes := javatest.Compile(b, javatest.Testdata(b, "bench/Hello.java"))
	greeted := equals("Hello, world\n")
	stopped := func(out string) bool { return strings.Contains(out, "Hello.main") }
	best := b.compare(
		b.command("", stopped, b.vmdbg, "--batch", "-cp", classes, "Hello"), // includes quitting, which jdb is spared
		func() (sample, error) { return b.jdbFirstStop(classes, "Hello") },
		b.command("", greeted, b.vmdbg, "run", "-cp", classes, "Hello"),
		b.command("", greeted, b.java, "-cp", classes, "Hello"),
		b.command("", greeted, b.java, "-Xshare:off", "-cp", classes, "Hello"),
	)
	debug, jdb, run, java, unshared := best[0], best[1], best[2], best[3], best[4]
	header("Hello world", "vmdbg", "Peer", "Ratio")
	row("Launch to the first stop, beside `jdb`", debug.time(), jdb.time(), ratio(debug.seconds/jdb.seconds))
	row("Whole run, beside `java`", run.time(), java.time(), ratio(run.seconds/java.seconds))
	row("Whole run, beside `java -Xshare:off`", run.time(), unshared.time(), ratio(run.seconds/unshared.seconds))
	row("Resident memory, beside `java`", run.memory(), java.memory(), ratio(run.mebibytes/java.mebibytes))
}

// jdbFirstStop times jdb from its launch until it reports a breakpoint in main.
func (b *bench) jdbFirstStop(classes, class string) (sample, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, b.jdk.Tool("jdb"), "-J-Duser.language=en", "-classpath", classes, class)
	cmd.Env = javatest.Env(b)
	// jdb starts a second JVM, which must end with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return sample{}, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return sample{}, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return sample{}, err
	}
	defer func() {
		cancel()
		_ = cmd.Wait() // it only says that jdb was killed
	}()
	if _, err := fmt.Fprintf(stdin, "stop in %s.main\nrun\n", class); err != nil {
		return sample{}, err
	}
	var transcript strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(stdout, &transcript)); lines.Scan(); {
		if strings.Contains(lines.Text(), "Breakpoint hit") {
			return sample{seconds: time.Since(start).Seconds()}, nil
		}
	}
	return sample{}, fmt.Errorf("jdb did not stop in main:\n%s", &transcript)
}

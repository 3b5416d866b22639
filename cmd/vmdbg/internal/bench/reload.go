package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/vmdbg/vm/javatest"
)

// reload times an edit of one line, from the command reload to the next stop, beside javac on the same file.
func (b *bench) reload() {
	dir, err := os.MkdirTemp("", "vmdbg-bench-")
	if err != nil {
		b.Fatalf("%v", err)
	}
	defer os.RemoveAll(dir)
	source := javatest.Testdata(b, "bench/debugging/Orders.java")
	classes := javatest.Compile(b, source)
	edited := filepath.Join(dir, "Orders.java")
	text := javatest.ReadFile(b, source)
	javatest.Files{"Orders.java": strings.Replace(text, "return ", "return 1 + ", 1)}.Write(b, dir)

	costs := b.compare(
		b.command(dir, equals(""), b.jdk.Tool("javac"), "-g", "-cp", classes, "-d", "out", edited),
		func() (sample, error) { return b.timeReload(classes, edited) },
	)
	header("From an edit to the next stop", "`javac`", "vmdbg", "Ratio")
	row("Orders.java", costs[0].time(), costs[1].time(), ratio(costs[1].seconds/costs[0].seconds))
}

func (b *bench) timeReload(classes, edited string) (sample, error) {
	session := exec.Command(b.vmdbg, "--plain", "-cp", classes, "Orders", "1")
	session.Env = javatest.Env(b)
	commands, _ := session.StdinPipe() // These fail only after Start.
	output, _ := session.StdoutPipe()
	if err := session.Start(); err != nil {
		return sample{}, err
	}
	defer func() {
		_ = commands.Close()
		_ = session.Wait() // The lines have told how it went.
	}()
	lines := bufio.NewScanner(output)
	await := func(text string) bool {
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return true
			}
		}
		return false
	}
	await("entry in Orders.main")
	start := time.Now()
	_, _ = io.WriteString(commands, "reload "+edited+"\nnext\nquit\n")
	if !await("Reloaded Orders") || !await("step in Orders.main") {
		return sample{}, fmt.Errorf("%s did not reload %s", session, edited)
	}
	return sample{seconds: time.Since(start).Seconds()}, nil
}

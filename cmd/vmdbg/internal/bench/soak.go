package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/vmdbg/vm/javatest"
)

const (
	soakTime    = 10 * time.Minute
	soakSamples = 5
	soakClients = 8
	soakPace    = 20 * time.Millisecond // of each client's requests, at most
)

// soak keeps a Jetty server under load on the loopback interface, and shows its memory over time.
func (b *bench) soak() {
	workloads := javatest.Workloads(b)
	jetty := workloads[slices.IndexFunc(workloads, func(w javatest.Workload) bool { return w.Name == "jetty" })]
	jars := strings.TrimPrefix(jetty.Args[slices.Index(jetty.Args, "-cp")+1], ".:")
	classes := javatest.CompileWith(b, b.jdk, []string{"-cp", jars}, javatest.Testdata(b, "bench/Serve.java"))
	columns := []string{"Resident memory and open files"}
	for i := range soakSamples {
		columns = append(columns, fmt.Sprintf("%.0f min", (soakTime/soakSamples).Minutes()*float64(i+1)))
	}
	header(append(columns, "Requests")...)
	launchers := []struct {
		name, title string
		argv        []string
	}{
		{"run", "`vmdbg run`", []string{b.vmdbg, "run"}},
		{"debug", "`vmdbg --batch --ex continue`", []string{b.vmdbg, "--batch", "--ex", "continue"}},
		{"java", "`java`", []string{b.java}},
	}
	rows, errs := make([][]string, len(launchers)), make([]error, len(launchers))
	var all sync.WaitGroup
	for i, l := range launchers {
		if b.wants(l.name) {
			all.Go(func() { rows[i], errs[i] = b.serve(append(l.argv, "-cp", classes+":"+jars, "Serve")) })
		}
	}
	all.Wait()
	for i, l := range launchers {
		if errs[i] != nil {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", l.name, errs[i])
			b.failed = true
		} else if rows[i] != nil {
			row(append([]string{l.title}, rows[i]...)...)
		}
	}
}

// serve loads one server for soakTime, and returns the cells of its row.
func (b *bench) serve(argv []string) (cells []string, err error) {
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = javatest.Env(b)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() {
		fail(nil)
		_ = cmd.Wait() // it was killed
	}()
	var port int
	for lines := bufio.NewScanner(stdout); port == 0; {
		if !lines.Scan() {
			return nil, fmt.Errorf("%s named no port", cmd)
		}
		_, _ = fmt.Sscanf(lines.Text(), "port %d", &port) // the debugger writes other lines first
	}
	var answered atomic.Int64
	for client := range soakClients {
		go func() { fail(call(ctx, fmt.Sprintf("http://127.0.0.1:%d/", port), client, &answered)) }()
	}
	for range soakSamples {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(soakTime / soakSamples):
		}
		cell, err := footprint(cmd.Process.Pid)
		if err != nil {
			return nil, err
		}
		cells = append(cells, cell)
	}
	return append(cells, fmt.Sprint(answered.Load())), nil
}

// call posts bodies of up to 16 KiB and checks the answers, until ctx ends. One request in ten closes its connection.
func call(ctx context.Context, url string, seed int, answered *atomic.Int64) error {
	client := http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	random, data := rand.NewChaCha8([32]byte{byte(seed)}), make([]byte, 16<<10)
	_, _ = random.Read(data) // it cannot fail
	for pace := time.Tick(soakPace); ; <-pace {
		body := data[:rand.New(random).IntN(len(data))]
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Close = answered.Load()%10 == 0
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		got, err := io.ReadAll(response.Body)
		_ = response.Body.Close() // it has been read
		if err != nil {
			return err
		}
		want := fmt.Sprintf("%08x", crc32.ChecksumIEEE(body))
		if string(got) != want {
			return fmt.Errorf("the answer is %.200q, not %s", got, want)
		}
		answered.Add(1)
	}
}

func footprint(pid int) (string, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return "", err
	}
	var size, resident int
	if _, err := fmt.Sscan(string(statm), &size, &resident); err != nil {
		return "", err
	}
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return fmt.Sprintf("%d MiB, %d", resident*os.Getpagesize()>>20, len(files)), err
}

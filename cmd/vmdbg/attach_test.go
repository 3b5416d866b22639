package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/vmdbg/ui/termtest"
	"example.com/vmdbg/vm/javatest"
)

// A process is a command whose input and output are the test's.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	pid   string
	input io.WriteCloser
	lines *bufio.Scanner // of both output streams
}

func startProcess(t *testing.T, args ...string) *process {
	t.Helper()
	cmd := exec.Command(javatest.Binary(t), args...)
	cmd.Env = javatest.Env(t)
	cmd.Dir = t.TempDir()
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if inputErr != nil || outputErr != nil || cmd.Start() != nil {
		t.Fatalf("%v does not start", args)
	}
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		watchdog.Stop()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return &process{t, cmd, strconv.Itoa(cmd.Process.Pid), input, bufio.NewScanner(output)}
}

func startTill(t *testing.T, flags ...string) *process {
	classes := javatest.Compile(t, javatest.Testdata(t, "attach/Till.java"))
	return startProcess(t, slices.Concat([]string{"run"}, flags, []string{"-cp", classes, "Till"})...)
}

func (p *process) say(line string) { fmt.Fprintln(p.input, line) }

// await reads up to a line with some text, and returns all that it has read.
func (p *process) await(text string) string {
	p.t.Helper()
	var read strings.Builder
	for p.lines.Scan() {
		fmt.Fprintln(&read, p.lines.Text())
		if strings.Contains(p.lines.Text(), text) {
			return read.String()
		}
	}
	p.t.Fatalf("%v has ended without %q, after:\n%s", p.cmd.Args[1:], text, &read)
	return ""
}

// ends closes the input, and returns the rest of the output.
func (p *process) ends(code int) string {
	p.t.Helper()
	p.input.Close()
	var rest strings.Builder
	for p.lines.Scan() {
		fmt.Fprintln(&rest, p.lines.Text())
	}
	_ = p.cmd.Wait()
	if p.cmd.ProcessState.ExitCode() != code {
		p.t.Errorf("%v has ended with %v, want %d:\n%s", p.cmd.Args[1:], p.cmd.ProcessState, code, &rest)
	}
	return rest.String()
}

// batch attaches, runs commands, and wants each to succeed and the output to have some parts.
func (p *process) batch(commands []string, parts ...string) {
	p.t.Helper()
	args := []string{"attach", p.pid, "--batch"}
	for _, command := range commands {
		args = append(args, "--ex", command)
	}
	wantParts(p.t, javatest.Run(p.t, javatest.Binary(p.t), args...), 0, parts...)
}

// state is what ps says of the process, or empty.
func (p *process) state() string {
	listed := regexp.MustCompile(`(?m)^` + p.pid + ` +(\w+) `).FindStringSubmatch(javatest.Run(p.t, javatest.Binary(p.t), "ps").Stdout)
	if listed == nil {
		return ""
	}
	return listed[1]
}

func wantParts(t *testing.T, got javatest.Result, code int, parts ...string) {
	t.Helper()
	missing := slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got.Stdout+got.Stderr, part) })
	if got.ExitCode != code || missing {
		t.Errorf("want exit code %d and %q, got %d:\n%s%s", code, parts, got.ExitCode, got.Stdout, got.Stderr)
	}
}

func TestARunGoesOnUnchangedAfterEachSession(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"-Xmixed", "-Xcomp", "--record=till.rec"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			till := startTill(t, mode)
			till.await("open")
			for round := range 2 {
				client := startProcess(t, "attach", till.pid, "--ex", "break Till.add", "--ex", "trace calls")
				client.await("Breakpoint 1")
				wantParts(t, javatest.Run(t, javatest.Binary(t), "attach", till.pid, "--batch"), 1, "another debugger is attached")
				till.say("1\n2")
				client.say("continue\nframepop\ncontinue\ncontinue\nrev continue\nprint \"=\" + amount")
				total := fmt.Sprint("total ", 3*round+1)
				if session := client.await("=1"); strings.Count(session, total) != 1 {
					t.Errorf("the program's output should show once:\n%s", session)
				}
				client.ends(0) // It leaves the program in its past.
				if got, want := till.await(fmt.Sprint("total ", 3*round+3)), fmt.Sprintf("%s\ntotal %d\n", total, 3*round+3); got != want {
					t.Errorf("the run has printed %q, want %q", got, want)
				}
			}
			till.ends(6)
			if mode == "--record=till.rec" {
				file := filepath.Join(till.cmd.Dir, "till.rec")
				wantParts(t, javatest.Run(t, javatest.Binary(t), "replay", file, "--batch", "--ex", "continue"), 0, "total 6", "code 6")
			}
		})
	}
}

func TestAClientThatDiesHasDetached(t *testing.T) {
	t.Parallel()
	till := startTill(t)
	till.await("open")
	for _, last := range []string{"print 42", "continue"} {
		client := startProcess(t, "attach", till.pid, "--ex", "freeze main", "--ex", "break Till.add", "--ex", last)
		client.await("Breakpoint 1")
		if state := till.state(); state != "attached" {
			t.Errorf("ps says %q", state)
		}
		_ = client.cmd.Process.Kill()
		till.say("5")
		till.await("total")
	}
	till.batch([]string{"set Till.total = 7"})
	till.ends(7)
	if state := till.state(); state != "" {
		t.Errorf("ps lists a run that has ended as %s", state)
	}
}

func TestSuspendHistoryAndKill(t *testing.T) {
	t.Parallel()
	till := startTill(t, "--suspend", "--history", "200m")
	if before := till.await("vmdbg attach " + till.pid); strings.Contains(before, "open\n") || till.state() != "waiting" {
		t.Errorf("it is %s after:\n%s", till.state(), before)
	}
	till.batch([]string{"detach"}, "entry in Till.main @0")
	till.say("4")
	till.await("total 4")
	till.batch([]string{"watch Till.total", "rev continue", "rev continue"}, "pause in", "in Till.add", "start in Till.main @0")
	till.batch([]string{"set Till.total = 9", "freeze clock"})
	till.batch([]string{"rev continue", "print Till.total + 100"}, "an earlier session has changed the program", "109")
	wantParts(t, javatest.Run(t, javatest.Binary(t), "attach", "--json", till.pid, "--batch", "--ex", "restart", "--ex", "kill"), 1,
		`"event":"error","command":"restart"`, `{"event":"result","command":"kill"}`)
	till.ends(137)

	waiting := startTill(t, "--suspend")
	waiting.await("vmdbg attach")
	_ = waiting.cmd.Process.Signal(syscall.SIGTERM)
	waiting.ends(143)
}

func TestOnHangAttachWaitsAtTheHang(t *testing.T) {
	t.Parallel()
	run := startProcess(t, "run", "--on-hang", "attach", "-cp", javatest.Compile(t, javatest.Glob(t, "hangs/*.java")...), "StockImport")
	if report := run.await("vmdbg attach " + run.pid); !strings.Contains(report, "abandoned-lock") {
		t.Errorf("the report is:\n%s", report)
	}
	for range 2 {
		run.batch([]string{"locals"}, "hang in StockImport.reserve", `"bolt"`)
		if state := run.state(); state != "hung" {
			t.Errorf("ps says %q", state)
		}
	}
	_ = run.cmd.Process.Signal(syscall.SIGTERM)
	if rest := run.ends(143); rest != "" {
		t.Errorf("it has gone on to print:\n%s", rest)
	}
}

func TestAWritableMappingFromBeforeTheAttachIsKnown(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Mapped.java", `public class Mapped {
    public static void main(String[] args) throws Exception {
        var mapped = new java.io.RandomAccessFile("data", "rw").getChannel().map(java.nio.channels.FileChannel.MapMode.READ_WRITE, 0, 1);
        System.out.println("mapped");
        while (System.in.available() == 0) mapped.put(0, (byte) (mapped.get(0) + 1));
    }
}`)
	run := startProcess(t, "run", "-cp", classes, "Mapped")
	run.await("mapped")
	got := javatest.Run(t, javatest.Binary(t), "attach", run.pid, "--batch", "--ex", "stepi 50", "--ex", "rev stepi 50")
	if !strings.Contains(got.Stdout+got.Stderr, "data for writing") {
		t.Errorf("it has gone back over writes to a file: %+v", got)
	}
}

func TestAttachOnATerminal(t *testing.T) {
	t.Parallel()
	till := startTill(t)
	till.await("open")
	sources := filepath.Dir(javatest.Testdata(t, "attach/Till.java"))

	screen := startOnTerminal(t, onTerminal(t, "attach", till.pid, "--sourcepath", sources, "--ex", "break Till.add"), smallTerminal)
	screen.Expect("Breakpoint 1")
	screen.Resize(160, 50)
	screen.Type("c")
	till.say("1\n2")
	screen.Expect("■ breakpoint", `total \+= amount`, `(?m)^╭ 1 Frames .{100}`)
	screen.Type("c")
	screen.Expect("total 1", "amount int 2")
	screen.Type("q")
	expectExit(t, screen, 0)
	till.await("total 3")

	cmd := onTerminal(t, "attach", till.pid, "--plain")
	cmd.Dir = t.TempDir()
	prompt := startOnTerminal(t, cmd, termtest.Options{Width: 120, Height: 40})
	prompt.Expect(`\(vmdbg\)`)
	prompt.Type("break Till.ad\t\r")
	prompt.Expect(`Breakpoint 1 at Till.add.*\n\(vmdbg\)`)
	prompt.Type("save mine\r")
	prompt.Expect(`(?s)Saved 1.*\(vmdbg\)`)
	if _, err := os.Stat(filepath.Join(cmd.Dir, "mine")); err != nil {
		t.Errorf("the file is not in the client's folder: %v", err)
	}
	prompt.Type("continue\r")
	till.say("3")
	prompt.Expect(`(?s)breakpoint 1 in.*\(vmdbg\)`)
	prompt.Type("continue\r")
	prompt.Expect("total 6")
	prompt.Type("\x03")
	prompt.Expect(`(?s)\^C.*pause in.*\(vmdbg\)`)
	prompt.Type("detach\r")
	expectExit(t, prompt, 0)

	last := startOnTerminal(t, onTerminal(t, "attach", till.pid), smallTerminal)
	last.Expect("■ pause")
	_ = till.cmd.Process.Kill()
	expectExit(t, last, 1)
	last.Expect("run " + till.pid + " has ended")
}

func TestAttachRefusesWhatIsNoRun(t *testing.T) {
	t.Parallel()
	wantParts(t, javatest.Run(t, javatest.Binary(t), "attach", strconv.Itoa(os.Getpid())), 1, "is no `vmdbg run` of yours")
	wantParts(t, javatest.Run(t, javatest.Binary(t), "attach", "Main"), 2, "attach takes one PID")
	first, second := startTill(t), startTill(t)
	first.await("open")
	second.await("open")
	wantParts(t, javatest.Run(t, javatest.Binary(t), "attach", "--batch"), 2, "several runs", first.pid, second.pid)
}

func TestDetachInASessionThatHasStartedTheProgram(t *testing.T) {
	t.Parallel()
	classes := javatest.Compile(t, javatest.Testdata(t, "bench/Hello.java"))
	got := javatest.Run(t, javatest.Binary(t), "--batch", "--ex", "break java.io.PrintStream.println", "--ex", "detach", "-cp", classes, "Hello")
	wantParts(t, got, 0, "Hello, world\nThe program exited with code 0.")
}

func TestANewSubcommandGivesWayToAClassOfItsName(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "test.java", `public class test { public static void main(String[] args) {} } class ps {}`)
	wantParts(t, javatest.RunIn(t, classes, javatest.Binary(t), "test", "an argument"), 0, "entry in test.main")
	wantParts(t, javatest.RunIn(t, classes, javatest.Binary(t), "ps"), 0, "PID")
	wantParts(t, javatest.Run(t, javatest.Binary(t), "test", "--", "make"), 2, "make is not mvn, gradle")
}

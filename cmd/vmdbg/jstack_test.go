package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

const deadlocked = `import java.util.concurrent.CyclicBarrier;
public class Stuck {
	static final CyclicBarrier both = new CyclicBarrier(2);
	static void take(Object first, Object second) {
		synchronized (first) {
			try { both.await(); } catch (Exception e) { throw new AssertionError(e); }
			synchronized (second) {}
		}
	}
	public static void main(String[] args) throws Exception {
		Object a = new Object(), b = new Object();
		Thread left = new Thread(() -> take(a, b), "left"), right = new Thread(() -> take(b, a), "right");
		left.start();
		right.start();
		while (left.getState() != Thread.State.BLOCKED || right.getState() != Thread.State.BLOCKED) Thread.yield();
		System.out.println("stuck");
		System.in.read();
		System.exit(0);
	}
}`

func TestJstackAndJcmdGetADumpWithFindings(t *testing.T) {
	t.Parallel()
	run := exec.CommandContext(t.Context(), javatest.Binary(t), "run", "--on-hang", "wait", "-cp", javatest.CompileText(t, "Stuck.java", deadlocked), "Stuck")
	run.Env = javatest.Env(t)
	input, inputErr := run.StdinPipe()
	output, outputErr := run.StdoutPipe()
	if inputErr != nil || outputErr != nil || run.Start() != nil {
		t.Fatal("vmdbg did not start")
	}
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "stuck\n" {
		t.Fatalf("it printed %q", line)
	}
	pid, jdk := fmt.Sprint(run.Process.Pid), javatest.JDK(t, javatest.DefaultRelease)
	for _, dump := range []javatest.Result{javatest.Run(t, jdk.Tool("jstack"), "-l", pid), javatest.Run(t, jdk.Tool("jcmd"), pid, "Thread.print")} {
		for _, want := range []string{"Full thread dump", `"left" #`, "java.lang.Thread.State: BLOCKED (on object monitor)", "\tat Stuck.take(Stuck.java:7)", "- waiting to lock <0x", "vmdbg's findings", "deadlock"} {
			if dump.ExitCode != 0 || !strings.Contains(dump.Stdout, want) {
				t.Errorf("want %q in %+v", want, dump)
			}
		}
	}

	socket := "/tmp/.java_pid" + pid
	if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket: %v, %v", info, err)
	}
	for request, want := range map[string]string{
		"1\x00dance\x00\x00\x00\x00":          "-1\nOperation dance not recognized!\n",
		"1\x00jcmd\x00VM.dance\x00\x00\x00":   "-1\nUnknown diagnostic command\n",
		"7\x00threaddump\x00\x00\x00\x00":     "",
		"1\x00" + strings.Repeat("x", 10_000): "",
	} {
		connection, err := net.Dial("unix", socket)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(connection, request)
		if got, _ := io.ReadAll(connection); string(got) != want {
			t.Errorf("%.30q: got %q, want %q", request, got, want)
		}
		connection.Close()
	}

	input.Close()
	if err := run.Wait(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(socket); err == nil {
		t.Error("the socket outlasts the run")
	}
}

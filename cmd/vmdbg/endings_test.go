package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/vmdbg/ui/termtest"
	"example.com/vmdbg/vm/javatest"
)

// parentProgram starts a child and a grandchild that outlast a hang-up, and then does as its argument says.
const parentProgram = `public class Parent {
	static native void crash();
	public static void main(String[] args) throws Exception {
		String ignored = args[0].equals("stubborn") ? "HUP INT TERM" : "HUP INT";
		var child = new ProcessBuilder("sh", "-c", "trap '' " + ignored + "; sleep 300 & echo $!; wait").start();
		String grandchild = child.inputReader().readLine();
		System.out.println("pids " + ProcessHandle.current().pid() + " " + child.pid() + " " + grandchild + ".");
		if (args[0].equals("password")) new ProcessBuilder("sh", "-c", "stty -echo; echo password:").inheritIO().start().waitFor();
		if (args[0].equals("wild") || args[0].endsWith(".so")) System.in.read();
		if (args[0].equals("wild")) {
			var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
			field.setAccessible(true);
			((sun.misc.Unsafe) field.get(null)).getLong(8L);
		}
		if (args[0].endsWith(".so")) {
			System.load(args[0]);
			crash();
		}
		while (true) Thread.sleep(10);
	}
}`

// pidsOn waits for the screen to list some processes.
func pidsOn(t *testing.T, term *termtest.Terminal) (pids []int) {
	const pattern = `pids ([\d ]+)\.`
	term.Expect(pattern)
	for word := range strings.FieldsSeq(regexp.MustCompile(pattern).FindStringSubmatch(term.Screen())[1]) {
		pid, err := strconv.Atoi(word)
		if err != nil {
			t.Fatal(err)
		}
		pids = append(pids, pid)
	}
	return pids
}

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestEveryEndingRestoresTheTerminalAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	classes, dir := javatest.CompileText(t, "Parent.java", parentProgram), t.TempDir()
	source := filepath.Join(dir, "crash.c")
	if err := os.WriteFile(source, []byte("#include <signal.h>\n#include <unistd.h>\nvoid Java_Parent_crash(void) { kill(getpid(), SIGSEGV); pause(); }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	library := javatest.Library(t, dir, source)
	const line, screen = "--plain", "--plain=false"
	for name, c := range map[string]struct {
		front, arg     string
		ready, keys    string
		signal, killed syscall.Signal // for the process that was started; for the one that runs the program
		code           int
		shown          string
	}{
		"screen SIGTERM":        {front: screen, arg: "stubborn", signal: syscall.SIGTERM, code: 143},
		"screen SIGHUP":         {front: screen, signal: syscall.SIGHUP, code: 129},
		"screen out of memory":  {front: screen, killed: syscall.SIGKILL, code: 137, shown: "ended by SIGKILL"},
		"screen quit":           {front: screen, keys: "\x03q"},
		"screen fault":          {front: screen, arg: "wild", keys: ">\r", code: 1, shown: `Parent.main.* at bytecode index \d+`},
		"screen fatal signal":   {front: screen, arg: library, keys: ">\r", code: 2, shown: "SIGSEGV"},
		"prompt SIGTERM":        {front: line, arg: "password", ready: "password:", signal: syscall.SIGTERM, code: 143},
		"prompt SIGHUP":         {front: line, keys: "\x03", ready: `\(vmdbg\)`, signal: syscall.SIGHUP, code: 129},
		"prompt fault":          {front: line, arg: "wild", keys: "\n", ready: `(?s)vm/fault.go.*\(vmdbg\)`, signal: syscall.SIGTERM, code: 143},
		"prompt fatal signal":   {front: line, arg: library, keys: "\n", code: 2, shown: "SIGSEGV"},
		"batch paused by a key": {front: "--batch", keys: "\x03", shown: "pause in"},
		"batch paused by kill":  {front: "--batch", signal: syscall.SIGINT, shown: "pause in"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := onTerminal(t, c.front, "--ex", "continue", "-cp", classes, "Parent", c.arg)
			term := startOnTerminal(t, cmd, termtest.Options{Width: 120, Height: 100})
			pids := pidsOn(t, term)
			term.Type(c.keys)
			term.Expect(c.ready)
			for pid, sig := range map[int]syscall.Signal{cmd.Process.Pid: c.signal, pids[0]: c.killed} {
				if sig != 0 && syscall.Kill(pid, sig) != nil {
					t.Fatalf("process %d has ended early", pid)
				}
			}
			expectExit(t, term, c.code)
			raw := term.Raw()
			if after := raw[max(0, strings.LastIndex(raw, "\x1b[?1049l")):]; !regexp.MustCompile(c.shown).MatchString(after) {
				t.Errorf("the main screen lacks %s:\n%s", c.shown, after)
			}
			for _, pid := range pids {
				if alive(pid) {
					t.Errorf("process %d of %v is left", pid, pids)
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			}
		})
	}
}

func TestJavacEndsWithVmdbg(t *testing.T) {
	t.Parallel()
	real, jdk := javatest.JDK(t, javatest.DefaultRelease).Home, t.TempDir()
	for _, err := range []error{
		os.Symlink(filepath.Join(real, "lib"), filepath.Join(jdk, "lib")),
		os.Symlink(filepath.Join(real, "release"), filepath.Join(jdk, "release")),
		os.Mkdir(filepath.Join(jdk, "bin"), 0o700),
		// A javac that takes long, and says who it is.
		os.WriteFile(filepath.Join(jdk, "bin", "javac"), []byte("#!/bin/sh\ntrap '' HUP\necho pids $$. >/dev/tty\nexec sleep 300\n"), 0o700),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, subcommand := range []string{"debug", "run"} {
		cmd := onTerminal(t, subcommand, "--jdk", jdk, "demos/Orders.java")
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+t.TempDir())
		term := startOnTerminal(t, cmd, smallTerminal)
		javac := pidsOn(t, term)[0]
		if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		term.Wait()
		for deadline := time.Now().Add(time.Minute); alive(javac); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				_ = syscall.Kill(javac, syscall.SIGKILL)
				t.Fatalf("%s left javac running", subcommand)
			}
		}
	}
}

func TestCtrlZSuspendsAndFgResumes(t *testing.T) {
	t.Parallel()
	ticker := javatest.CompileText(t, "Ticker.java", `public class Ticker {
		public static void main(String[] args) throws Exception {
			for (;; Thread.sleep(200)) System.out.print("tick ");
		}
	}`)
	for name, c := range map[string]struct{ args, keys, ready, resumed, then, shown, quit string }{
		"screen":          {"demo", "", "■ entry", "■ entry", "i", "■ step", "q"},
		"screen, typing":  {"demo", ":ste", `\(vmdbg\) ste`, "■ entry", "pi\r", "■ step", "quit\r"},
		"prompt":          {"demo --plain", "", `\(vmdbg\)`, `(?s)suspended.*\(vmdbg\)`, "stepo\t\r", `(?s)stepout.*\(vmdbg\)`, "quit\r"},
		"prompt, running": {"--plain --ex continue -cp " + ticker + " Ticker", "", "tick", `(?s)suspended.*tick`, "\x03", `(?s)pause in.*\(vmdbg\)`, "quit\r"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Unlike bash, dash leaves the terminal's mode to the job.
			cmd := exec.Command("dash", "-mc", `"$0" `+c.args+`; echo suspended; read line; fg`, javatest.Binary(t))
			cmd.Env = onTerminal(t).Env
			term := startOnTerminal(t, cmd, smallTerminal)
			if c.keys != "" {
				term.Expect("■ entry")
				term.Type(c.keys)
			}
			term.Expect(c.ready)
			term.Type("\x1a")
			term.Expect("suspended")
			if !term.Restored() {
				t.Error("the shell got the terminal in vmdbg's modes")
			}
			term.Type("\n")
			term.Expect(c.resumed)
			term.Type(c.then)
			term.Expect(c.shown)
			term.Type(c.quit)
			expectExit(t, term, 0)
		})
	}
}

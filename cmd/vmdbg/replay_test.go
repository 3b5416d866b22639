package main_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
)

func replay(t *testing.T, file string, args ...string) javatest.Result {
	t.Helper()
	return javatest.Run(t, javatest.Binary(t), slices.Concat([]string{"replay", "--batch", file}, args)...)
}

func wantResult(t *testing.T, got javatest.Result, code int, parts ...string) {
	t.Helper()
	missing := slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got.Stdout+got.Stderr, part) })
	if got.ExitCode != code || missing {
		t.Errorf("want exit code %d and %q, got %d:\n%s%s", code, parts, got.ExitCode, got.Stdout, got.Stderr)
	}
}

func mustWrite(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustRead(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// recordEverything records Everything.java in a folder of its own, over a file that others could read.
func recordEverything(t *testing.T, options ...string) (dir, file string, run javatest.Result) {
	dir = t.TempDir()
	if err := os.CopyFS(dir+"/classes", os.DirFS(javatest.Compile(t, javatest.Testdata(t, "recordings/Everything.java")))); err != nil {
		t.Fatal(err)
	}
	file = mustWrite(t, filepath.Join(t.TempDir(), "my run"), bytes.Repeat([]byte("old"), 1<<20))
	args := slices.Concat([]string{"-c", `echo typed | "$@"`, "sh", javatest.Binary(t), "run", "--record", file}, options, []string{"-cp", "classes", "Everything", "."})
	run = javatest.RunIn(t, dir, "sh", args...)
	wantResult(t, run, 3, "input typed", "signalled")
	return dir, file, run
}

func TestARecordingReplaysWithoutItsWorld(t *testing.T) {
	t.Parallel()
	dir, file, run := recordEverything(t)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info.Mode(), err)
	}
	class := filepath.Join(dir, "classes", "Everything.class")
	mustWrite(t, class, bytes.Replace(mustRead(t, class), []byte("signalled"), []byte("signified"), 1))
	wantResult(t, replay(t, file), 1, "vmdbg run -cp classes Everything .", run.Stdout, "class Everything in "+dir)
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}

	wantResult(t, replay(t, file, "-Xint", "--ex", "continue"), 0, run.Stdout, "code 3")
	got := replay(t, file, "-Xcomp", "--ex", "break Everything.child", "--ex", "continue", "--ex", "rev continue", "--ex", "continue", "--ex", "continue", "--ex", "restart", "--ex", "continue")
	wantResult(t, got, 0, "code 3")
	if strings.Count(got.Stdout, "entropy") != 2 || strings.Count(got.Stdout, "signalled") != 1 {
		t.Errorf("output is to be shown once in each life:\n%s", got.Stdout)
	}

	whole := mustRead(t, file)
	beforeChild := bytes.Index(whole, []byte("stdout of process"))
	wantResult(t, replay(t, mustWrite(t, file, whole[:beforeChild]), "--ex", "continue", "--ex", "bt", "--ex", "rev stepi", "--ex", "continue", "--ex", "continue"), 0, "counted", "ends here, because it was cut off")
	wantResult(t, replay(t, mustWrite(t, file, whole[:bytes.Index(whole, []byte("Everything.class"))])), 1, "cut off")
	wantResult(t, replay(t, mustWrite(t, file, bytes.Replace(whole, []byte("typed"), []byte("tyqed"), 1))), 1, "is damaged")
}

// rewrite gives a recording's header other text, with the checksums that docs/recording-format.md describes.
func rewrite(t *testing.T, file, old, changed string) string {
	line, frames, _ := bytes.Cut(mustRead(t, file), []byte("\n"))
	out, chain, order := append(slices.Clone(line), '\n'), uint32(0), binary.LittleEndian
	for len(frames) > 0 {
		kind, payload := frames[0], frames[13:13+order.Uint32(frames[1:])]
		frames = frames[13+len(payload):]
		if kind == 'H' {
			payload = bytes.Replace(payload, []byte(old), []byte(changed), 1)
		}
		start := order.AppendUint32(order.AppendUint32([]byte{kind}, uint32(len(payload))), crc32.ChecksumIEEE(payload))
		chain = crc32.Update(chain, crc32.IEEETable, start)
		out = append(append(out, order.AppendUint32(start, chain)...), payload...)
	}
	return mustWrite(t, filepath.Join(t.TempDir(), "changed"), out)
}

func TestARecordedHangIsShownAndFoundAgain(t *testing.T) {
	t.Parallel()
	const finding = "abandoned-lock: order-handler waits for StockImport.stockLock"
	file := filepath.Join(t.TempDir(), "hang")
	wantResult(t, javatest.Run(t, javatest.Binary(t), hangArgs(t, "--seed", "5", "--record", file, "StockImport")...), 124, finding)
	wantResult(t, replay(t, file, "--json", "--ex", "continue"), 0, `"reason":"hang"`, "import abandoned")
	wantResult(t, replay(t, file, "--show"), 0, "--seed 5", "ends because the program hung", "import abandoned", finding)
	wantResult(t, replay(t, rewrite(t, file, `"jdkHash":"`, `"jdkHash":"0`)), 1, finding, "the JDK differs")
	wantResult(t, replay(t, rewrite(t, file, fmt.Sprint(`"rules":`, vm.RulesVersion), `"rules":99`)), 1, finding, "version 99 of the replay rules")
	wantResult(t, replay(t, rewrite(t, file, `"Main":"StockImport"`, `"Main":"PrintSpooler"`)), 1, "has diverged")
}

const ticker = `public class Ticker {
    static int count;
    public static void main(String[] args) throws Exception {
        while (count < 3) System.out.println("tick " + count++);
        new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).accept();
    }
}`

func TestAKilledRunReplaysUpToTheKill(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "killed")
	cmd := exec.CommandContext(t.Context(), javatest.Binary(t), "run", "--record", file, "-cp", javatest.CompileText(t, "Ticker.java", ticker), "Ticker")
	cmd.Env = javatest.Env(t)
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("it does not start", err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan() && lines.Text() != "tick 2"; {
	}
	for !bytes.Contains(mustRead(t, file), []byte("127.0.0.1:")) {
		time.Sleep(10 * time.Millisecond)
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	wantResult(t, replay(t, file, "--ex", "continue", "--ex", "watch Ticker.count", "--ex", "rev continue", "--ex", "print 40 + count"), 0,
		"tick 2", "ends here, because it was cut off", "42")
}

func TestAChangeInTheDebuggerEndsTheRecording(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "changed")
	wantResult(t, javatest.Run(t, javatest.Binary(t), "debug", "--batch", "--record", file, "--ex", "next", "--ex", "set count = 2",
		"-cp", javatest.CompileText(t, "Ticker.java", ticker), "Ticker"), 0, "The recording in "+file+" ends here")
	wantResult(t, replay(t, file, "--ex", "continue"), 0, "The recording ends here, because an expression changed")
	wantResult(t, replay(t, file, "--ex", "set count = -1", "--ex", "continue"), 0, "tick -1", "may not touch the outside world")
}

func TestAFileThatCannotBeWrittenIsRefused(t *testing.T) {
	t.Parallel()
	wantResult(t, javatest.Run(t, javatest.Binary(t), hangArgs(t, "--record", filepath.Join(t.TempDir(), "no", "folder"), "StockImport")...), 1, "cannot record", "no such file")
}

func TestHuntRecordsTheRunThatFails(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "found")
	classes := javatest.CompileText(t, "Lost.java", `public class Lost {
    static int count;
    public static void main(String[] args) throws Exception {
        Thread other = new Thread() { public void run() { count++; } };
        other.start();
        count++;
        other.join();
        if (count != 2) throw new AssertionError("an update is lost");
    }
}`)
	wantResult(t, javatest.Run(t, javatest.Binary(t), "hunt", "--runs", "2000", "--jobs", "1", "--record", file, "-cp", classes, "Lost"), 1, "an update is lost")
	wantResult(t, replay(t, file, "--ex", "catch AssertionError", "--ex", "continue", "--ex", "print 41 + count"), 0, "an update is lost", "42")
}

func TestARecordingEndsWhereAMappedFileChanges(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Mapper.java", `import java.nio.channels.FileChannel.MapMode;
public class Mapper {
    public static void main(String[] args) throws Exception {
        var file = new java.io.RandomAccessFile("data", "rw");
        file.write(1);
        var mapped = file.getChannel().map(args.length > 0 ? MapMode.READ_WRITE : MapMode.READ_ONLY, 0, 1);
        System.out.println("first " + mapped.get(0));
        file.seek(0);
        file.write(2);
        System.out.println("then " + mapped.get(0));
    }
}`)
	for why, args := range map[string][]string{"the mapped file data has changed": nil, "the program has mapped data for writing": {"writable"}} {
		file := filepath.Join(t.TempDir(), "mapped")
		wantResult(t, javatest.RunIn(t, t.TempDir(), javatest.Binary(t), append([]string{"run", "--record", file, "-cp", classes, "Mapper"}, args...)...), 0, "then 2", why)
		got := replay(t, file, "--ex", "continue")
		wantResult(t, got, 0, why)
		if strings.Contains(got.Stdout, "then ") || strings.Contains(got.Stdout, "first 1") != (args == nil) {
			t.Errorf("the replay printed:\n%s", got.Stdout)
		}
	}
}

package boot_test

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

// The program needs nothing from outside once it has begun, so no journal is needed to run it again.
const busyProgram = `
import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.*;

public class Busy {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        Map<Integer, String> map = new ConcurrentHashMap<>();
        List<Future<?>> jobs = new ArrayList<>();
        for (int n = 0; n < 3; n++) {
            jobs.add(pool.submit(() -> {
                for (int i = 0; i < 12_000; i++) map.put(i % 5000, (Thread.currentThread().getName() + i).intern());
            }));
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (PrintStream out = new PrintStream(new GZIPOutputStream(packed))) {
            for (int i = 0; i < 4_000; i++) out.println(map.get(i % 5000));
        }
        for (Future<?> job : jobs) job.get();
        System.gc();
        pool.shutdown();
        byte[] text = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes();
        System.out.println(Arrays.hashCode(text) + " " + map.hashCode() + " " + new Object().hashCode() + " " + System.nanoTime());
    }
}`

func TestEveryCheckpointRunsToTheSameEnd(t *testing.T) {
	classes := javatest.CompileText(t, "Busy.java", busyProgram)
	for _, mode := range []string{"-Xint", "-Xmixed"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			args := []string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home, "--seed", "1", mode, "-Xmx8m", "-cp", classes, "Busy"}
			program, err := launch.Parse(args, flag.NewFlagSet("", flag.ContinueOnError), os.Getenv)
			if err != nil {
				t.Fatal(err)
			}
			var output bytes.Buffer
			runtime, err := boot.New(program, boot.Options{Host: host.Config{Stdout: &output, Stderr: &output}})
			if err != nil {
				t.Fatal(err)
			}
			defer runtime.Close()
			m := runtime.Machine
			var checkpoints []vm.Checkpoint
			launched, untilNext := false, int64(0)
			saving := m.Subscribe(vm.Listener{
				MainClass: func(*vm.Class) { launched = true },
				TurnEnded: func(_ *vm.Thread, ticks int64) {
					untilNext -= ticks
					if launched && untilNext < 0 {
						checkpoints = append(checkpoints, m.Save())
						untilNext = 600_000
					}
				},
			})
			finish := func() string {
				output.Reset()
				if err := m.Run(); err != nil {
					t.Fatal(err)
				}
				return output.String()
			}
			want := finish()
			if code, _ := m.Exited(); code != 0 || len(checkpoints) < 3 {
				t.Fatalf("exit code %d after %d checkpoints:\n%s", code, len(checkpoints), want)
			}
			saving.Cancel()
			for _, i := range []int{1, 0, len(checkpoints) - 1, 2} {
				m.Restore(checkpoints[i])
				if got := finish(); got != want {
					t.Errorf("from checkpoint %d: %s\nwant %s", i, got, want)
				}
			}
		})
	}
}

package vm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/journal"
)

const racing = `public class Racing {
	static final StringBuffer order = new StringBuffer();
	static final Object gate = new Object();
	static int waiting;

	static void work(char name) {
		try {
			for (int i = 0; i < 20; i++) order.append(name);
			Thread.sleep(1);
			synchronized (gate) {
				waiting++;
				gate.wait(50);
			}
			order.append(Character.toUpperCase(name));
		} catch (InterruptedException e) {
			throw new AssertionError(e);
		}
	}

	public static void main(String[] args) throws Exception {
		var threads = "abc".chars().mapToObj(name -> new Thread(() -> work((char) name))).toList();
		threads.forEach(Thread::start);
		Thread.sleep(10);
		synchronized (gate) { gate.notify(); }
		for (Thread t : threads) t.join();
		System.out.println(order);
	}
}`

func TestTheRecordingOfASeededRunReplaysWithoutItsStrategy(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Racing.java", racing)
	orders := map[string]bool{}
	for seed := range 4 {
		args := []string{"--seed", fmt.Sprint(seed), "-cp", classes, "Racing"}
		file, err := os.Create(filepath.Join(t.TempDir(), "run.rec"))
		if err != nil {
			t.Fatal(err)
		}
		log := journal.New()
		if err := log.Record(file, []byte("{}"), func(reason string) { t.Error(reason) }); err != nil {
			t.Fatal(err)
		}
		want := boot(t, func(config *vm.Config) { config.Journal = log }, args...).finish()
		log.Finish("the program has exited")
		orders[want] = true

		replayed := boot(t, func(config *vm.Config) {
			config.Journal = readRecording(t, file.Name()).Replay()
			config.Strategy = nil
		}, args...)
		if got := replayed.finish(); got != want {
			t.Errorf("seed %d printed %q, and its replay %q", seed, want, got)
		}
	}
	if len(orders) < 2 {
		t.Errorf("all seeds gave one order: %v", orders)
	}
}

func readRecording(t *testing.T, path string) *journal.Recording {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	recording, err := journal.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

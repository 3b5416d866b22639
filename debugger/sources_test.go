package debugger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

const edited = "public class Edited {\n  public static void main(String[] args) {\n    int n = 1;\n    System.exit(n);\n  }\n}\n"

func TestRestartRunsAndShowsWhatHasBeenEdited(t *testing.T) {
	t.Parallel()
	after := strings.Replace(edited, "int n = 1;", "// now a comment\n    int n = 2;", 1)
	for _, form := range []string{"classes", "source file"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			path := filepath.Join(dir, "Edited.java")
			args := []string{path}
			write := func(text string) {
				if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
				if form == "classes" {
					args = []string{"-cp", dir, "Edited"}
					class := javatest.ReadFile(t, filepath.Join(javatest.Compile(t, path), "Edited.class"))
					if err := os.WriteFile(filepath.Join(dir, "Edited.class"), []byte(class), 0o644); err != nil {
						t.Fatal(err)
					}
				}
			}
			write(edited)
			d := start(t, args...)
			lineThree := func() string {
				source, err := d.Source(d.frames()[0].Method)
				d.ok(err)
				return strings.TrimSpace(source.Lines[2])
			}
			d.breakAt("Edited.java:3")
			d.equal(lineThree(), "int n = 1;")
			write(after)
			d.equal(lineThree(), "int n = 1;")
			d.equal(d.Warnings(), "[]")

			d.run(d.Restart)
			d.equal(lineThree(), "// now a comment")
			d.equal(d.Warnings(), "[Breakpoint 1 will not be hit: Edited.java has no code at line 3; nearest: 1, 4.]")
			d.continueTo("exit 2")

			d.ok(d.DeleteBreakpoint(1))
			d.run(d.Restart)
			later := time.Now().Add(time.Minute)
			d.ok(os.Chtimes(path, later, later))
			lineThree()
			if warnings := d.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "its lines may not be those that run") {
				t.Errorf("the warnings are %q", warnings)
			}
		})
	}
}

func TestAThreadWithoutANameGoesByItsNumber(t *testing.T) {
	t.Parallel()
	const program = `public class Nameless { static void work() { }
		public static void main(String[] args) { new Thread(Nameless::work, "").start(); } }`
	d := start(t, "-cp", javatest.CompileText(t, "Nameless.java", program), "Nameless")
	stop := d.runTo("Nameless.work")
	thread, err := d.Thread(stop.ThreadID)
	d.ok(err)
	d.equal(stop.Thread, fmt.Sprint("#", stop.ThreadID))
	d.equal(thread.Name, stop.Thread)
	d.set(debugger.BreakpointRequest{Location: "Nameless.work", Exit: true, Trigger: debugger.Trigger{Thread: stop.Thread}})
	d.run(d.Restart)
	d.continueTo("breakpoint work")
}

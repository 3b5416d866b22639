package debugger

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/vm/javatest"
)

const receipt = `public class Receipt {
	static int total(int[] prices) {
		int sum = 0;
		for (int i = 1; i < prices.length; i++) sum += prices[i];
		return sum;
	}

	public static void main(String[] args) {
		int[] prices = {(int) (System.nanoTime() % 1) + 5, 20, 300};
		System.out.println("total " + total(prices));
		System.out.println("again " + total(prices));
	}
}
`

// A project is Receipt's source and classes in a folder of its own, with a session on them.
type project struct {
	*Session
	t      *testing.T
	dir    string
	output strings.Builder
	edited time.Time
}

// openProject starts a session on the classes or, with no arguments, on the source file.
func openProject(t *testing.T, args ...string) *project {
	p := &project{t: t, dir: filepath.Join(t.TempDir(), "my project"), edited: time.Now()}
	javatest.Files{"Receipt.java": receipt}.Write(t, p.dir)
	javatest.FilesIn(t, javatest.CompileText(t, "Receipt.java", receipt)).Write(t, filepath.Join(p.dir, "classes"))
	if len(args) == 0 {
		args = []string{filepath.Join(p.dir, "Receipt.java")}
	} else {
		args = append([]string{"-cp", filepath.Join(p.dir, "classes")}, args...)
	}
	program, err := ParseProgram(append([]string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home}, args...), flag.NewFlagSet("", flag.ContinueOnError))
	p.check(err)
	p.Session, err = NewSession(program, Options{Stdout: &p.output, SourcePath: []string{p.dir}})
	p.check(err)
	t.Cleanup(func() { _ = p.Close() })
	p.stops(p.Start(t.Context()))
	return p
}

func (p *project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) stops(stop *Stop, err error) *Stop {
	p.t.Helper()
	p.check(err)
	return stop
}

// write gives a file a later time than any before, however coarse the file system's clock is.
func (p *project) write(name, content string) {
	p.edited = p.edited.Add(time.Minute)
	javatest.Files{name: content}.Write(p.t, p.dir)
	p.check(os.Chtimes(filepath.Join(p.dir, name), p.edited, p.edited))
}

func (p *project) edit(replacements ...string) {
	p.write("Receipt.java", strings.NewReplacer(replacements...).Replace(receipt))
}

func (p *project) reload(files ...string) Reloaded {
	p.t.Helper()
	done, err := p.Reload(p.t.Context(), files)
	p.check(err)
	return done
}

func (p *project) runTo(location string) {
	p.t.Helper()
	_, err := p.Break(BreakpointRequest{Location: location})
	p.check(err)
	p.stops(p.Continue(p.t.Context()))
	p.lineOfFrame(0) // A user sees the source at each stop.
}

func (p *project) lineOfFrame(depth int) (Frame, string) {
	p.t.Helper()
	frame, err := p.Frame(FrameID{Thread: p.selected.Thread, Depth: depth})
	p.check(err)
	source, err := p.Source(frame.Method)
	p.check(err)
	return frame, strings.TrimSpace(source.Lines[frame.Line-1])
}

func (p *project) wantAtEnd(want string) {
	p.t.Helper()
	for p.stops(p.Continue(p.t.Context())).Reason != ReasonExit {
	}
	if got := p.output.String(); got != want {
		p.t.Errorf("it printed %q, want %q", got, want)
	}
}

func TestAFixInThePastRunsOnTheSameData(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"classes": {"-Xcomp", "Receipt"}, "source": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := openProject(t, args...)
			p.runTo("Receipt.java:5")
			if done := p.reload(); len(done.Classes) > 0 {
				t.Errorf("before any edit: %+v", done)
			}
			p.stops(p.StepBack(t.Context(), StepOut, 1))
			p.edit("int i = 1", "int i = 0", "int sum = 0;", "// All of them count.\n\t\tint sum = new Object() { int zero; }.zero;")
			done := p.reload()
			if strings.Join(done.Classes, "") != "Receipt" || strings.Join(done.Added, "") != "Receipt$1" || done.OldFrames != 0 ||
				len(done.Moved) != 1 || done.Moved[0].Location != "Receipt.java:6" {
				t.Errorf("got %+v", done)
			}
			p.stops(p.Continue(t.Context()))
			if _, line := p.lineOfFrame(0); line != "return sum;" {
				t.Errorf("the breakpoint is hit at %q", line)
			}
			if _, line := p.lineOfFrame(1); !strings.Contains(line, `"total "`) {
				t.Errorf("main is at %q", line)
			}
			p.wantAtEnd("total 325\nagain 325\n")
		})
	}
}

func TestAFrameFinishesInItsOldCodeAndGoingBackRestoresThat(t *testing.T) {
	t.Parallel()
	p := openProject(t, "Receipt")
	p.runTo("Receipt.java:3")
	p.stops(p.Step(t.Context(), StepInstruction, 1))
	changed := strings.NewReplacer("int i = 1", "int i = 0", "int sum = 0;", "\n\t\tint sum = 1000;").Replace(receipt)
	p.write("Receipt.java", changed)
	p.write("classes/Receipt.class", javatest.ReadFile(t, javatest.CompileText(t, "Receipt.java", changed), "Receipt.class"))
	if done := p.reload(); done.OldFrames != 1 {
		t.Errorf("got %+v", done)
	}
	if frame, line := p.lineOfFrame(0); !frame.Obsolete || line != "int sum = 0;" {
		t.Errorf("the old frame is %+v, at %q", frame, line)
	}
	p.stops(p.Step(t.Context(), NextLine, 2))
	if _, line := p.lineOfFrame(0); line != "return sum;" {
		t.Errorf("two lines on it is at %q", line)
	}
	p.wantAtEnd("total 320\nagain 1325\n")

	p.check(p.DeleteBreakpoint(1))
	for p.stops(p.ContinueBack(t.Context())).Reason == ReasonBreakpoint {
	}
	p.stops(p.Step(t.Context(), NextLine, 1))
	p.stops(p.Step(t.Context(), StepLine, 1))
	if frame, line := p.lineOfFrame(0); frame.Obsolete || line != "int sum = 0;" {
		t.Errorf("before the reload the frame is %+v, at %q", frame, line)
	}
	p.wantAtEnd("total 320\nagain 1325\n")
}

func TestWhatReloadRefusesRestartRuns(t *testing.T) {
	t.Parallel()
	p := openProject(t, "Receipt")
	p.edit("int i = 1", "int i = 0", "public class Receipt {", "public class Receipt { int count;")
	_, err := p.Reload(t.Context(), []string{filepath.Join(p.dir, "Receipt.java")})
	if err == nil || !strings.Contains(err.Error(), "the new instance field count; restart") {
		t.Errorf("got %v", err)
	}
	p.wantAtEnd("total 320\nagain 320\n")
	p.stops(p.Restart(t.Context()))
	if _, line := p.lineOfFrame(0); !strings.Contains(line, "int[] prices") {
		t.Errorf("main begins at %q", line)
	}
	p.wantAtEnd("total 320\nagain 320\ntotal 325\nagain 325\n")
}

func TestReloadNamesWhatIsWrongWithAFile(t *testing.T) {
	t.Parallel()
	p := openProject(t, "Receipt")
	p.edit("return sum;", "return sun;")
	p.write("Broken.class", "not a class")
	for file, want := range map[string]string{
		"Receipt.java": "Receipt.java:5: error: cannot find symbol",
		"Broken.class": "Broken.class is no class file",
		"Missing.java": "no such file",
		"Receipt.kt":   "neither a .java nor a .class file",
	} {
		if _, err := p.Reload(t.Context(), []string{filepath.Join(p.dir, file)}); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrExited) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
	p.wantAtEnd("total 320\nagain 320\n")
}

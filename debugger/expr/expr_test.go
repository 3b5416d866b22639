package expr_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// readExpressions reads a file that testdata/expressions/README.md describes.
func readExpressions(t *testing.T, name string) (expressions []string) {
	for line := range strings.Lines(string(must(os.ReadFile(javatest.Testdata(t, "expressions/"+name))))) {
		switch {
		case strings.HasPrefix(line, " "):
			expressions[len(expressions)-1] += line
		case !strings.HasPrefix(line, "//"):
			expressions = append(expressions, line)
		}
	}
	return expressions
}

func agreeWithJavac(t *testing.T, jdk *classpath.JDK, expressions []string) {
	template := string(must(os.ReadFile(javatest.Testdata(t, "expressions/Store.java"))))
	sources := t.TempDir()
	text := strings.Replace(template, "EXPRESSIONS", "show("+strings.Join(expressions, ");\nshow(")+");", 1)
	if err := os.WriteFile(filepath.Join(sources, "Store.java"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	classes := javatest.CompileWith(t, jdk, nil, filepath.Join(sources, "Store.java"))
	want := strings.Split(javatest.JavaWith(t, jdk, "-cp", classes, "Store", "go").Stdout, "\n")
	if len(want) != len(expressions)+1 {
		t.Fatalf("java printed %d lines for %d expressions", len(want)-1, len(expressions))
	}
	for _, mode := range []string{"interpreted", "compiled", "past"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			flag := map[string]string{"interpreted": "-Xint", "compiled": "-Xcomp", "past": "-Xmixed"}[mode]
			program := must(debugger.ParseProgram([]string{"--jdk", jdk.Home, flag, "-cp", classes, "Store"}, nil))
			s := must(debugger.NewSession(program, debugger.Options{SourcePath: []string{sources}}))
			defer s.Close()
			must(s.Start(t.Context()))
			must(s.Break(debugger.BreakpointRequest{Location: "Store.stop"}))
			frame := debugger.FrameID{Thread: must(s.Continue(t.Context())).ThreadID, Depth: 1}
			every := 1
			if mode == "past" {
				every = 8 // each begins with the classes of streams unloaded
				must(s.Step(t.Context(), debugger.StepOut, 1))
				must(s.ContinueBack(t.Context()))
			}
			kind := must(s.Frame(frame)).Kind
			if mode == "past" != s.Status().InPast || mode == "compiled" && runtime.GOARCH == "amd64" && kind != debugger.Compiled {
				t.Fatalf("the frame is %s, and the status %+v", kind, s.Status())
			}
			for i := 0; i < len(expressions); i += every {
				got, err := s.Evaluate(t.Context(), frame, fmt.Sprintf("describe(%s)", expressions[i]))
				if err != nil || got.Text != want[i] {
					t.Errorf("%sis %s, want %s; error: %v", expressions[i], got.Text, want[i], err)
				}
			}
			if stop := must(s.Continue(t.Context())); stop.Reason != debugger.ReasonExit || stop.ExitCode != 0 {
				t.Errorf("afterwards: %+v", stop)
			}
		})
	}
}

func TestTypedExpressionsAgreeWithJavac(t *testing.T) {
	agreeWithJavac(t, javatest.JDK(t, javatest.DefaultRelease), readExpressions(t, "java17.txt"))
}

package command

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

const prompt = "(vmdbg) "

// TestTranscripts replays the files that testdata/transcripts/README.md describes.
func TestTranscripts(t *testing.T) { replayAll(t, "transcripts/*.txt") }

func replayAll(t *testing.T, pattern string) {
	for _, path := range javatest.Glob(t, pattern) {
		if strings.HasSuffix(path, "_amd64.txt") && runtime.GOARCH != "amd64" {
			continue
		}
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			transcript := &archive.Files[len(archive.Files)-1]
			got := []byte(replay(t, archive, string(transcript.Data)))
			if *update {
				transcript.Data = got
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if difference := diff.Diff("want", transcript.Data, "got", got); difference != nil {
				t.Errorf("%s", difference)
			}
		})
	}
}

func headerField(archive *txtar.Archive, name string) []string {
	for line := range strings.Lines(string(archive.Comment)) {
		if value, ok := strings.CutPrefix(line, name+":"); ok {
			return strings.Fields(value)
		}
	}
	return nil
}

// build compiles a transcript's program, and returns its classes and the folder of its source.
func build(t *testing.T, archive *txtar.Archive) (classes, sources string) {
	if headerField(archive, "kotlin") != nil {
		return javatest.CompileKotlin(t, javatest.Glob(t, headerField(archive, "kotlin")[0])...), javatest.Testdata(t, "kotlin")
	}
	var path string
	if len(archive.Files) == 1 {
		path = javatest.Testdata(t, headerField(archive, "source")[0])
	} else {
		path = filepath.Join(t.TempDir(), archive.Files[0].Name)
		if err := os.WriteFile(path, archive.Files[0].Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), headerField(archive, "javac"), path), filepath.Dir(path)
}

func replay(t *testing.T, archive *txtar.Archive, transcript string) string {
	classes, sources := build(t, archive)
	flags := flag.NewFlagSet("vmdbg", flag.ContinueOnError)
	asJSON := flags.Bool("json", false, "")
	jdk := javatest.JDK(t, javatest.DefaultRelease)
	program, err := debugger.ParseProgram(slices.Concat([]string{"--jdk", jdk.Home, "-cp", classes}, headerField(archive, "vmdbg")), flags)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	printer := NewPrinter(&out, &out, *asJSON)
	options := debugger.Options{SourcePath: []string{sources}}
	options.Stdout, options.Stderr = printer.ProgramOutput()
	session, err := debugger.NewSession(program, options)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	var replayed strings.Builder
	settle := func() {
		text := strings.NewReplacer(sources, "SOURCES", jdk.Version, "VERSION").Replace(out.String())
		for _, pattern := range headerField(archive, "varies") {
			text = regexp.MustCompile(pattern).ReplaceAllString(text, "…")
		}
		replayed.WriteString(text)
		out.Reset()
	}
	driver := Driver{New(session), printer, func() (context.Context, context.CancelFunc) {
		return context.WithTimeout(t.Context(), time.Minute)
	}}
	driver.Run(func(yield func(string) bool) {
		for line := range strings.Lines(transcript) {
			if command, ok := strings.CutPrefix(line, prompt); ok {
				settle()
				replayed.WriteString(line)
				if !yield(command) {
					return
				}
			}
		}
	})
	settle()
	return replayed.String()
}

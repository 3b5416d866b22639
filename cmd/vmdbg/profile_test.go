package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"example.com/vmdbg/debugger/profile"
	"example.com/vmdbg/vm/javatest"
)

func runProfile(t *testing.T, args ...string) javatest.Result {
	classes := javatest.Compile(t, javatest.Testdata(t, "profiling/Hot.java"))
	return javatest.Run(t, javatest.Binary(t), append([]string{"profile", "-cp", classes}, args...)...)
}

func profileReport(t *testing.T, exitCode int, args ...string) (report profile.Report) {
	got := runProfile(t, append([]string{"--json"}, args...)...)
	lines := strings.Split(strings.TrimSpace(got.Stdout), "\n")
	if got.ExitCode != exitCode || len(lines) < 2 || !strings.HasPrefix(lines[len(lines)-2], `{"event":"result","command":"profile"`) {
		t.Fatalf("got %+v", got)
	}
	if err := json.Unmarshal([]byte(lines[len(lines)-2]), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestProfileFindsTheHotPlaceInEachScope(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ scope, work, hottest, loop string }{
		{"user", "loop", "Hot.grind(J)J", "Hot.grind(J)J"},
		{"user", "library", "Hot.sort([I)V", ""},
		{"behalf", "library", "java.util.DualPivotQuicksort.", ""},
		{"behalf", "native", "java.util.zip.Deflater.deflateBytesBytes(", ""},
	} {
		t.Run(c.scope+" "+c.work, func(t *testing.T) {
			t.Parallel()
			r := profileReport(t, 124, "--timeout", "3s", "--scope", c.scope, "Hot", c.work)
			if len(r.Methods) == 0 || !strings.HasPrefix(r.Methods[0].Method, c.hottest) {
				t.Fatalf("the hottest of %d is not %s: %+v", len(r.Methods), c.hottest, r.Methods[0])
			}
			if c.loop != "" && !slices.ContainsFunc(r.Loops, func(l *profile.Loop) bool { return l.Method == c.loop && l.Line == 10 && l.Self > r.Sampled/2 }) {
				t.Errorf("the loop in %s is not hot", c.loop)
			}
			for _, m := range r.Methods {
				if strings.Contains(m.Method, "ModuleBootstrap") || c.scope == "user" && strings.HasPrefix(m.Method, "j") {
					t.Errorf("%s is out of scope", m.Method)
				}
			}
		})
	}
}

func TestProfileCountsExactlyInEveryMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"-Xint", "-Xmixed"} {
		s := profileReport(t, 3, mode, "--stats", "--scope", "user", "Hot", "count").Stats
		for name, pair := range map[string][2]profile.Counts{
			"calls":       {s.Calls, {"Hot.<clinit>()V": 1, "Hot.main([Ljava/lang/String;)V": 1, "Hot.<init>()V": 1000, "Hot.touch(LHot;I)V": 1000}},
			"allocations": {s.Allocations, {"Hot": 1000, "int[]": 1, "long[][]": 1, "long[]": 3}},
			"reads":       {s.Reads, {"fields": 1000, "statics": 1000, "elements": 1001}},
			"writes":      {s.Writes, {"fields": 1000, "statics": 2, "elements": 0}},
		} {
			if !maps.Equal(pair[0], pair[1]) {
				t.Errorf("%s, %s: got %v, want %v", mode, name, pair[0], pair[1])
			}
		}
		if s.Opcodes["irem"] != 1000 || s.Opcodes["if_icmpge"] != 1001 || mode == "-Xint" && s.CodeBytes != 0 {
			t.Errorf("%s: %+v", mode, s)
		}
	}
}

func TestProfileFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ flag, has string }{{"--scope=all", "java.lang.System.initPhase2"}, {"--vm", "main.profileMain"}} {
		samples, page := filepath.Join(t.TempDir(), "a b.pb"), filepath.Join(t.TempDir(), "flame.html")
		if got := runProfile(t, c.flag, "-Xint", "--pprof", samples, "--flame", page, "Hot", "count"); got.ExitCode != 3 || !strings.Contains(got.Stderr, "self   total") {
			t.Fatalf("got %+v", got)
		}
		data, _ := os.ReadFile(samples)
		parsed, err := pprof.ParseData(data)
		if err != nil {
			t.Fatal(err)
		}
		if c.flag == "--scope=all" && !strings.Contains(parsed.String(), " java/lang/System.java:") {
			t.Error("the names of files lack their folders")
		}
		if html, _ := os.ReadFile(page); !strings.Contains(parsed.String(), c.has) || !strings.Contains(string(html), ">"+c.has+"</div>") {
			t.Errorf("%s is not in both of\n%s\n%s", c.has, parsed, html)
		}
	}
}

func TestProfileReportsFilesThatItCannotWrite(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--out", "--pprof", "--flame"} {
		if got := runProfile(t, flag, filepath.Join(t.TempDir(), "no", "file"), "Hot", "loop"); got.ExitCode != exitUsage || !strings.Contains(got.Stderr, "no such file") {
			t.Errorf("%s in no folder: %+v", flag, got)
		}
		if got := runProfile(t, flag, "/dev/full", "Hot", "count"); got.ExitCode != exitFailure || !strings.Contains(got.Stderr, "no space left") {
			t.Errorf("%s on a full disk: %+v", flag, got)
		}
	}
}

package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

const asmJar = "/usr/share/java/asm-all.jar"

// agentKit is a folder with the jars that the programs of testdata/agents use.
type agentKit struct{ dir, classPath, agent string }

func newAgentKit(t *testing.T) agentKit {
	t.Helper()
	classes := javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), []string{"-cp", asmJar}, javatest.Glob(t, "agents/*.java")...)
	emptyClass := func(pkg, name string) string {
		return javatest.FilesIn(t, javatest.CompileText(t, name+".java", "package "+pkg+"; public class "+name+" {}")).Jar(t)
	}
	dir := filepath.Join(t.TempDir(), "my agents")
	javatest.Files{
		"agent.jar": javatest.FilesIn(t, classes).Jar(t, "Premain-Class: Agent", "Agent-Class: Agent", "Launcher-Agent-Class: Agent",
			"Main-Class: Launched", "Boot-Class-Path: boot%20one.jar missing.jar", "Can-Redefine-Classes: true",
			"Can-Retransform-Classes: True", "Can-Set-Native-Method-Prefix: true"),
		"boot one.jar":     emptyClass("boot", "FromManifest"),
		"boot-later.jar":   emptyClass("bootlater", "Added"),
		"system-later.jar": emptyClass("systemlater", "Added"),
	}.Write(t, dir)
	return agentKit{dir, classes + ":" + asmJar, filepath.Join(dir, "agent.jar")}
}

func (k agentKit) programs() map[string][]string {
	attaching := []string{"-Dmark=marked", "-Djdk.attach.allowAttachSelf", "-cp", k.classPath, "Attaching"}
	return map[string][]string{
		"instrumenting": {"-javaagent:" + k.agent + "=a=b", "-cp", k.classPath, "Instrumenting", k.dir},
		"launcher":      {"-jar", k.agent},
		"self":          append(slices.Clone(attaching), "self", k.agent),
		"child":         append(slices.Clone(attaching), "child", k.agent),
	}
}

// matchesJava runs a program under java, and under vmdbg with each list of flags.
func matchesJava(t *testing.T, jdk *classpath.JDK, args []string, flagLists ...[]string) {
	t.Helper()
	want := javatest.Run(t, jdk.Tool("java"), args...)
	if want.ExitCode != 0 {
		t.Fatalf("java: %+v", want)
	}
	for _, flags := range flagLists {
		got := javatest.Run(t, javatest.Binary(t), slices.Concat([]string{"run", "--jdk", jdk.Home}, flags, args)...)
		if got.Stdout != want.Stdout || got.ExitCode != 0 {
			t.Errorf("with %v, exit code %d\n%s\nstandard error:\n%.4000s", flags, got.ExitCode, javatest.FirstDifferingLine(got.Stdout, want.Stdout), got.Stderr)
		}
	}
}

func TestAgents(t *testing.T) {
	t.Parallel()
	for name, args := range newAgentKit(t).programs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			modes := [][]string{nil, {"--seed", "1"}}
			if name == "instrumenting" {
				modes = append(modes, []string{"-Xint"}, []string{"-Xcomp"}, []string{"--gc-stress"})
			}
			matchesJava(t, javatest.JDK(t, javatest.DefaultRelease), args, modes...)
		})
	}
}

func TestRunsWithAgentsReplayAndAreHunted(t *testing.T) {
	t.Parallel()
	for name, args := range newAgentKit(t).programs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "run.rec")
			recorded := javatest.Run(t, javatest.Binary(t), slices.Concat([]string{"run", "--record", file}, args)...)
			replayed := javatest.Run(t, javatest.Binary(t), "replay", "--batch", "--ex", "continue", file)
			lines := strings.Split(strings.TrimSpace(recorded.Stdout), "\n")
			if !strings.Contains(replayed.Stdout, lines[len(lines)-1]) || !strings.Contains(replayed.Stdout, "exited with code 0") {
				t.Errorf("recorded %+v\nreplayed %+v", recorded, replayed)
			}
			hunted := javatest.Run(t, javatest.Binary(t), slices.Concat([]string{"hunt", "--seeds", "1-2"}, args)...)
			if hunted.ExitCode != 0 {
				t.Errorf("hunted %+v", hunted)
			}
		})
	}
}

func TestAnAgentThatCannotStartEndsTheRun(t *testing.T) {
	t.Parallel()
	kit := newAgentKit(t)
	for agent, want := range map[string]string{
		kit.agent + "=fail":                    "IllegalStateException: as asked",
		kit.agent + ".missing":                 "cannot read the agent",
		filepath.Join(kit.dir, "boot one.jar"): "has no Premain-Class",
	} {
		got := javatest.Run(t, javatest.Binary(t), "run", "-javaagent:"+agent, "-cp", kit.classPath, "Launched")
		if got.ExitCode != 1 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: got %+v, want exit code 1 and %q", agent, got, want)
		}
	}
}

//go:build long

package conformance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongAgentsOnNewerJDKs(t *testing.T) {
	t.Parallel()
	for name, args := range newAgentKit(t).programs() {
		for _, release := range []int{21, 25} {
			t.Run(fmt.Sprint(name, release), func(t *testing.T) {
				t.Parallel()
				matchesJava(t, javatest.JDK(t, release), args, nil)
			})
		}
	}
}

func debianJars(names string) string {
	var jars []string
	for name := range strings.FieldsSeq(names) {
		jars = append(jars, "/usr/share/java/"+name+".jar")
	}
	return strings.Join(jars, ":")
}

func TestLongRealAgents(t *testing.T) {
	t.Parallel()
	jdk := javatest.JDK(t, javatest.DefaultRelease)
	libraries := debianJars("byte-buddy byte-buddy-agent aspectjweaver org.jacoco.core asm-all")
	classes := javatest.CompileWith(t, jdk, []string{"-cp", libraries}, javatest.Glob(t, "agents/real/*.java")...)
	dir := t.TempDir()
	javatest.Files{"META-INF/aop.xml": `<aspectj><aspects><aspect name="Tracing"/></aspects><weaver><include within="Shop"/><include within="Tracing"/></weaver></aspectj>`}.Write(t, dir)
	byteman := debianJars("byteman")

	for name, args := range map[string][]string{
		"Byte Buddy through a child": {"-cp", classes + ":" + libraries, "Mocking"},
		"Byte Buddy by itself":       {"-Djdk.attach.allowAttachSelf=true", "-cp", classes + ":" + libraries, "Mocking"},
		"AspectJ":                    {"--add-opens", "java.base/java.lang=ALL-UNNAMED", "-javaagent:" + debianJars("aspectjweaver"), "-cp", classes + ":" + dir, "Shop"},
		"Byteman":                    {"-javaagent:" + byteman + "=boot:" + byteman + ",script:" + javatest.Testdata(t, "agents/real/shop.btm"), "-cp", classes, "Shop"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain := javatest.Java(t, "-cp", classes, "Shop")
			if changed := javatest.Run(t, jdk.Tool("java"), args...); changed.Stdout == plain.Stdout {
				t.Fatalf("under java the agent changes nothing: %+v", changed)
			}
			matchesJava(t, jdk, args, nil)
		})
	}

	t.Run("JaCoCo", func(t *testing.T) {
		t.Parallel()
		agent := filepath.Join(t.TempDir(), "jacocoagent.jar")
		javatest.RunIn(t, filepath.Dir(agent), jdk.Tool("jar"), "xf", debianJars("org.jacoco.agent"), filepath.Base(agent))
		coverage := func(program string, flags ...string) string {
			file := filepath.Join(t.TempDir(), "jacoco.exec")
			ran := javatest.Run(t, program, append(flags, "-javaagent:"+agent+"=destfile="+file, "-cp", classes, "Shop")...)
			if ran.ExitCode != 0 {
				t.Fatalf("%+v", ran)
			}
			return javatest.Run(t, jdk.Tool("java"), "-cp", classes+":"+libraries, "Coverage", file, filepath.Join(classes, "Shop.class")).Stdout
		}
		got, want := coverage(javatest.Binary(t), "run"), coverage(jdk.Tool("java"))
		if got != want || !strings.Contains(want, "price Counter[5/13]") {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	})
}

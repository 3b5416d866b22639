package classpath_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/classpath"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
}

func fakeJDK(t *testing.T, version string) string {
	home := filepath.Join(t.TempDir(), "my jdk")
	write(t, home+"/release", "IMPLEMENTOR=\"x\"\r\nJAVA_VERSION=\""+version+"\"\r\nJAVA_VERSION_DATE=\"2024-01-16\"\r\n")
	write(t, home+"/lib/modules", "")
	write(t, home+"/bin/java", "")
	return home
}

func TestFindJDK(t *testing.T) {
	jdk17 := fakeJDK(t, "17.0.2")
	jdk21 := fakeJDK(t, "21")
	jdk25 := fakeJDK(t, "25-ea")
	bin := t.TempDir()
	empty := t.TempDir()
	must(t, os.Symlink(jdk25+"/bin/java", bin+"/java"))
	for _, c := range []struct {
		dir, home, path string
		want            classpath.JDK
		problem         string
	}{
		{dir: jdk17, home: jdk21, path: bin, want: classpath.JDK{Home: jdk17, Release: 17, Version: "17.0.2"}},
		{home: jdk21, path: bin, want: classpath.JDK{Home: jdk21, Release: 21, Version: "21"}},
		{path: empty + ":" + bin, want: classpath.JDK{Home: jdk25, Release: 25, Version: "25-ea"}},
		{path: empty, problem: "no JDK found"},
		{home: empty, path: bin, problem: "(from JAVA_HOME) is not a JDK"},
		{dir: empty + "/absent", problem: "(from --jdk) is not a JDK"},
		{dir: fakeJDK(t, "1.8.0_392"), problem: "is JDK 8, which is not supported"},
		{dir: fakeJDK(t, "22.0.1"), problem: "is JDK 22, which is not supported"},
		{dir: fakeJDK(t, "new"), problem: "gives no JAVA_VERSION"},
	} {
		env := map[string]string{"JAVA_HOME": c.home, "PATH": c.path}
		jdk, err := classpath.FindJDK(c.dir, func(name string) string { return env[name] })
		if c.problem != "" {
			if err == nil || !strings.Contains(err.Error(), c.problem) {
				t.Errorf("%+v: got the error %v", c, err)
			}
		} else if err != nil || *jdk != c.want {
			t.Errorf("%+v: got %+v, %v", c, jdk, err)
		}
	}
}

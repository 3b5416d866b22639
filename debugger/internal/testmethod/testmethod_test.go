//go:build long

package testmethod_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/testmethod"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

// JUnit 5 is met through Maven and Gradle, in cmd/vmdbg.
func TestLongEachFrameworksFirstTestIsFound(t *testing.T) {
	var jars []string
	for _, name := range []string{"junit4", "hamcrest", "testng", "jcommander"} {
		jars = append(jars, "/usr/share/java/"+name+".jar")
	}
	libraries := strings.Join(jars, ":")
	const junit, testNG = "org.junit.runner.JUnitCore", "org.testng.TestNG -usedefaultlisteners false -testclass"
	for name, c := range map[string]struct{ runner, source string }{
		"JUnit 3":        {junit, `public class Subject extends junit.framework.TestCase { public void setUp() {} public void testIt() {} }`},
		"JUnit 4":        {junit, `public class Subject { @org.junit.Before public void testSetUp() {} @org.junit.Test public void testIt() {} }`},
		"TestNG":         {testNG, `import org.testng.annotations.*; public class Subject { @BeforeMethod public void setUp() {} @Test void testIt() {} }`},
		"TestNG's class": {testNG, `import org.testng.annotations.*; @Test public class Subject { @BeforeMethod public void setUp() {} public void testIt() {} }`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			javatest.Files{"Subject.java": c.source}.Write(t, dir)
			jdk := javatest.JDK(t, javatest.DefaultRelease)
			classes := javatest.CompileWith(t, jdk, []string{"-cp", libraries}, filepath.Join(dir, "Subject.java"))
			args := append([]string{"--jdk", jdk.Home, "-cp", classes + ":" + libraries}, strings.Fields(c.runner+" Subject")...)
			program, err := launch.Parse(args, nil, os.Getenv)
			if err != nil {
				t.Fatal(err)
			}
			runtime, err := boot.New(program, boot.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer runtime.Close()
			var found []string
			testmethod.AwaitFirst(runtime.Machine, func(thread *vm.Thread) {
				frame, _ := thread.TopFrame()
				found = append(found, frame.Method.String())
			})
			if err := runtime.Machine.Run(); err != nil || strings.Join(found, " ") != "Subject.testIt()V" {
				t.Errorf("found %q, and ended with %v", found, err)
			}
		})
	}
}

package conformance

import (
	"regexp"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestEachFacilityCanBeTheFirst(t *testing.T) {
	t.Parallel()
	testFirstUses(t, javatest.DefaultRelease)
}

func testFirstUses(t *testing.T, release int) {
	jdk, source := javatest.JDK(t, release), javatest.Testdata(t, "boot/FirstUse.java")
	classes := javatest.Compile(t, source)
	cases := regexp.MustCompile(`case "(.*)" ->`).FindAllStringSubmatch(javatest.ReadFile(t, source), -1)
	if len(cases) == 0 {
		t.Fatalf("%s has no cases", source)
	}
	for _, match := range cases {
		facility := match[1]
		t.Run(facility, func(t *testing.T) {
			t.Parallel()
			want := javatest.JavaWith(t, jdk, "-cp", classes, "FirstUse", facility)
			got := javatest.Run(t, javatest.Binary(t), "run", "--jdk", jdk.Home, "-cp", classes, "FirstUse", facility)
			if got != want || want.ExitCode != 0 {
				t.Errorf("vmdbg gives %+v\njava gives %+v", got, want)
			}
		})
	}
}

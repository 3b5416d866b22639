//go:build long

package hang_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongCorpusOnNewerJDKs(t *testing.T) {
	for _, release := range []int{21, 25} {
		t.Run(fmt.Sprint(release), func(t *testing.T) {
			jdk := javatest.JDK(t, release)
			checkTable(t, "hangs/expected.tsv", "--jdk", jdk.Home, "-cp", corpus(t))
			virtual := javatest.CompileWith(t, jdk, []string{"-g"}, append(javatest.Glob(t, "hangs/virtual/*.java"), javatest.Testdata(t, "hangs/Cases.java"))...)
			checkTable(t, "hangs/virtual/expected.tsv", "--jdk", jdk.Home, "-cp", virtual)
			checkTable(t, fmt.Sprintf("hangs/virtual/expected-%d.tsv", release), "--jdk", jdk.Home, "-cp", virtual)
		})
	}
}

func TestLongServicesOnLibraries(t *testing.T) {
	var jars []string
	for _, name := range strings.Fields(`jetty9-server jetty9-http jetty9-io jetty9-util servlet-api HikariCP h2 slf4j-api slf4j-nop
		netty-common netty-buffer netty-transport netty-resolver jctools-core`) {
		jars = append(jars, "/usr/share/java/"+name+".jar")
	}
	libraries := strings.Join(jars, ":")
	sources := append(javatest.Glob(t, "hangs/libraries/*.java"), javatest.Testdata(t, "hangs/Cases.java"))
	classes := javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), []string{"-g", "-cp", libraries}, sources...)
	kotlin := javatest.CompileKotlin(t, javatest.Testdata(t, "hangs/libraries/OnCoroutines.kt"))
	checkTable(t, "hangs/libraries/expected.tsv", "-cp", classes+":"+kotlin+":"+libraries)
}

func TestLongCorpusInEveryMode(t *testing.T) {
	for _, option := range []string{"-Xint", "-Xcomp", seeded} {
		t.Run(option, func(t *testing.T) { checkTable(t, "hangs/expected.tsv", option, "-cp", corpus(t)) })
	}
}

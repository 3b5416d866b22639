//go:build long

package hang_test

import (
	"fmt"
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

func TestLongCorpusInEveryMode(t *testing.T) {
	for _, option := range []string{"-Xint", "-Xcomp", seeded} {
		t.Run(option, func(t *testing.T) { checkTable(t, "hangs/expected.tsv", option, "-cp", corpus(t)) })
	}
}

//go:build long

package jni

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongTableFollowsTheNewestHeader(t *testing.T) {
	header, err := os.ReadFile(filepath.Join(javatest.JDK(t, 25).Home, "include", "jni.h"))
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(header), "struct JNINativeInterface_ {")
	table, _, _ = strings.Cut(table, "\n};")
	var want, got []function
	for _, m := range regexp.MustCompile(`(\w+)[ *]*\(JNICALL ?\* ?(\w+)\)\s*\(([^)]*)\)`).FindAllStringSubmatch(table, -1) {
		want = append(want, function{
			name: m[2], floatResult: strings.HasPrefix(m[0], "jfloat (") || strings.HasPrefix(m[0], "jdouble ("),
			variadic: strings.HasSuffix(m[3], "..."), floatArg: regexp.MustCompile(`j(float|double) \w+$`).MatchString(m[3]),
		})
	}
	got = envFunctions()
	if len(got) != len(want) {
		t.Fatalf("the table has %d functions, and jni.h has %d", len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		if g.name != w.name || !slices.Equal([]bool{g.floatResult, g.floatArg, g.variadic}, []bool{w.floatResult, w.floatArg, w.variadic}) {
			t.Errorf("slot %d is %+v, want %+v", reservedEnvSlots+i, g, w)
		}
	}
}
